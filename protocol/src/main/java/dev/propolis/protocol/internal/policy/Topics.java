package dev.propolis.protocol.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.FormatException;

/** The rules for topic names (MQTT 5 section 4.7). */
public final class Topics {
  private static final int MAX_BYTES = 65_535;

  private Topics() {}

  /** Returns {@code topic} if a message can be published to it. */
  public static String check(String topic) throws FormatException {
    checkText(topic, "topic");
    if (topic.indexOf('+') >= 0 || topic.indexOf('#') >= 0) {
      throw new FormatException("a topic cannot contain the wildcards + and #");
    }
    return topic;
  }

  static void checkText(String text, String subject) throws FormatException {
    if (text.isEmpty()) {
      throw new FormatException("a " + subject + " cannot be empty");
    }
    if (text.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
      throw new FormatException("a " + subject + " cannot contain U+0000 or an unpaired surrogate");
    }
    if (text.length() > MAX_BYTES / 3 && text.getBytes(UTF_8).length > MAX_BYTES) {
      throw new FormatException("a " + subject + " cannot be longer than " + MAX_BYTES + " bytes");
    }
  }
}
