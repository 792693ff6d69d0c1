package dev.propolis.protocol.internal.wire;

import org.jspecify.annotations.Nullable;

/** Keeps other people's text from forging log lines or steering a terminal. */
public final class Printable {
  private static final int MAX_CHARACTERS = 256;

  private Printable() {}

  /** Returns {@code text} cut to a length that suits a log, with control characters escaped. */
  public static String of(@Nullable String text) {
    String whole = String.valueOf(text);
    StringBuilder result = new StringBuilder();
    whole.codePoints().limit(MAX_CHARACTERS).forEach(c -> append(result, c));
    if (whole.codePointCount(0, whole.length()) > MAX_CHARACTERS) {
      result.append("...");
    }
    return result.toString();
  }

  /**
   * Escapes as {@link #of} does, and cuts nothing off: a filter's last level can be what matters.
   */
  public static String whole(String text) {
    StringBuilder result = new StringBuilder();
    text.codePoints().forEach(c -> append(result, c));
    return result.toString();
  }

  private static void append(StringBuilder result, int codePoint) {
    switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR,
          Character.SURROGATE ->
          result.append(String.format("\\u%04x", codePoint));
      default -> result.appendCodePoint(codePoint);
    }
  }
}
