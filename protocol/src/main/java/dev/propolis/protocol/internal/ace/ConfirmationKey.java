package dev.propolis.protocol.internal.ace;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import java.security.MessageDigest;

/** The key that a token is bound to (RFC 7800). */
public sealed interface ConfirmationKey {
  /** Whether {@code proof} shows possession of this key (RFC 9431 section 2.2.5). */
  boolean verifies(byte[] challenge, byte[] proof);

  /** A key that the client and the broker share. Proofs are HS256. */
  record Symmetric(Secret secret) implements ConfirmationKey {
    @Override
    public boolean verifies(byte[] challenge, byte[] proof) {
      return MessageDigest.isEqual(secret.hmacSha256(challenge), proof);
    }
  }

  /** The client's public key. Proofs are Ed25519 signatures. */
  record Asymmetric(VerifyingKey key) implements ConfirmationKey {
    @Override
    public boolean verifies(byte[] challenge, byte[] proof) {
      return key.verifies(challenge, proof);
    }
  }
}
