package dev.propolis.tools.internal.stream.input;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads the numbers of one file, which must agree on their decimal mark. */
final class Numbers {
  /** The typographic one, as in a table that was copied from a web page. */
  private static final char MINUS = '\u2212';

  private static final int MAX_LENGTH = 400;
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?");
  private static final Pattern MAYBE_THOUSANDS =
      Pattern.compile("[+\u2212-]?[1-9][0-9]{0,2}[.,][0-9]{3}");
  private static final Pattern GROUPED =
      Pattern.compile(
          "[+\u2212-]?[1-9][0-9]{0,2}(?<by>[.,'\u2019 \u00A0\u202F])[0-9]{3}(\\k<by>[0-9]{3})*((?!\\k<by>)[.,][0-9]+)?");
  private static final char UNKNOWN = 0;

  private char mark;
  private char grouper;

  Numbers(boolean decimalComma) {
    mark = decimalComma ? ',' : UNKNOWN;
  }

  static boolean isNumber(String text) {
    return text.length() <= MAX_LENGTH && NUMBER.matcher(text.replace(MINUS, '-')).matches();
  }

  /** Whether it has thousands separators that can be nothing else, as in 1,234.5 or 1.234.567. */
  static boolean isGrouped(String text) {
    return text.length() <= MAX_LENGTH && !isNumber(text) && GROUPED.matcher(text).matches();
  }

  /**
   * Whether only the file's other numbers can say what the sign in one such as 1,234 means. A
   * column that is {@code whole} has no reason for three decimal places.
   */
  boolean isOpen(String text, boolean whole) {
    if (!MAYBE_THOUSANDS.matcher(text).matches() || separatesThousands(signIn(text), whole)) {
      return false;
    }
    return mark == UNKNOWN ? whole || signIn(text) == ',' : mark != signIn(text);
  }

  /** Takes the decimal mark and the thousands separator from this number, if it shows them. */
  void learnFrom(String text) {
    if (grouper == UNKNOWN && isGrouped(text)) {
      grouper = grouperOf(text);
    }
    if (mark == UNKNOWN) {
      mark = markOf(text);
    }
  }

  BigDecimal read(Field field, boolean whole) throws BadValue {
    String text = field.text().replace(MINUS, '-');
    if (isGrouped(text)) {
      learnFrom(text);
      agreeOn(markOf(text));
      return plain(text, grouperOf(text));
    } else if (!isNumber(text)) {
      throw new BadValue("it is not a number");
    } else if (field.isLiteral()) {
      return new BigDecimal(text);
    }
    char sign = signIn(text);
    if (MAYBE_THOUSANDS.matcher(text).matches()) {
      if (separatesThousands(sign, whole)) {
        return plain(text, sign);
      } else if (whole) {
        throw new BadValue("it has a fraction or a thousands separator; write digits only");
      } else if (mark == UNKNOWN && sign == ',') {
        throw new BadValue(
            "its comma may be a decimal mark or a thousands separator; give --decimal-comma,"
                + " or save the file without thousands separators");
      }
    }
    agreeOn(sign);
    return plain(text, UNKNOWN);
  }

  private boolean separatesThousands(char sign, boolean whole) {
    return mark != UNKNOWN && sign != mark && (whole || sign == grouper);
  }

  private static BigDecimal plain(String text, char grouper) {
    return new BigDecimal(text.replace(String.valueOf(grouper), "").replace(',', '.'));
  }

  private static char signIn(String number) {
    return number.indexOf(',') >= 0 ? ',' : number.indexOf('.') >= 0 ? '.' : UNKNOWN;
  }

  private static char grouperOf(String grouped) {
    return GROUPED.matcher(grouped).replaceFirst("${by}").charAt(0);
  }

  /** Returns the decimal mark that this number proves its file to have, if any. */
  private static char markOf(String text) {
    if (!isGrouped(text)) {
      return isNumber(text) && !MAYBE_THOUSANDS.matcher(text).matches() ? signIn(text) : UNKNOWN;
    }
    return switch (grouperOf(text)) {
      case ',' -> '.';
      case '.' -> ',';
      default -> signIn(text);
    };
  }

  private void agreeOn(char found) throws BadValue {
    if (found == UNKNOWN) {
      return;
    } else if (mark != UNKNOWN && mark != found) {
      throw new BadValue(
          "it has a '%c' where the decimal mark is '%c'; save the file without thousands separators"
              .formatted(found, mark));
    }
    mark = found;
  }
}
