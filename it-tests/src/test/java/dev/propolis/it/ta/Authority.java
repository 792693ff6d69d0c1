package dev.propolis.it.ta;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.TimeAnswer;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;

/** Stands in for the authorization server. */
record Authority(SigningKey root, SigningKey signingKey, CertifiedSigner signer) {
  static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  static final Instant EXPIRY = NOW.plus(Duration.ofHours(10));
  static final Instant CERTIFICATE_END = NOW.plus(Duration.ofDays(30));

  static Authority create() {
    return withRoot(SigningKey.generate());
  }

  static Authority withRoot(SigningKey root) {
    SigningKey signingKey = SigningKey.generate();
    return new Authority(
        root, signingKey, CertifiedSigner.certify(root, signingKey, CERTIFICATE_END));
  }

  byte[] rootKey() {
    return root.verifyingKey().toByteArray();
  }

  byte[] timeAnswer(byte[] nonce, Instant time) throws FormatException {
    return TimeAnswer.sign(signer, nonce, time);
  }
}
