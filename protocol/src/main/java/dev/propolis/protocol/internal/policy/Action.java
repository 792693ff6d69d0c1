package dev.propolis.protocol.internal.policy;

import java.util.Arrays;
import java.util.Optional;

/** What a rule allows or denies. */
public enum Action {
  PUBLISH("pub"),
  SUBSCRIBE("sub");

  private final String label;

  Action(String label) {
    this.label = label;
  }

  /** Returns the permission's name in a scope (RFC 9431 section 2.3). */
  public String label() {
    return label;
  }

  public static Optional<Action> ofLabel(String label) {
    return Arrays.stream(values()).filter(action -> action.label.equals(label)).findFirst();
  }
}
