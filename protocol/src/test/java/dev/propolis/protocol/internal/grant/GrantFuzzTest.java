package dev.propolis.protocol.internal.grant;

import static dev.propolis.protocol.internal.Fuzzing.refusesCleanly;
import static dev.propolis.protocol.internal.Fuzzing.withMutations;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.Fuzzing;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Grants, and what carries or asks for one. Only what a key has signed may verify. */
class GrantFuzzTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final SigningKey ROOT = Fuzzing.key("root");
  private static final SigningKey HOLDER = Fuzzing.key("holder");
  private static final Secret SECRET = Fuzzing.secret("hello");
  private static final byte[] RELAY_KEY = Fuzzing.secret("relay").reveal();
  private static final Bytes RELAY =
      Bytes.copyOf(new X25519PrivateKeyParameters(RELAY_KEY).generatePublicKey().getEncoded());

  private static SignedGrant grant() throws FormatException {
    TopicFilter ward = TopicFilter.of("ward/#");
    Policy policy =
        new Policy(
                List.of(new Rule(Action.PUBLISH, ward), new Rule(Action.SUBSCRIBE, ward, NOW)),
                List.of(new Rule(Action.SUBSCRIBE, TopicFilter.of("ward/+/bills"))),
                List.of(
                    new Protection(ward, ProtectionLevel.SEALED),
                    new Protection(TopicFilter.of("a"), ProtectionLevel.E2E, true)))
            .withTopicStarts(List.of(new TopicStart(TopicFilter.of("ward/1"), Instant.EPOCH)));
    return SignedGrant.sign(
        CertifiedSigner.certify(ROOT, ROOT, NOW),
        new Grant(
            "bed",
            "broker",
            HOLDER.verifyingKey(),
            NOW,
            NOW,
            new EnrolledRelay(TeeKind.SIMULATOR, RELAY),
            policy));
  }

  static Stream<Arguments> grants() throws FormatException {
    return withMutations(grant().toByteArray());
  }

  @MethodSource
  @FuzzTest
  void grants(byte @NotNull [] input) {
    refusesCleanly(
        () -> {
          SignedGrant.parse(input).verify(ROOT.verifyingKey());
          assertThat(input).isEqualTo(grant().toByteArray());
        });
  }

  static Stream<Arguments> hellos() throws FormatException {
    return withMutations(Hello.create(grant(), HOLDER, RELAY, SECRET).toByteArray());
  }

  @MethodSource
  @FuzzTest
  void hellos(byte @NotNull [] input) {
    refusesCleanly(
        () -> assertThat(Hello.parse(input).open(RELAY_KEY).reveal()).isEqualTo(SECRET.reveal()));
    refusesCleanly(
        () ->
            assertThat(Hello.parse(input).verify(ROOT.verifyingKey()).get())
                .isEqualTo(grant().verify(ROOT.verifyingKey()).get()));
  }

  static Stream<Arguments> keyClaims() throws FormatException {
    return withMutations(KeyClaim.sign("bed", HOLDER));
  }

  @MethodSource
  @FuzzTest
  void keyClaims(byte @NotNull [] input) {
    refusesCleanly(
        () -> assertThat(KeyClaim.verify(input, "bed")).isEqualTo(HOLDER.verifyingKey()));
  }
}
