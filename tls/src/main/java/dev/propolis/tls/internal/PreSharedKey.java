package dev.propolis.tls.internal;

import org.bouncycastle.tls.BasicTlsPSKExternal;
import org.bouncycastle.tls.BasicTlsPSKIdentity;
import org.bouncycastle.tls.PRFAlgorithm;
import org.bouncycastle.tls.TlsPSKExternal;
import org.bouncycastle.tls.TlsPSKIdentity;

/** An external pre-shared key and its identity, which may itself be a token. Immutable. */
public final class PreSharedKey {
  /** RFC 9257 section 6: one recorded handshake lets a shorter key be guessed offline. */
  private static final int MIN_KEY_BYTES = 16;

  /** Half of the largest handshake message. */
  private static final int MAX_IDENTITY_BYTES = 16 * 1024;

  private final byte[] identity;
  private final byte[] key;

  public PreSharedKey(byte[] identity, byte[] key) {
    if (!isIdentity(identity)) {
      throw new IllegalArgumentException(
          "A PSK identity has 1 to " + MAX_IDENTITY_BYTES + " bytes, not " + identity.length);
    }
    if (key.length < MIN_KEY_BYTES) {
      throw new IllegalArgumentException(
          "A pre-shared key has at least " + MIN_KEY_BYTES + " bytes");
    }
    this.identity = identity.clone();
    this.key = key.clone();
  }

  static boolean isIdentity(byte[] claimed) {
    return claimed.length > 0 && claimed.length <= MAX_IDENTITY_BYTES;
  }

  byte[] identity() {
    return identity.clone();
  }

  /** RFC 8446 section 4.2.11: the hash is SHA-256 where none was agreed with the key. */
  TlsPSKExternal forTls13(Crypto crypto) {
    return new BasicTlsPSKExternal(
        identity(), crypto.createSecret(key), PRFAlgorithm.tls13_hkdf_sha256);
  }

  /** A copy, since BouncyCastle erases the key that it is given. */
  TlsPSKIdentity forTls12() {
    return new BasicTlsPSKIdentity(identity(), key.clone());
  }
}
