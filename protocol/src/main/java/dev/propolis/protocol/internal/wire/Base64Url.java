package dev.propolis.protocol.internal.wire;

import java.util.Base64;

/** Base64url without padding (RFC 7515 section 2). */
public final class Base64Url {
  private Base64Url() {}

  public static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** Decodes {@code text}. {@code subject} says in the error what it was meant to be. */
  public static byte[] decode(String text, String subject) throws FormatException {
    try {
      return Base64.getUrlDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new FormatException("malformed " + subject + ": it is not base64url");
    }
  }
}
