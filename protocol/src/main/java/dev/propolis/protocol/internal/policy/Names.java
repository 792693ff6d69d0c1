package dev.propolis.protocol.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.net.URLEncoder;

/**
 * The names of principals and audiences. Those that we give out are safe in topics, file names and
 * logs.
 */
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

  /**
   * Returns a peer's name if it is valid on the wire, which allows more than {@link #check} does.
   */
  public static String checkReceived(String name) throws FormatException {
    boolean valid =
        isValid(name)
            || (!name.isEmpty()
                && name.getBytes(UTF_8).length <= MAX_LENGTH
                && Printable.of(name).equals(name));
    if (!valid) {
      throw new FormatException("a name must be 1 to 64 bytes of printable text");
    }
    return name;
  }

  /** Returns the name as it starts a Client Identifier: percent-encoded, so that it has no ':'. */
  public static String inClientId(String name) {
    return isValid(name)
        ? name
        : URLEncoder.encode(name, UTF_8)
            .replace("+", "%20")
            .replace("*", "%2A")
            .replace("%40", "@");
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
    return principalOf(clientId).equals(inClientId(principal));
  }
}
