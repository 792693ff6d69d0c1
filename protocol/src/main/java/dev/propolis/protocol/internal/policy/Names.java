package dev.propolis.protocol.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.text.Normalizer;

/** The names of clients and of all else, and the forms that they take in MQTT. */
public final class Names {
  private static final int MAX_LENGTH = 64;

  private Names() {}

  /**
   * Returns a client's name if it is valid. The authorization server also refuses to give out one
   * that looks like another.
   */
  public static String check(String name) throws FormatException {
    if (isAscii(name)) {
      return name;
    }
    if (name.isEmpty()
        || name.getBytes(UTF_8).length > MAX_LENGTH
        || !canStart(name.codePointAt(0))
        || !name.codePoints()
            .allMatch(c -> canStart(c) || isMark(c) || "._@-:+ ".indexOf(c) >= 0)) {
      throw new FormatException(
          "a name must be 1 to 64 bytes of letters, digits, spaces and . _ @ - : + and start with a letter or digit");
    }
    if (name.contains("  ") || " :+".indexOf(name.charAt(name.length() - 1)) >= 0) {
      throw new FormatException(
          "a name cannot have two spaces in a row, or end in a space, a colon or a plus");
    }
    // Otherwise one name would have several spellings, which some file systems take for the same.
    if (!Normalizer.isNormalized(name, Normalizer.Form.NFKC)) {
      throw new FormatException(
          "a name must be in Unicode's normal form NFKC, in which an accent is part of its letter");
    }
    return name;
  }

  /**
   * Returns the name of an audience, a role or anything else but a client, if it is valid. Such a
   * name is safe as it is in topics, routes and file names.
   */
  public static String checkAscii(String name) throws FormatException {
    if (!isAscii(name)) {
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
        isAscii(name)
            || (!name.isEmpty()
                && name.getBytes(UTF_8).length <= MAX_LENGTH
                && Printable.of(name).equals(name));
    if (!valid) {
      throw new FormatException("a name must be 1 to 64 bytes of printable text");
    }
    return name;
  }

  /** Whether {@link #check} takes it. */
  public static boolean isValid(String name) {
    try {
      check(name);
      return true;
    } catch (FormatException e) {
      return false;
    }
  }

  /** Whether {@link #checkAscii} takes it. No regular expression, as every envelope has a name. */
  public static boolean isAscii(String name) {
    boolean valid = !name.isEmpty() && name.length() <= MAX_LENGTH;
    for (int i = 0; valid && i < name.length(); i++) {
      char c = name.charAt(i);
      valid =
          (c >= 'a' && c <= 'z')
              || (c >= '0' && c <= '9')
              || (c >= 'A' && c <= 'Z')
              || (i > 0 && (c == '.' || c == '_' || c == '@' || c == '-'));
    }
    return valid;
  }

  /**
   * Returns the name as it starts a Client Identifier: percent-encoded, so that it has no ':'. That
   * form suits a URL too.
   */
  public static String inClientId(String name) {
    return isAscii(name)
        ? name
        : URLEncoder.encode(name, UTF_8)
            .replace("+", "%20")
            .replace("*", "%2A")
            .replace("%40", "@");
  }

  /**
   * Returns a client's name as a level of a topic, where '+' would be a wildcard. No name has a
   * '%', so no two get the same level.
   */
  public static String inTopic(String name) {
    return name.replace("+", "%2B");
  }

  /** Returns the only name that could own the MQTT Client Identifier. */
  public static String principalOf(String clientId) {
    String start = startOf(clientId);
    if (start.indexOf('%') < 0) {
      return start;
    }
    try {
      String name = URLDecoder.decode(start, UTF_8);
      return inClientId(name).equals(start) ? name : start;
    } catch (IllegalArgumentException notEncoded) {
      return start;
    }
  }

  /** Whether the MQTT Client Identifier is the principal's name, alone or with ':' and a suffix. */
  public static boolean ownsClientId(String principal, String clientId) {
    return startOf(clientId).equals(inClientId(principal));
  }

  private static String startOf(String clientId) {
    int colon = clientId.indexOf(':');
    return colon < 0 ? clientId : clientId.substring(0, colon);
  }

  /** The server may know letters that are newer than this JDK. */
  private static boolean canStart(int c) {
    return Character.isLetterOrDigit(c) || !Character.isDefined(c);
  }

  private static boolean isMark(int c) {
    return Character.getType(c) == Character.NON_SPACING_MARK
        || Character.getType(c) == Character.COMBINING_SPACING_MARK;
  }
}
