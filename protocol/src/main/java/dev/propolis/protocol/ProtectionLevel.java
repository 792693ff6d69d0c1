package dev.propolis.protocol;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Who can read the payloads on a topic. The operator sets it in the authorization server. */
public enum ProtectionLevel {
  /** The broker and authorized clients. */
  PLAIN,
  /** The trusted execution environment and authorized clients. */
  SEALED,
  /** The publisher and the subscribers that it accepts. */
  E2E;

  /** Returns the name that policies, tokens and the command line use. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the level with this {@link #label()}, if there is one. */
  public static Optional<ProtectionLevel> ofLabel(String label) {
    return Arrays.stream(values()).filter(level -> level.label().equals(label)).findFirst();
  }
}
