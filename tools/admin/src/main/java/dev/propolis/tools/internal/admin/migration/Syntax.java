package dev.propolis.tools.internal.admin.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.util.regex.Pattern;

/** What the server would refuse halfway through an import, checked before the first change. */
final class Syntax {
  private static final String ATTRIBUTE_NAME = "[A-Za-z][A-Za-z0-9_-]{0,63}";
  static final Pattern PLACEHOLDER =
      Pattern.compile("(?<![^/])\\$\\{\\{(clientid|attr\\.(" + ATTRIBUTE_NAME + "))}}(?![^/])");
  private static final Pattern LIKE_A_PLACEHOLDER = Pattern.compile("\\$\\{|\\{\\{|}}");
  private static final int MAX_FILTER_BYTES = 1024;
  private static final int MAX_LEVEL_BYTES = 128;

  private Syntax() {}

  static String name(String text) throws FormatException {
    return quoting(text, () -> Names.checkAscii(text));
  }

  static String clientName(String text) throws FormatException {
    if (text.endsWith(QueryPrincipal.SUFFIX)) {
      throw refuse(text, "a name that ends in " + QueryPrincipal.SUFFIX + " belongs to a query");
    }
    return quoting(text, () -> Names.check(text));
  }

  static String filter(String text) throws FormatException {
    if (text.getBytes(UTF_8).length > MAX_FILTER_BYTES) {
      throw refuse(text, "a filter has at most " + MAX_FILTER_BYTES + " bytes");
    } else if (text.startsWith("$share/") || text.startsWith("$propolis/")) {
      throw refuse(text, "a filter cannot start with $share/ or $propolis/");
    } else if (LIKE_A_PLACEHOLDER.matcher(PLACEHOLDER.matcher(text).replaceAll("+")).find()) {
      throw refuse(text, "it has an unknown placeholder, or one that is not a whole level");
    }
    requireLegible(text);
    return quoting(text, () -> TopicFilter.of(text));
  }

  static String attributeName(String text) throws FormatException {
    if (!text.matches(ATTRIBUTE_NAME)) {
      throw refuse(
          text,
          "an attribute's name is 1 to 64 characters of A-Z a-z 0-9 _ - and starts with a letter");
    }
    return text;
  }

  /** Checks an attribute's value or a share group. */
  static String level(String text) throws FormatException {
    if (text.getBytes(UTF_8).length > MAX_LEVEL_BYTES
        || !text.matches("[^$/+#][^/+#]*")
        || LIKE_A_PLACEHOLDER.matcher(text).find()) {
      throw refuse(
          text,
          "it must be one topic level of up to 128 bytes, with no wildcard, placeholder or leading $");
    }
    requireLegible(text);
    return text;
  }

  static String quoted(String text) {
    return "'" + Printable.of(text) + "'";
  }

  private static void requireLegible(String text) throws FormatException {
    if (text.indexOf('\uFFFD') >= 0) {
      throw refuse(text, "the file is not in UTF-8; save it so");
    } else if (text.codePoints()
        .mapToObj(Character::toString)
        .anyMatch(c -> !Printable.of(c).equals(c))) {
      throw refuse(text, "it has an unprintable character");
    }
  }

  /** Returns the text if it passes the check. */
  private static String quoting(String text, CommandException.Check<?> check)
      throws FormatException {
    try {
      check.run();
      return text;
    } catch (FormatException e) {
      throw refuse(text, String.valueOf(e.getMessage()));
    }
  }

  private static FormatException refuse(String text, String reason) {
    return new FormatException(quoted(text) + ": " + reason);
  }
}
