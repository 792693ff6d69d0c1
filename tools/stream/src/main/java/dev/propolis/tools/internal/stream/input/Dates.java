package dev.propolis.tools.internal.stream.input;

import java.time.DateTimeException;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads one column's dates as spreadsheets write them, with the year last. */
final class Dates {
  private static final int MONTHS = 12;
  private static final Pattern HAS_YEAR_LAST = Pattern.compile("[0-9]{0,2}[^0-9].*");
  private static final Pattern IN_EITHER_ORDER =
      Pattern.compile("([0-9]{1,2})[/-]([0-9]{1,2})[/-][0-9]{4}.*");
  private static final List<DateTimeFormatter> IN_ONE_ORDER =
      withTimes(
          "d.M.uuuu", "d MMM uuuu", "d MMMM uuuu", "d-MMM-uuuu", "MMM d[,] uuuu", "MMMM d[,] uuuu");

  private enum Order {
    UNKNOWN,
    DAY_FIRST,
    MONTH_FIRST
  }

  private static final List<DateTimeFormatter> DAY_FIRST = withTimes("d/M/uuuu", "d-M-uuuu");
  private static final List<DateTimeFormatter> MONTH_FIRST = withTimes("M/d/uuuu", "M-d-uuuu");

  private Order order = Order.UNKNOWN;

  static boolean hasYearLast(String text) {
    return HAS_YEAR_LAST.matcher(text).matches();
  }

  /** Whether only the column's other dates can say which of the first two numbers is the month. */
  boolean isOpen(String text) {
    learnFrom(text);
    Matcher date = IN_EITHER_ORDER.matcher(text);
    return order == Order.UNKNOWN
        && date.matches()
        && Integer.parseInt(date.group(1)) != Integer.parseInt(date.group(2));
  }

  void learnFrom(String text) {
    Matcher date = IN_EITHER_ORDER.matcher(text);
    if (order == Order.UNKNOWN && date.matches()) {
      if (Integer.parseInt(date.group(1)) > MONTHS) {
        order = Order.DAY_FIRST;
      } else if (Integer.parseInt(date.group(2)) > MONTHS) {
        order = Order.MONTH_FIRST;
      }
    }
  }

  TemporalAccessor read(String text) throws BadValue {
    if (isOpen(text)) {
      throw new BadValue(
          "its day or its month may come first; give --time-format, such as 'd/M/yyyy H:mm:ss'");
    }
    List<DateTimeFormatter> forms =
        !IN_EITHER_ORDER.matcher(text).matches()
            ? IN_ONE_ORDER
            : order == Order.MONTH_FIRST ? MONTH_FIRST : DAY_FIRST;
    for (DateTimeFormatter form : forms) {
      try {
        return form.parse(text);
      } catch (DateTimeException e) {
        // The next may fit.
      }
    }
    throw new DateTimeException("no form fits");
  }

  private static List<DateTimeFormatter> withTimes(String... dates) {
    return Stream.of(dates)
        .map(
            date ->
                new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(date + "[[,] h:mm[:ss] a][[,] H:mm[:ss")
                    .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
                    .appendPattern("][[ ]XXX]]")
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT))
        .toList();
  }
}
