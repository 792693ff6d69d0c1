package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.regex.Pattern;

/** The names of principals and audiences. They are safe in topics, file names and logs. */
public final class Names {
  private static final Pattern VALID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,63}");

  private Names() {}

  /** Returns {@code name} if it is valid. */
  public static String check(String name) throws FormatException {
    if (!VALID.matcher(name).matches()) {
      throw new FormatException(
          "a name must be 1 to 64 characters of A-Z a-z 0-9 . _ @ - and start with a letter or digit");
    }
    return name;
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
