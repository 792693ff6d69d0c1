package dev.propolis.as.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;

/** The topic filters that may stand in a policy. */
public final class Filters {
  /** Short enough for any database to index. */
  private static final int MAX_BYTES = 1024;

  private static final String CONTROL_PREFIX = "$propolis/";

  private Filters() {}

  /** Reads a filter that is the same for every client. */
  public static TopicFilter fromRequest(String text) {
    // Taken literally, it would leave the topics that were meant unprotected.
    if (FilterTemplate.resemblesPlaceholder(text)) {
      throw refuse(text, "only a rule can have a placeholder, so use +");
    }
    return checked(text);
  }

  static TopicFilter checked(String text) {
    if (text.getBytes(UTF_8).length > MAX_BYTES) {
      throw refuse(text, "it is too large; a filter can have " + MAX_BYTES + " bytes");
    }
    if (TopicFilter.isShared(text)) {
      throw refuse(text, "a shared subscription goes by its inner filter, so name that");
    }
    refuseReserved(text);
    try {
      return TopicFilter.of(text);
    } catch (FormatException e) {
      throw refuse(text, String.valueOf(e.getMessage()));
    }
  }

  static void refuseReserved(String text) {
    if (text.startsWith(CONTROL_PREFIX)) {
      throw refuse(text, "the topics under " + CONTROL_PREFIX + " are reserved");
    }
  }

  static TopicFilter fromStored(String text) {
    try {
      return TopicFilter.of(text);
    } catch (FormatException e) {
      throw new IllegalStateException("a stored topic filter is damaged", e);
    }
  }

  static Refusal refuse(String filter, String reason) {
    return Refusal.invalidRequest(
        "The filter '" + Printable.of(filter) + "' is refused: " + reason + ".");
  }
}
