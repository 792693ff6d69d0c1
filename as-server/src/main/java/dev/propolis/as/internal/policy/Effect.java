package dev.propolis.as.internal.policy;

import java.util.Arrays;
import java.util.Optional;

/** What a rule does to its action. Deny wins. */
public enum Effect {
  ALLOW("allow"),
  DENY("deny");

  public final String label;

  Effect(String label) {
    this.label = label;
  }

  static Optional<Effect> ofLabel(String label) {
    return Arrays.stream(values()).filter(effect -> effect.label.equals(label)).findFirst();
  }
}
