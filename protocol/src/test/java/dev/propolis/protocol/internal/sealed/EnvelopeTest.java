package dev.propolis.protocol.internal.sealed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
  private final Secret secret = Secret.generate();
  private final Bytes keyId = Bytes.copyOf(new byte[16]);
  private final Provenance provenance =
      new Provenance(true, false, false, "bed1", keyId, 9, Instant.ofEpochMilli(5), null);

  @ParameterizedTest
  @ValueSource(ints = {3, 1100})
  void everyByteIsAuthenticated(int size) throws Exception {
    Content content = Content.of(MessageProperties.NONE, new byte[size]);
    byte[] sealed = new EnvelopeSealer(keyId, secret, Leg.UP).seal("t", provenance, content);
    EnvelopeOpener opener = new EnvelopeOpener(secret);
    assertThat(Envelope.parse(sealed, Leg.UP).provenance()).isEqualTo(provenance);
    assertThat(opener.read("t", Envelope.parse(sealed, Leg.UP)).payload()).hasSize(size);
    for (int bit = 0; bit < 8 * sealed.length; bit++) {
      byte[] altered = sealed.clone();
      altered[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThatThrownBy(() -> opener.read("t", Envelope.parse(altered, Leg.UP)))
          .isInstanceOfAny(FormatException.class, NotAuthenticException.class);
    }
  }

  @Test
  void reloadingASecretNeverRepeatsKeyAndNonce() throws Exception {
    Set<String> used = new HashSet<>();
    for (int load = 0; load < 20; load++) {
      EnvelopeSealer sealer = new EnvelopeSealer(keyId, secret, Leg.UP);
      for (int message = 0; message < 20; message++) {
        Envelope envelope = Envelope.parse(sealer.seal("t", provenance, new byte[2]), Leg.UP);
        used.add(envelope.salt() + " " + envelope.counter());
      }
    }
    assertThat(used).hasSize(400);
  }

  @Test
  void payloadsOfUpTo64BytesLookAlike() throws Exception {
    EnvelopeSealer sealer = new EnvelopeSealer(keyId, secret, Leg.UP);
    Set<Integer> sizes = new HashSet<>();
    for (int size = 0; size <= 64; size++) {
      sizes.add(
          sealer.seal("t", provenance, Content.of(MessageProperties.NONE, new byte[size])).length);
    }
    assertThat(sizes).hasSize(1);
  }

  @Test
  void largerOnesShareFewSizesAndCostAtMostAnEighth() {
    Set<Integer> sizes = new HashSet<>();
    for (int size = 65; size <= 1 << 20; size++) {
      int padded = Content.paddedSize(0, size);
      if (sizes.add(padded)) {
        assertThat(padded).isBetween(size + 6, (size + 6) * 9 / 8);
      }
    }
    assertThat(sizes).hasSizeLessThan(300);
  }

  @Test
  void relayIsGivenOnlyTheHeadOfALargeMessage() throws Exception {
    byte[] payload = new byte[1 << 20];
    new Random(1).nextBytes(payload);
    EnvelopeSealer sealer = new EnvelopeSealer(keyId, secret, Leg.UP);
    byte[] sealed = sealer.seal("t", provenance, Content.of(MessageProperties.NONE, payload));
    Envelope envelope = Envelope.parse(sealed, Leg.UP);

    assertThat(envelope.head()).hasSizeLessThan(200);
    assertThat(envelope.withHead(envelope.head())).isEqualTo(sealed);
    assertThat(new EnvelopeOpener(secret).read("t", envelope).payload()).isEqualTo(payload);
    byte[] again = sealer.seal("t", provenance, Content.of(MessageProperties.NONE, payload));
    assertThat(Arrays.copyOfRange(again, 200, 300))
        .isNotEqualTo(Arrays.copyOfRange(sealed, 200, 300));
  }

  @Test
  void contentLimitsAreStated() throws Exception {
    assertThatThrownBy(() -> Content.of(MessageProperties.NONE, new byte[(240 << 20) + 1]))
        .hasMessageContaining("at most 251658240");
    assertThat(Content.paddedSize(Content.MAX_PROPERTIES_SIZE, Content.MAX_PAYLOAD_SIZE))
        .isLessThan(268_435_455 - 2 * 65_536);
    assertThatThrownBy(
            () ->
                Content.of(
                    new MessageProperties(false, "x".repeat(16_384), null, null, List.of()),
                    new byte[0]))
        .hasMessageContaining("at most 16384");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0006030000030000", "00020100", "000408000123", "0005"})
  void refusesRepeatedUnknownOrInvalidProperties(String hex) {
    assertThatThrownBy(() -> Content.parse(1, HexFormat.of().parseHex(hex)))
        .isInstanceOf(FormatException.class);
  }

  @Test
  void helloIsNotSealedToALowOrderKey() throws Exception {
    SigningKey key = SigningKey.generate();
    SignedGrant grant =
        SignedGrant.sign(
            CertifiedSigner.certify(key, key, Instant.EPOCH),
            new Grant(
                "a",
                "b",
                key.verifyingKey(),
                Instant.EPOCH,
                Instant.EPOCH,
                null,
                new Policy(List.of(), List.of(), List.of())));
    assertThatThrownBy(() -> Hello.create(grant, key, Bytes.copyOf(new byte[32]), secret))
        .hasMessageContaining("not a usable X25519 key");
  }

  @Test
  void secretsDoNotPrintThemselves() {
    SigningKey key = SigningKey.generate();
    assertThat(secret + " " + key)
        .doesNotContain(Base64Url.encode(secret.reveal()), Base64Url.encode(key.revealSeed()));
    assertThat(new MessageProperties(false, "private", null, null, List.of()).toString())
        .doesNotContain("private");
    assertThat(Printable.of("a\nb\u001b")).doesNotContain("\n", "\u001b").startsWith("a\\");
  }
}
