package dev.propolis.adminapi.internal;

import java.util.Locale;

/** What a rule does to its action. Deny wins. */
public enum Effect {
  ALLOW,
  DENY;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Effect ofLabel(String label) {
    return valueOf(label.toUpperCase(Locale.ROOT));
  }
}
