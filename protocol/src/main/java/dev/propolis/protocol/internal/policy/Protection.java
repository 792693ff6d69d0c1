package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.ProtectionLevel;
import java.util.Optional;

/**
 * A level above plain for the topics of a filter.
 *
 * @param unsigned whether e2e messages may go without a signature
 */
public record Protection(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
  private static final String UNSIGNED_LABEL = "e2e-unsigned";

  public Protection {
    if (level == ProtectionLevel.PLAIN) {
      throw new IllegalArgumentException("plain is the absence of a protection");
    }
    if (unsigned && level != ProtectionLevel.E2E) {
      throw new IllegalArgumentException("only e2e has an unsigned form");
    }
  }

  public Protection(TopicFilter filter, ProtectionLevel level) {
    this(filter, level, false);
  }

  public static Optional<Protection> ofLabel(TopicFilter filter, String label) {
    return label.equals(UNSIGNED_LABEL)
        ? Optional.of(new Protection(filter, ProtectionLevel.E2E, true))
        : ProtectionLevel.ofLabel(label)
            .filter(level -> level != ProtectionLevel.PLAIN)
            .map(level -> new Protection(filter, level));
  }

  /** Returns the level and form as tokens, the feed and the database have them. */
  public String label() {
    return unsigned ? UNSIGNED_LABEL : level.label();
  }
}
