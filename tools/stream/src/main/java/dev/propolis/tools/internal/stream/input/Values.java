package dev.propolis.tools.internal.stream.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.tools.internal.common.CommandException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the fields of one file into values, as the stream TA does with the members of a message.
 */
final class Values {
  /** False and true in turn. Devices' switches say "ON". */
  private static final List<String> TRUTHS =
      List.of("false", "true", "0", "1", "no", "yes", "off", "on");

  private final Shape shape;
  private final Set<String> nulls;
  private final Numbers numbers;
  private final List<Times> times = new ArrayList<>();
  private final BitSet given = new BitSet();
  private final BitSet rounded = new BitSet();

  Values(Shape shape, InputSettings options, ZoneId zone) throws CommandException {
    this.shape = shape;
    nulls = options.nulls();
    numbers = new Numbers(options.decimalComma());
    while (times.size() < shape.columns().size()) {
      times.add(new Times(options, zone));
    }
  }

  /**
   * Returns null, or an Integer, Long, BigDecimal, Double, Boolean, Instant or String for each
   * column.
   */
  @Nullable Object[] of(Row row) throws BadValue {
    if (row.fault() != null) {
      throw row.fault();
    }
    @Nullable Object[] values = new Object[shape.columns().size()];
    for (int i = 0; i < values.length; i++) {
      Column column = shape.columns().get(i);
      Field field = row.fields().get(i);
      try {
        if (field != null && !nulls.contains(field.text())) {
          values[i] = value(i, field);
          given.set(i);
        } else if (shape.notNull().contains(column.name())) {
          throw new BadValue("it is empty or missing, and cannot be NULL");
        }
      } catch (BadValue e) {
        throw new BadValue("column " + column.name() + " " + column.type() + ": " + e.getMessage());
      }
    }
    return values;
  }

  /**
   * Whether a value in the row cannot be read until the file has shown how it writes numbers or
   * dates.
   */
  boolean isOpen(Row row) {
    for (int i = 0; i < row.fields().size(); i++) {
      Field field = row.fields().get(i);
      if (field != null && !field.isLiteral() && isOpen(i, field.text())) {
        return true;
      }
    }
    return false;
  }

  void learnFrom(Row row) {
    for (int i = 0; i < row.fields().size(); i++) {
      Field field = row.fields().get(i);
      if (field != null && !field.isLiteral()) {
        learnFrom(i, field.text());
      }
    }
  }

  /** Returns what a user may not expect of the values so far. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    for (int i = 0; i < shape.columns().size(); i++) {
      Column column = shape.columns().get(i);
      if (!given.get(i)) {
        remarks.add("the column " + column.name() + " is NULL in every row");
      } else if (rounded.get(i)) {
        remarks.add(
            "values of the column " + column.name() + " are rounded to fit " + column.type());
      }
    }
    return remarks;
  }

  static Optional<Boolean> truthOf(String text) {
    int place = TRUTHS.indexOf(text.toLowerCase(Locale.ROOT));
    return place < 0 ? Optional.empty() : Optional.of(place % 2 == 1);
  }

  private boolean isOpen(int column, String text) {
    ColumnType type = shape.columns().get(column).type();
    return switch (type.kind()) {
      case INT, BIGINT, DECIMAL -> numbers.isOpen(text, type.scale() == 0);
      case DOUBLE -> numbers.isOpen(text, false);
      case TIMESTAMP -> times.get(column).isOpen(text);
      case BOOLEAN, VARCHAR -> false;
    };
  }

  private void learnFrom(int column, String text) {
    switch (shape.columns().get(column).type().kind()) {
      case INT, BIGINT, DECIMAL, DOUBLE -> numbers.learnFrom(text);
      case TIMESTAMP -> times.get(column).learnFrom(text);
      case BOOLEAN, VARCHAR -> {}
    }
  }

  private Object value(int column, Field field) throws BadValue {
    ColumnType type = shape.columns().get(column).type();
    return switch (type.kind()) {
      case INT -> Integer.valueOf(whole(exact(column, field), Integer.SIZE).intValue());
      case BIGINT -> Long.valueOf(whole(exact(column, field), Long.SIZE).longValue());
      case DECIMAL -> decimal(exact(column, field), type);
      case DOUBLE -> finite(numbers.read(asNumber(field), false).doubleValue());
      case BOOLEAN -> truth(field);
      case TIMESTAMP -> Instant.ofEpochMilli(times.get(column).millis(field));
      case VARCHAR -> text(field.text(), type);
    };
  }

  private static Field asNumber(Field field) {
    return field.isLiteral() && (field.text().equals("true") || field.text().equals("false"))
        ? new Field(field.text().equals("true") ? "1" : "0", true)
        : field;
  }

  private BigDecimal exact(int column, Field field) throws BadValue {
    int scale = shape.columns().get(column).type().scale();
    BigDecimal number = numbers.read(asNumber(field), scale == 0);
    BigDecimal fitted = number.setScale(scale, RoundingMode.HALF_UP);
    if (fitted.compareTo(number) != 0) {
      rounded.set(column);
    }
    return fitted;
  }

  private static BigInteger whole(BigDecimal number, int bits) throws BadValue {
    BigInteger value = number.toBigInteger();
    if (value.bitLength() >= bits) {
      throw new BadValue(
          "it is out of range"
              + (value.bitLength() < Long.SIZE ? "; declare the column as BIGINT" : ""));
    }
    return value;
  }

  private static BigDecimal decimal(BigDecimal value, ColumnType type) throws BadValue {
    if (value.precision() > type.size()) {
      throw new BadValue("it has too many digits before its point");
    }
    return value;
  }

  private static Double finite(double value) throws BadValue {
    if (Double.isInfinite(value)) {
      throw new BadValue("it is out of range");
    }
    return value;
  }

  private Boolean truth(Field field) throws BadValue {
    if (field.isLiteral() && Numbers.isNumber(field.text())) {
      return finite(numbers.read(field, false).doubleValue()) != 0;
    }
    return truthOf(field.text())
        .orElseThrow(() -> new BadValue("it is none of " + String.join(", ", TRUTHS)));
  }

  private static String text(String field, ColumnType type) throws BadValue {
    if (field.indexOf('\uFFFD') >= 0
        || field.indexOf(0) >= 0
        || !UTF_8.newEncoder().canEncode(field)) {
      throw new BadValue("it is not text in UTF-8; save the file in that encoding");
    }
    if (field.getBytes(UTF_8).length > type.size()) {
      throw new BadValue("it is longer than " + type.size() + " bytes");
    }
    return field;
  }
}
