package dev.propolis.tools.internal.stream.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.tools.internal.common.CommandException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Turns the fields of one file into the values of a stream's columns. */
final class Values {
  private final List<Column> columns;
  private final Numbers numbers;
  private final List<Times> times = new ArrayList<>();

  Values(List<Column> columns, InputSettings options) throws CommandException {
    this.columns = columns;
    numbers = new Numbers(options.decimalComma());
    while (times.size() < columns.size()) {
      times.add(new Times(options));
    }
  }

  /** Returns an Integer, Long, BigDecimal, Instant or String for each column. */
  Object[] of(List<String> fields) throws BadValue {
    Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      try {
        values[i] = value(i, fields.get(i));
      } catch (BadValue e) {
        Column column = columns.get(i);
        throw new BadValue("column " + column.name() + " " + column.type() + ": " + e.getMessage());
      }
    }
    return values;
  }

  private Object value(int column, String field) throws BadValue {
    ColumnType type = columns.get(column).type();
    if (field.isEmpty() && type.kind() != ColumnType.Kind.VARCHAR) {
      throw new BadValue("it is empty, and a stream has no NULL");
    }
    return switch (type.kind()) {
      case INT -> integer(numbers.unscaled(field, 0));
      case BIGINT -> Long.valueOf(numbers.unscaled(field, 0));
      case DECIMAL -> decimal(numbers.unscaled(field, type.scale()), type);
      case TIMESTAMP -> Instant.ofEpochMilli(times.get(column).millis(field));
      case VARCHAR -> text(field, type);
      case DOUBLE, BOOLEAN -> throw new BadValue("a file has no " + type);
    };
  }

  private static Integer integer(long value) throws BadValue {
    if (value != (int) value) {
      throw new BadValue("it is out of range; declare the column as BIGINT");
    }
    return (int) value;
  }

  private static BigDecimal decimal(long unscaled, ColumnType type) throws BadValue {
    BigDecimal value = BigDecimal.valueOf(unscaled, type.scale());
    if (value.precision() > type.size()) {
      throw new BadValue("it has too many digits before its point");
    }
    return value;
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
