package dev.propolis.protocol.internal.crypto;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** SHA-256. */
public final class Sha256 {
  public static final int SIZE = 32;

  private Sha256() {}

  /** The JDK's digest uses the processor's SHA instructions, and BouncyCastle's does not. */
  public static byte[] of(byte[] message) {

    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      return digest.digest(message);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JVM has no SHA-256", e);
    }
  }
}
