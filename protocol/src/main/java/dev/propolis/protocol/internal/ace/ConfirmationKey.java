package dev.propolis.protocol.internal.ace;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import java.security.MessageDigest;

/** The key that a token is bound to (RFC 7800). */
public sealed interface ConfirmationKey {
  /** Whether {@code proof} shows possession of this key (RFC 9431 section 2.2.5). */
  boolean verifies(byte[] challenge, byte[] proof);

  /** Returns a public name that follows from the key, so that no token can claim another's. */
  String id();

  /** A key that the client and the broker share. Proofs are HS256. */
  record Symmetric(Secret secret) implements ConfirmationKey {
    // Long enough never to collide, and short enough for the PSK identities of OpenSSL.
    private static final int ID_SIZE = 18;

    @Override
    public boolean verifies(byte[] challenge, byte[] proof) {
      return MessageDigest.isEqual(secret.hmacSha256(challenge), proof);
    }

    @Override
    public String id() {
      return Base64Url.encode(secret.hkdfSha256(new byte[0], "propolis key id", ID_SIZE));
    }
  }

  /** The client's public key. Proofs are Ed25519 signatures. */
  record Asymmetric(VerifyingKey key) implements ConfirmationKey {
    @Override
    public boolean verifies(byte[] challenge, byte[] proof) {
      return key.verifies(challenge, proof);
    }

    @Override
    public String id() {
      return "ed25519:" + key;
    }
  }

  /** A client certificate, by its SHA-256 (RFC 8705 section 3.1). Only TLS can prove it. */
  record Certificate(Bytes thumbprint) implements ConfirmationKey {
    public static Certificate ofDer(byte[] certificate) {
      return new Certificate(Bytes.copyOf(Sha256.of(certificate)));
    }

    @Override
    public boolean verifies(byte[] challenge, byte[] proof) {
      return false;
    }

    @Override
    public String id() {
      return "x5t:" + thumbprint;
    }
  }
}
