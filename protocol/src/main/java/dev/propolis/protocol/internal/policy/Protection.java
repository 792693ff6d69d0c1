package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.ProtectionLevel;

/** A level above plain for the topics of a filter. */
public record Protection(TopicFilter filter, ProtectionLevel level) {
  public Protection {
    if (level == ProtectionLevel.PLAIN) {
      throw new IllegalArgumentException("plain is the absence of a protection");
    }
  }
}
