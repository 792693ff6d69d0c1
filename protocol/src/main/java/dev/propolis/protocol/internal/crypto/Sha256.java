package dev.propolis.protocol.internal.crypto;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** SHA-256. */
public final class Sha256 {
  public static final int SIZE = 32;

  private Sha256() {}

  public static byte[] of(byte[] message) {
    return of(message, 0, message.length);
  }

  /** The JDK's digest uses the processor's SHA instructions, and BouncyCastle's does not. */
  public static byte[] of(byte[] message, int start, int end) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(message, start, end - start);
      return digest.digest();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JVM has no SHA-256", e);
    }
  }
}
