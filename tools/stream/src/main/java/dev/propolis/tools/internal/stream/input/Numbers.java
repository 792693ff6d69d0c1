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
      Pattern.compile("[+-]?[0-9]{1,3}([.,' \u00A0\u202F][0-9]{3})+([.,][0-9]+)?");
  private static final char UNKNOWN = 0;

  private char mark;

  Numbers(boolean decimalComma) {
    mark = decimalComma ? ',' : UNKNOWN;
  }

  static boolean isNumber(String text) {
    return text.length() <= MAX_LENGTH && NUMBER.matcher(text.replace(MINUS, '-')).matches();
  }

  /** Whether only the file's other numbers can say what this one's comma means. */
  boolean isOpen(String text) {
    return mark == UNKNOWN && text.indexOf(',') >= 0 && MAYBE_THOUSANDS.matcher(text).matches();
  }

  /**
   * Takes the decimal mark from this number if it shows one, and returns whether the mark is known.
   */
  boolean learnFrom(String text) {
    if (mark == UNKNOWN && isNumber(text) && !MAYBE_THOUSANDS.matcher(text).matches()) {
      mark = text.indexOf(',') >= 0 ? ',' : text.indexOf('.') >= 0 ? '.' : UNKNOWN;
    }
    return mark != UNKNOWN;
  }

  /** A column without decimal places gives a number such as 1.500 no reason to have three. */
  BigDecimal readWhole(Field field) throws BadValue {
    if (!field.isLiteral()
        && field.text().length() > 4
        && MAYBE_THOUSANDS.matcher(field.text()).matches()) {
      throw new BadValue("it has a fraction or a thousands separator; write digits only");
    }
    return read(field);
  }

  BigDecimal read(Field field) throws BadValue {
    String text = field.text().replace(MINUS, '-');
    if (!isNumber(text)) {
      throw new BadValue(
          text.length() <= MAX_LENGTH && GROUPED.matcher(text).matches()
              ? "it has thousands separators; save the file without them"
              : "it is not a number");
    }
    if (field.isLiteral()) {
      return new BigDecimal(text);
    } else if (text.indexOf(',') >= 0) {
      if (isOpen(text)) {
        throw new BadValue(
            "its comma may be a decimal mark or a thousands separator; give --decimal-comma,"
                + " or save the file without thousands separators");
      }
      agreeOn(',');
    } else if (text.indexOf('.') >= 0) {
      agreeOn('.');
    }
    return new BigDecimal(text.replace(',', '.'));
  }

  private void agreeOn(char found) throws BadValue {
    if (mark != UNKNOWN && mark != found) {
      throw new BadValue(
          "it has a '%c' where the decimal mark is '%c'; save the file without thousands separators"
              .formatted(found, mark));
    }
    mark = found;
  }
}
