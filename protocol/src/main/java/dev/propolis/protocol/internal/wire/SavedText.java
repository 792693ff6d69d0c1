package dev.propolis.protocol.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.StandardCharsets;

/** Text as editors save it. */
public final class SavedText {
  private SavedText() {}

  /** Decodes UTF-8, or UTF-16 that starts with a byte order mark, and drops the mark. */
  public static String decode(byte[] bytes) {
    boolean utf16 = bytes.length >= 2 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE;
    String text = new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8);
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }
}
