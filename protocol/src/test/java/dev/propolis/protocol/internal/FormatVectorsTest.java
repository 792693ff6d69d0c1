package dev.propolis.protocol.internal;

import static dev.propolis.protocol.internal.Vectors.hex;
import static dev.propolis.protocol.internal.Vectors.named;
import static dev.propolis.protocol.internal.Vectors.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.grant.TimeAnswer;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class FormatVectorsTest {
  private static final Instant ISSUED = Instant.ofEpochMilli(1_800_000_000_000L);

  private interface Check {
    void run(String[] fields) throws Exception;
  }

  private static Stream<DynamicTest> each(String kind, Check check) {
    List<String[]> lines = Vectors.of(kind).toList();
    assertThat(lines).isNotEmpty();
    return lines.stream()
        .map(fields -> DynamicTest.dynamicTest(kind + " " + fields[0], () -> check.run(fields)));
  }

  private static String outcome(Callable<?> reader, String notAuthentic) throws Exception {
    try {
      reader.call();
      return "ok";
    } catch (FormatException e) {
      return "malformed";
    } catch (NotAuthenticException e) {
      return notAuthentic;
    }
  }

  private static VerifyingKey root() throws FormatException {
    return VerifyingKey.of(value("root_public"));
  }

  private static Grant validGrant() throws Exception {
    return SignedGrant.parse(named("grant", "valid")).verify(root()).get();
  }

  private static CertifiedSigner signer() throws FormatException {
    return CertifiedSigner.certify(
        SigningKey.fromSeed(value("root_seed")),
        SigningKey.fromSeed(value("signer_seed")),
        ISSUED.plus(Duration.ofDays(1)));
  }

  @TestFactory
  Stream<DynamicTest> filters() {
    return each(
        "filter",
        f ->
            assertThat(outcome(() -> TopicFilter.of(f[0]), ""))
                .isEqualTo(f[1].equals("valid") ? "ok" : "malformed"));
  }

  @TestFactory
  Stream<DynamicTest> matches() {
    return each(
        "match",
        f -> assertThat(TopicFilter.of(f[0]).matches(f[1])).as(f[1]).isEqualTo(f[2].equals("yes")));
  }

  @TestFactory
  Stream<DynamicTest> grants() {
    return each(
        "grant",
        f ->
            assertThat(outcome(() -> SignedGrant.parse(hex(f[1])).verify(root()), "bad-signature"))
                .isEqualTo(f[2]));
  }

  @TestFactory
  Stream<DynamicTest> rights() {
    return each(
        "right",
        f ->
            assertThat(validGrant().policy().allows(Action.ofLabel(f[0]).orElseThrow(), f[1]))
                .as(f[1])
                .isEqualTo(!f[2].equals("no")));
  }

  @TestFactory
  Stream<DynamicTest> starts() throws Exception {
    Policy policy = SignedGrant.parse(named("grant", "topic-starts")).verify(root()).get().policy();
    return each(
        "start",
        f -> {
          Instant start =
              policy.topicStarts().stream()
                  .filter(each -> each.filter().matches(f[0]))
                  .map(TopicStart::since)
                  .findFirst()
                  .orElse(policy.allowed().get(0).since());
          assertThat(policy.allows(Action.SUBSCRIBE, f[0]) ? "" + start.toEpochMilli() : "no")
              .isEqualTo(f[1]);
        });
  }

  @Test
  void topicStartsAreWrittenBackAndTakeTheRoomThatIsCountedForThem() throws Exception {
    byte[] encoded = named("grant", "topic-starts");
    Grant grant = SignedGrant.parse(encoded).verify(root()).get();
    assertThat(SignedGrant.sign(signer(), grant).toByteArray()).isEqualTo(encoded);

    String name = "n".repeat(64);
    Grant longest =
        new Grant(name, name, grant.publicKey(), ISSUED, ISSUED, grant.relay(), grant.policy());
    assertThat(SignedGrant.sign(signer(), longest).toByteArray())
        .hasSize(SignedGrant.MAX_SIZE - SignedGrant.roomBeside(grant.policy()));
  }

  @TestFactory
  Stream<DynamicTest> levels() {
    return each(
        "level", f -> assertThat(validGrant().policy().levelOf(f[0]).label()).isEqualTo(f[1]));
  }

  @TestFactory
  Stream<DynamicTest> claims() {
    return each(
        "claim",
        f ->
            assertThat(outcome(() -> KeyClaim.verify(hex(f[1]), f[2]), "bad-signature"))
                .isEqualTo(f[3]));
  }

  @TestFactory
  Stream<DynamicTest> hellos() {
    return each(
        "hello",
        f ->
            assertThat(outcome(() -> Hello.parse(hex(f[1])).verify(root()), "bad-signature"))
                .isEqualTo(f[2]));
  }

  @TestFactory
  Stream<DynamicTest> envelopes() {
    return each(
        "envelope",
        f -> {
          Leg leg = Leg.valueOf(f[1].toUpperCase(Locale.ROOT));
          EnvelopeOpener opener =
              new EnvelopeOpener(
                  Secret.of(value(leg == Leg.STORED ? "storage_secret" : "hello_secret")));
          Callable<?> open =
              () ->
                  assertThat(opener.open(f[2], Envelope.parse(hex(f[3]), leg)))
                      .isEqualTo(value("content"));
          assertThat(outcome(open, "not-authentic")).isEqualTo(f[4]);
        });
  }

  @TestFactory
  Stream<DynamicTest> messages() {
    return each(
        "message",
        f -> {
          EnvelopeOpener opener = new EnvelopeOpener(Secret.of(value("hello_secret")));
          Callable<?> read =
              () ->
                  assertThat(opener.read(f[1], Envelope.parse(hex(f[2]), Leg.DOWN)).payload())
                      .asString(UTF_8)
                      .isEqualTo("72 bpm".repeat(Integer.parseInt(f[3])));
          assertThat(outcome(read, "not-authentic")).isEqualTo(f[4]);
        });
  }

  @Test
  void writersGiveTheSameBytes() throws Exception {
    assertThat(SignedGrant.sign(signer(), validGrant()).toByteArray())
        .isEqualTo(named("grant", "valid"));
    assertThat(TimeAnswer.sign(signer(), value("time_nonce"), ISSUED))
        .isEqualTo(named("time", "valid"));
    assertThat(KeyClaim.sign("bed1", SigningKey.fromSeed(value("holder_seed"))))
        .isEqualTo(named("claim", "valid"));
    assertThat(Hello.parse(named("hello", "valid")).keyId().toByteArray())
        .isEqualTo(value("key_id"));
  }

  @Test
  void contentHoldsPropertiesAndPayload() throws Exception {
    MessageProperties properties =
        new MessageProperties(
            false,
            "text/plain",
            "ward/reply",
            Bytes.copyOf(new byte[] {1, 2}),
            List.of(Map.entry("lead", "II")));
    Content content = Content.parse(1, value("content"));
    assertThat(content.properties()).isEqualTo(properties);
    assertThat(content.payload()).asString(UTF_8).isEqualTo("72 bpm");
    assertThat(Content.of(properties, content.payload()).encode())
        .isEqualTo(value("padded_content"));
  }

  @Test
  void noMutationOfASignedObjectIsAccepted() throws Exception {
    Random random = new Random(1);
    byte[] hello = named("hello", "valid");
    VerifyingKey root = root();
    for (int position = 0; position < hello.length; position++) {
      byte[] altered = hello.clone();
      altered[position] ^= (byte) (1 + random.nextInt(255));
      byte[] cut = Arrays.copyOf(hello, position);
      assertThat(outcome(() -> Hello.parse(altered).verify(root), "refused")).isNotEqualTo("ok");
      assertThat(outcome(() -> Hello.parse(cut), "")).isEqualTo("malformed");
    }
  }
}
