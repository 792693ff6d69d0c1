package dev.propolis.protocol.internal.crypto;

import org.bouncycastle.crypto.digests.SHA256Digest;

/** SHA-256. */
public final class Sha256 {
  public static final int SIZE = 32;

  private Sha256() {}

  public static byte[] of(byte[] message) {
    SHA256Digest digest = new SHA256Digest();
    digest.update(message, 0, message.length);
    byte[] hash = new byte[digest.getDigestSize()];
    digest.doFinal(hash, 0);
    return hash;
  }
}
