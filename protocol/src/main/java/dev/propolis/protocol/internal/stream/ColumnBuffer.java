package dev.propolis.protocol.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LongSummaryStatistics;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One column's values for the next batch. Errors name the column and never quote a value. */
final class ColumnBuffer {
  private static final long MAX_OFFSET = 0xFFFFFFFFL;

  /**
   * The stream TA hides the values of so few events, so the batch's size must not depend on them.
   */
  private static final int MAX_VEILED_EVENTS = 64;

  private final Column column;
  private final byte[] name;
  private final long lowest;
  private final long highest;
  private final BitSet nulls = new BitSet();
  private long[] numbers = new long[0];
  private byte[][] texts = new byte[0][];

  ColumnBuffer(Column column) {
    this.column = column;
    name = column.name().getBytes(UTF_8);
    highest =
        switch (column.type().kind()) {
          case INT -> Integer.MAX_VALUE;
          case BOOLEAN -> 1;
          case DECIMAL -> BigInteger.TEN.pow(column.type().size()).longValueExact() - 1;
          default -> Long.MAX_VALUE;
        };
    lowest =
        switch (column.type().kind()) {
          case DECIMAL -> -highest;
          case BOOLEAN -> 0;
          default -> -highest - 1;
        };
  }

  int headerSize() {
    return 1 + name.length + 3 + Long.BYTES;
  }

  static int bitmapSize(int rows) {
    return (rows + Byte.SIZE - 1) / Byte.SIZE;
  }

  int greatestWidth() {
    return isText()
        ? column.type().size()
        : highest <= Integer.MAX_VALUE && column.type().kind() != ColumnType.Kind.DECIMAL
            ? Integer.BYTES
            : Long.BYTES;
  }

  boolean isNull(int row) {
    return nulls.get(row);
  }

  long number(int row) {
    return numbers[row];
  }

  void set(int row, @Nullable Object value) throws FormatException {
    ColumnType.Kind kind = column.type().kind();
    if (value == null) {
      setNull(row);
    } else if (value instanceof Boolean truth && kind == ColumnType.Kind.BOOLEAN) {
      setNumber(row, truth ? 1 : 0);
    } else if (value instanceof Number number && kind == ColumnType.Kind.DOUBLE) {
      setDouble(row, number.doubleValue());
    } else if (kind == ColumnType.Kind.BOOLEAN) {
      throw refuse("a " + value.getClass().getSimpleName());
    } else if (value instanceof String text) {
      setText(row, text);
    } else if (value instanceof Instant time && kind == ColumnType.Kind.TIMESTAMP) {
      setNumber(row, exactly(time::toEpochMilli));
    } else if (value instanceof BigDecimal number) {
      setNumber(row, unscaled(number));
    } else if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      long whole = ((Number) value).longValue();
      setNumber(row, column.type().scale() == 0 ? whole : unscaled(BigDecimal.valueOf(whole)));
    } else {
      throw refuse("a " + value.getClass().getSimpleName());
    }
  }

  private void setNull(int row) throws FormatException {
    if (isText()) {
      setText(row, "");
    } else {
      setNumber(row, 0);
    }
    nulls.set(row);
  }

  private void setDouble(int row, double value) throws FormatException {
    if (!Double.isFinite(value)) {
      throw refuse("NaN or an infinity");
    }
    setNumber(row, ColumnCodes.wordOf(value));
  }

  void setNumber(int row, long unscaled) throws FormatException {
    if (isText()) {
      throw refuse("a number");
    }
    if (unscaled < lowest || unscaled > highest) {
      throw refuse("a number of that size");
    }
    if (row == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * row + 1);
    }
    numbers[row] = unscaled;
    nulls.clear(row);
  }

  void setText(int row, String text) throws FormatException {
    if (!isText()) {
      throw refuse("a text");
    }
    // The first would pass for padding, and the second would be written as a question mark.
    if (text.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
      throw refuse("U+0000 or an unpaired surrogate");
    }
    byte[] utf8 = text.getBytes(UTF_8);
    if (utf8.length > column.type().size()) {
      throw refuse("a text of " + utf8.length + " bytes");
    }
    if (row == texts.length) {
      texts = Arrays.copyOf(texts, 2 * row + 1);
    }
    texts[row] = utf8;
    nulls.clear(row);
  }

  /** Writes the first {@code rows} values, one or more, in a width that holds them all. */
  void write(ByteBuffer batch, int rows, boolean mayBeNull) {
    boolean marksNulls =
        mayBeNull && (rows <= MAX_VEILED_EVENTS || nulls.previousSetBit(rows - 1) >= 0);
    batch
        .put((byte) name.length)
        .put(name)
        .put(
            (byte) (ColumnCodes.of(column.type().kind()) | (marksNulls ? ColumnCodes.NULLABLE : 0)))
        .put((byte) column.type().scale());
    if (isText()) {
      writeTexts(batch, rows);
    } else {
      writeNumbers(batch, rows);
    }
    if (marksNulls) {
      batch.put(Arrays.copyOf(nulls.get(0, rows).toByteArray(), bitmapSize(rows)));
    }
  }

  private void writeTexts(ByteBuffer batch, int rows) {
    int width =
        rows <= MAX_VEILED_EVENTS
            ? column.type().size()
            : Math.max(
                1, Arrays.stream(texts, 0, rows).mapToInt(text -> text.length).max().orElse(0));
    batch.put((byte) width).putLong(0);
    for (int row = 0; row < rows; row++) {
      batch.put(texts[row]).position(batch.position() + width - texts[row].length);
    }
  }

  private void writeNumbers(ByteBuffer batch, int rows) {
    LongSummaryStatistics range = Arrays.stream(numbers, 0, rows).summaryStatistics();
    long spread =
        rows > 1 && rows <= MAX_VEILED_EVENTS ? highest - lowest : range.getMax() - range.getMin();
    boolean narrow = Long.compareUnsigned(spread, MAX_OFFSET) <= 0;
    long base = narrow ? range.getMin() : 0;
    batch
        .put((byte) (narrow ? Integer.BYTES : Long.BYTES))
        .putLong(base)
        .order(ByteOrder.LITTLE_ENDIAN);
    for (int row = 0; row < rows; row++) {
      if (narrow) {
        batch.putInt((int) (numbers[row] - base));
      } else {
        batch.putLong(numbers[row]);
      }
    }
    batch.order(ByteOrder.BIG_ENDIAN);
  }

  private long unscaled(BigDecimal number) throws FormatException {
    if (number.stripTrailingZeros().scale() > column.type().scale()) {
      throw refuse("a number with that many decimal places");
    }
    return exactly(() -> number.scaleByPowerOfTen(column.type().scale()).longValueExact());
  }

  private long exactly(LongSupplier conversion) throws FormatException {
    try {
      return conversion.getAsLong();
    } catch (ArithmeticException e) {
      throw refuse("a number of that size");
    }
  }

  private boolean isText() {
    return column.type().kind() == ColumnType.Kind.VARCHAR;
  }

  private FormatException refuse(String what) {
    return new FormatException(
        "the column "
            + Printable.of(column.name())
            + " is "
            + column.type()
            + ", and cannot hold "
            + what);
  }
}
