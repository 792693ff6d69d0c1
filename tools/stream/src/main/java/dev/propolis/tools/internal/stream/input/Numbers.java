package dev.propolis.tools.internal.stream.input;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads the numbers of one file, which must agree on their decimal mark. */
final class Numbers {
  private static final int MAX_LENGTH = 64;
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?");
  private static final Pattern MAYBE_THOUSANDS =
      Pattern.compile("[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}");
  private static final Pattern GROUPED =
      Pattern.compile("[+-]?[0-9]{1,3}([.,' \u00A0\u202F][0-9]{3})+([.,][0-9]+)?");
  private static final char UNKNOWN = 0;

  private char mark;

  Numbers(boolean decimalComma) {
    mark = decimalComma ? ',' : UNKNOWN;
  }

  static boolean isNumber(String text) {
    return text.length() <= MAX_LENGTH && NUMBER.matcher(text).matches();
  }

  /** Returns the number times ten to the power of {@code scale}. It never rounds. */
  long unscaled(String text, int scale) throws BadValue {
    if (scale == 0 && text.length() > 4 && MAYBE_THOUSANDS.matcher(text).matches()) {
      throw new BadValue("it has a fraction or a thousands separator; write digits only");
    }
    BigDecimal scaled = read(text).movePointRight(scale);
    if (scaled.scale() > 0 && scaled.stripTrailingZeros().scale() > 0) {
      throw new BadValue(
          scale == 0
              ? "it is not a whole number; declare the column as DECIMAL"
              : "it has more than " + scale + " decimal places; declare a larger scale");
    }
    try {
      return scaled.longValueExact();
    } catch (ArithmeticException e) {
      throw new BadValue("it is out of range");
    }
  }

  BigDecimal read(String text) throws BadValue {
    if (!isNumber(text)) {
      throw new BadValue(
          text.length() <= MAX_LENGTH && GROUPED.matcher(text).matches()
              ? "it has thousands separators; save the file without them"
              : "it is not a number");
    }
    if (text.indexOf(',') >= 0) {
      if (mark == UNKNOWN && MAYBE_THOUSANDS.matcher(text).matches()) {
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
