package dev.propolis.tools.internal.stream.input;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.input.InputSettings.EpochUnit;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the times of one column as milliseconds since 1970, dropping anything finer. */
final class Times {
  private static final long END_OF_9999 = 253_402_300_800_000L;
  // As seconds this is beyond the year 5000, and as milliseconds it is in 1973.
  private static final BigDecimal LEAST_MILLIS = new BigDecimal("1e11");
  private static final BigDecimal BEYOND_MILLIS = new BigDecimal("1e13");
  // The years 2000 to 2100, as spreadsheets count days.
  private static final BigDecimal FIRST_SPREADSHEET_DAY = BigDecimal.valueOf(36_526);
  private static final BigDecimal LAST_SPREADSHEET_DAY = BigDecimal.valueOf(73_051);
  // A year from 1970 to 2099, a month and a day, and perhaps the hour, the minute and the second.
  private static final Pattern COMPACT_DATE =
      Pattern.compile(
          "(19[7-9]|20[0-9])[0-9](0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])(([01][0-9]|2[0-3])([0-5][0-9]){0,2})?");
  private static final String COMPACT_PATTERN = "yyyyMMddHHmmss";

  private static final Pattern SPACE_BEFORE_ZONE = Pattern.compile(" (?=[+-]|UTC$|Z$)");
  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private final InputSettings options;
  private final ZoneId zone;
  private final @Nullable DateTimeFormatter custom;
  private final Numbers numbers;
  private final Dates dates = new Dates();
  private @Nullable EpochUnit seen;

  Times(InputSettings options, ZoneId zone) throws CommandException {
    this.options = options;
    this.zone = zone;
    numbers = new Numbers(options.decimalComma());
    try {
      custom =
          options.timeFormat() == null
              ? null
              : new DateTimeFormatterBuilder()
                  .appendPattern(options.timeFormat())
                  .parseDefaulting(ChronoField.ERA, 1)
                  .toFormatter(Locale.ENGLISH)
                  .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw new CommandException("--time-format: " + e.getMessage());
    }
  }

  long millis(Field field) throws BadValue {
    String text = field.text();
    BigDecimal millis = custom == null && Numbers.isNumber(text) ? count(field) : written(text);
    if (millis.signum() < 0 || millis.compareTo(BigDecimal.valueOf(END_OF_9999)) >= 0) {
      throw new BadValue("it is not between the years 1970 and 9999");
    }
    return millis.longValue();
  }

  /** Whether the column's other times must first show how this one is meant. */
  boolean isOpen(String text) {
    return custom == null && dates.isOpen(text);
  }

  void learnFrom(String text) {
    dates.learnFrom(text);
  }

  private BigDecimal count(Field field) throws BadValue {
    String text = field.text();
    if (!field.isLiteral() && (text.indexOf('E') >= 0 || text.indexOf('e') >= 0)) {
      throw new BadValue(
          "it has an exponent, so a spreadsheet may have rounded it; write all digits");
    }
    BigDecimal count = numbers.read(field, false);
    EpochUnit unit = options.timeUnit();
    if (unit == null) {
      if (seen == null && COMPACT_DATE.matcher(text).matches()) {
        throw new BadValue(
            "it may be a date or a count since 1970; give --time-format "
                + COMPACT_PATTERN.substring(0, text.length())
                + " or --time-unit");
      }
      unit = unitOf(count);
      // Each JSON message stands for itself, but a column of a table has one unit.
      if ((unit == EpochUnit.MS && count.compareTo(BEYOND_MILLIS) >= 0)
          || (!field.isLiteral() && seen != null && seen != unit)) {
        throw new BadValue("its size does not show its unit; give --time-unit");
      }
      if (seen == null
          && count.compareTo(FIRST_SPREADSHEET_DAY) >= 0
          && count.compareTo(LAST_SPREADSHEET_DAY) <= 0) {
        throw new BadValue(
            "it may be a spreadsheet's number for a day; save it as a date and time, or give --time-unit");
      }
      seen = unit;
    }
    return count.movePointRight(unit.placesToMillis);
  }

  private static EpochUnit unitOf(BigDecimal count) {
    for (EpochUnit unit : List.of(EpochUnit.S, EpochUnit.MS, EpochUnit.US)) {
      if (count
              .scaleByPowerOfTen(unit.placesToMillis - EpochUnit.S.placesToMillis)
              .compareTo(LEAST_MILLIS)
          < 0) {
        return unit;
      }
    }
    return EpochUnit.NS;
  }

  private BigDecimal written(String text) throws BadValue {
    try {
      TemporalAccessor time =
          custom != null
              ? custom.parse(text)
              : Dates.hasYearLast(text) ? dates.read(text) : ISO.parse(asIso(text));
      Instant instant =
          time.isSupported(ChronoField.INSTANT_SECONDS) ? Instant.from(time) : inZone(time);
      return BigDecimal.valueOf(instant.toEpochMilli());
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValue(
          custom == null
              ? "it is neither a number nor a time such as 2013-01-31 23:59:00; give --time-format"
              : "it is not a date and time in the form of --time-format");
    }
  }

  private Instant inZone(TemporalAccessor written) throws BadValue {
    if (Stream.of(ChronoField.values())
        .filter(ChronoField::isTimeBased)
        .noneMatch(written::isSupported)) {
      return LocalDate.from(written).atStartOfDay(zone).toInstant();
    }
    LocalDateTime time = LocalDateTime.from(written);
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
    if (offsets.size() != 1) {
      throw new BadValue("the clocks changed at that time in " + zone + "; add its offset");
    }
    return time.toInstant(offsets.get(0));
  }

  private static String asIso(String text) {
    return SPACE_BEFORE_ZONE
        .matcher(text)
        .replaceFirst("")
        .replace("UTC", "Z")
        .replace(' ', 'T')
        .replace('/', '-')
        .replace(',', '.');
  }
}
