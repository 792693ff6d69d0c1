package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;

/** The key that a token is bound to. */
public sealed interface TokenKey {
  /** Signs or MACs the input (RFC 9431 section 2.2.5). */
  byte[] prove(byte[] input);

  int proofSize();

  /** An HS256 key, which the broker knows too. */
  record Symmetric(Secret secret) implements TokenKey {
    @Override
    public byte[] prove(byte[] input) {
      return secret.hmacSha256(input);
    }

    @Override
    public int proofSize() {
      return Secret.SIZE;
    }
  }

  /** An Ed25519 key. */
  record Asymmetric(SigningKey key) implements TokenKey {
    @Override
    public byte[] prove(byte[] input) {
      return key.sign(input);
    }

    @Override
    public int proofSize() {
      return VerifyingKey.SIGNATURE_SIZE;
    }
  }
}
