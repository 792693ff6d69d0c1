package dev.propolis.as.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.wire.Printable;

/** The names and values that a client's attributes may have. */
final class Attributes {
  static final String NAME_SYNTAX = "[A-Za-z][A-Za-z0-9_-]{0,63}";

  private static final int MAX_VALUE_BYTES = 128;

  private Attributes() {}

  static void checkName(String name) {
    if (!name.matches(NAME_SYNTAX)) {
      throw Refusal.invalidRequest(
          "An attribute's name must be 1 to 64 characters of A-Z a-z 0-9 _ - and start with a letter.");
    }
  }

  static void checkValue(String value) {
    if (!isOneLevel(value)) {
      throw Refusal.invalidRequest(
          "An attribute's value must be one topic level: 1 to "
              + MAX_VALUE_BYTES
              + " bytes, with no /, +, # or unprintable character, and no $ at the start.");
    }
  }

  /** Whether a filter keeps its shape with this as a level, and a {@code +} there matches it. */
  static boolean isOneLevel(String value) {
    return !value.isEmpty()
        && value.getBytes(UTF_8).length <= MAX_VALUE_BYTES
        && !value.startsWith("$")
        && value.chars().noneMatch(c -> c == '/' || c == '+' || c == '#')
        && Printable.of(value).equals(value);
  }
}
