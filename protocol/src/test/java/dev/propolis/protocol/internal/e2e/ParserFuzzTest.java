package dev.propolis.protocol.internal.e2e;

import static dev.propolis.protocol.internal.Fuzzing.refusesCleanly;
import static dev.propolis.protocol.internal.Fuzzing.withMutations;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a broker sends gives a value or one of our two exceptions. */
class ParserFuzzTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final String TOPIC = "ward/1";

  // Made with `openssl req -x509 -newkey ec`. Its key no longer exists.
  private static final String CERTIFICATE =
      "MIIBkTCCATegAwIBAgIUQ3ia1bO1IOHj7ve+FFcYb4H+jsYwCgYIKoZIzj0EAwIwHjENMAsGA1UECgwEV2FyZDENMAsGA1UEAwwEZGVzazAeFw0yNjEyMjUxOTI1MzhaFw0yNzAxMjQxOTI1MzhaMB4xDTALBgNVBAoMBFdhcmQxDTALBgNVBAMMBGRlc2swWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT5+K8m5hPHTs/Ty2BTwVoVF860aBskoZG8UUlncd/QcmS5xwbeydq3wuK+DsxpKlglFeW/xBuxCnixCMZR9uMzo1MwUTAdBgNVHQ4EFgQUuWvj0Yi4PrIzQyjMSl+/V+UM1XIwHwYDVR0jBBgwFoAUuWvj0Yi4PrIzQyjMSl+/V+UM1XIwDwYDVR0TAQH/BAUwAwEB/zAKBggqhkjOPQQDAgNIADBFAiEA4bRaqaGepxKY6JaQlJdEOnufq0mJMxNUdpgAQWRra78CIGk7+1oCFOXWmUcLJyX/Uz8hRzmI1W02Jl+QXVsXMGCP";

  private static final SigningKey ROOT = SigningKey.generate();
  private static final OfferKey OFFER_KEY = OfferKey.generate();
  private static final PayloadKey PAYLOAD_KEY = PayloadKey.generate();

  /** Lets every signature pass, so that mutations reach the code behind it. */
  private static final Judge GULLIBLE =
      credential ->
          new Peer("desk", (message, signature) -> true, Instant.MAX, (action, topic) -> true);

  private static Signer signer() throws FormatException {
    Policy policy =
        new Policy(
            List.of(new Rule(Action.SUBSCRIBE, TopicFilter.of("ward/#"))),
            List.of(),
            List.of(new Protection(TopicFilter.of("ward/+"), ProtectionLevel.E2E, true)));
    return Signer.of(
        SignedGrant.sign(
            CertifiedSigner.certify(ROOT, ROOT, NOW),
            new Grant("desk", "broker", ROOT.verifyingKey(), NOW, NOW, null, policy)),
        ROOT);
  }

  private static Offer offer() throws FormatException {
    return Offer.create(
        signer(),
        "desk:1",
        OFFER_KEY,
        NOW,
        NOW,
        List.of(TopicFilter.of("ward/#"), TopicFilter.of("+/a")));
  }

  static Stream<Arguments> offers() throws FormatException {
    return withMutations(offer().toByteArray());
  }

  @MethodSource
  @FuzzTest
  void offers(byte @NotNull [] input) {
    refusesCleanly(
        () -> Offer.parse(input).verify(Judge.ofGrants(ROOT.verifyingKey(), "broker"), NOW));
    refusesCleanly(
        () -> {
          Offer offer = Offer.parse(input);
          VerifiedOffer verified = offer.verify(GULLIBLE, NOW);
          offer.asksFor(TOPIC);
          byte[] answer =
              KeyDelivery.create(
                  new Signer(offer.credential(), message -> new byte[1], 1),
                  verified,
                  TOPIC,
                  new KeyDelivery.Contents(PAYLOAD_KEY, Bytes.copyOf(new byte[16]), 1, null));
          assertThat(KeyDelivery.parse(answer).offerHash()).isEqualTo(offer.hash());
        });
  }

  static Stream<Arguments> deliveries() throws Exception {
    Bytes run = Bytes.copyOf(new byte[16]);
    return withMutations(
        KeyDelivery.create(
            signer(),
            offer().verify(GULLIBLE, NOW),
            TOPIC,
            new KeyDelivery.Contents(PAYLOAD_KEY, run, 1, null)),
        KeyDelivery.create(
            signer(),
            offer().verify(GULLIBLE, NOW),
            TOPIC,
            new KeyDelivery.Contents(PAYLOAD_KEY, run, 1, ROOT.verifyingKey())));
  }

  @MethodSource
  @FuzzTest
  void deliveries(byte @NotNull [] input) {
    refusesCleanly(
        () -> {
          KeyDelivery delivery = KeyDelivery.parse(input);
          // The ciphertext is bound to the topic even where the signature is not checked.
          delivery.open(GULLIBLE, OFFER_KEY);
          assertThat(delivery.topic()).isEqualTo(TOPIC);
        });
  }

  static Stream<Arguments> records() {
    Provenance provenance =
        new Provenance(false, false, false, "bed", Bytes.copyOf(new byte[16]), 1, NOW, NOW);
    return withMutations(
        new E2eRecord.Sealer(PAYLOAD_KEY, null).seal(TOPIC, provenance, Content.EMPTY),
        new E2eRecord.Sealer(PAYLOAD_KEY.at(2), ROOT).seal(TOPIC, provenance, Content.EMPTY));
  }

  @MethodSource
  @FuzzTest
  void records(byte @NotNull [] input) {
    refusesCleanly(
        () -> {
          E2eRecord record = E2eRecord.parse(input);
          Content content =
              record.open(
                  TOPIC,
                  new EnvelopeOpener(PAYLOAD_KEY.at(record.step()).secret()),
                  record.isSigned() ? ROOT.verifyingKey() : null,
                  new VerifiedRoots());
          assertThat(content.payload()).isEmpty();
        });
  }

  static Stream<Arguments> contents() throws FormatException {
    return withMutations(
        Content.of(
                new MessageProperties(
                    false,
                    "text/plain",
                    TOPIC,
                    Bytes.copyOf(new byte[3]),
                    List.of(Map.entry("a", "b"))),
                new byte[5])
            .encode());
  }

  @MethodSource
  @FuzzTest
  void contents(byte @NotNull [] input) {
    refusesCleanly(() -> Content.parse(1, input));
    refusesCleanly(() -> Content.parse(2, input));
  }

  static Stream<Arguments> helloExtensions() throws FormatException {
    return withMutations(
        new ClientHelloExtension(offer(), new SyncMark(1, 2, 3)).toByteArray(),
        new ClientHelloExtension(null, new SyncMark(1, 0, 0)).toByteArray());
  }

  @MethodSource
  @FuzzTest
  void helloExtensions(byte @NotNull [] input) {
    refusesCleanly(
        () -> assertThat(ClientHelloExtension.parse(input).toByteArray()).isEqualTo(input));
  }

  static Stream<Arguments> certificateChains() {
    return withMutations(
        new WireWriter().bytes16(Base64.getDecoder().decode(CERTIFICATE)).toByteArray());
  }

  @MethodSource
  @FuzzTest
  void certificateChains(byte @NotNull [] input) {
    refusesCleanly(
        () -> {
          List<X509Certificate> chain =
              Certificates.chainOf(
                  new Credential(Credential.Kind.CERTIFICATES, Bytes.copyOf(input)));
          Peer peer = Certificates.peerOf(chain, (action, topic) -> false);
          assertThat(peer.name()).matches("[A-Za-z0-9._@-]{1,64}");
          assertThat(peer.key().verifies(input, new byte[64])).isFalse();
        });
  }
}
