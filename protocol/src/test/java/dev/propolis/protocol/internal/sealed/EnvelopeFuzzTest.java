package dev.propolis.protocol.internal.sealed;

import static dev.propolis.protocol.internal.Fuzzing.refusesCleanly;
import static dev.propolis.protocol.internal.Fuzzing.withMutations;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.protocol.internal.Fuzzing;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Envelopes from a hostile broker, and bodies from a publisher who has the key. */
class EnvelopeFuzzTest {
  private static final String TOPIC = "ward/1";
  private static final Secret SECRET = Fuzzing.secret("envelope");
  private static final Provenance PROVENANCE =
      new Provenance(
          true,
          false,
          false,
          "bed",
          Bytes.copyOf(new byte[Provenance.RUN_SIZE]),
          1,
          Instant.EPOCH,
          null);
  private static final int SMALL = 3;
  private static final int LARGE = 1100;

  private static Content content(int size) throws FormatException {
    return Content.of(
        new MessageProperties(false, "text/plain", TOPIC, null, List.of(Map.entry("a", "b"))),
        new byte[size]);
  }

  static Stream<Arguments> envelopes() throws FormatException {
    EnvelopeSealer sealer =
        new EnvelopeSealer(Bytes.copyOf(new byte[Hello.KEY_ID_SIZE]), SECRET, Leg.DOWN);
    return withMutations(
        sealer.seal(TOPIC, PROVENANCE, content(SMALL)),
        sealer.seal(TOPIC, PROVENANCE, content(LARGE)));
  }

  @MethodSource
  @FuzzTest
  void envelopes(byte @NotNull [] input) {
    for (Leg leg : Leg.values()) {
      refusesCleanly(
          () -> {
            Envelope envelope = Envelope.parse(input, leg);
            assertThat(envelope.withHead(envelope.head())).isEqualTo(input);
            byte[] payload = new EnvelopeOpener(SECRET).read(TOPIC, envelope).payload();
            assertThat(leg).isEqualTo(Leg.DOWN);
            assertThat(envelope.provenance()).isEqualTo(PROVENANCE);
            assertThat(payload).isEqualTo(new byte[envelope.bodySize() == 0 ? SMALL : LARGE]);
          });
    }
  }

  static Stream<Arguments> bodies() throws FormatException {
    return withMutations(content(SMALL).encode());
  }

  /** The input is sealed properly, since no mutation gets past a tag. */
  @MethodSource
  @FuzzTest
  void bodies(byte @NotNull [] input) {
    byte[] body = new byte[input.length + TrafficKey.TAG_SIZE];
    byte[] ticket = Body.seal(input, SMALL, body);
    refusesCleanly(
        () -> assertThat(Body.open(2, ticket, body, 0, body.length).payload()).hasSize(SMALL));
    refusesCleanly(() -> Content.parse(1, input));
  }
}
