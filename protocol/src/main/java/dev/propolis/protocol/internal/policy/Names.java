package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.internal.wire.FormatException;

/** The names of principals and audiences. They are safe in topics, file names and logs. */
public final class Names {
  private static final int MAX_LENGTH = 64;

  private Names() {}

  /** Returns {@code name} if it is valid. */
  public static String check(String name) throws FormatException {
    if (!isValid(name)) {
      throw new FormatException(
          "a name must be 1 to 64 characters of A-Z a-z 0-9 . _ @ - and start with a letter or digit");
    }
    return name;
  }

  /** Without a regular expression, since every envelope has a name. */
  private static boolean isValid(String name) {
    boolean valid = !name.isEmpty() && name.length() <= MAX_LENGTH;
    for (int i = 0; valid && i < name.length(); i++) {
      char c = name.charAt(i);
      valid = (c < 0x80 && Character.isLetterOrDigit(c)) || (i > 0 && "._@-".indexOf(c) >= 0);
    }
    return valid;
  }

  /** Returns the only name that could own the MQTT Client Identifier. */
  public static String principalOf(String clientId) {
    int colon = clientId.indexOf(':');
    return colon < 0 ? clientId : clientId.substring(0, colon);
  }

  /** Whether the MQTT Client Identifier is the principal's name, alone or with ':' and a suffix. */
  public static boolean ownsClientId(String principal, String clientId) {
    return principalOf(clientId).equals(principal);
  }
}
