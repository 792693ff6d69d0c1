package dev.propolis.query.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.stream.ColumnCodes;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/** How the values of columns lie in the TA's 64-bit words. */
public final class Cells {
  /** Eight zero bytes of a text. The flipped sign makes words compare as their bytes do. */
  public static final long PADDING = Long.MIN_VALUE;

  private Cells() {}

  public static int words(ColumnType type) {
    return type.kind() == ColumnType.Kind.VARCHAR ? (type.size() + Long.BYTES - 1) / Long.BYTES : 1;
  }

  public static int words(List<Column> columns) {
    return columns.stream().mapToInt(column -> words(column.type())).sum();
  }

  public static long[] ofText(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    long[] words = new long[(utf8.length + Long.BYTES - 1) / Long.BYTES];
    ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(utf8, words.length * Long.BYTES));
    Arrays.setAll(words, i -> padded.getLong(i * Long.BYTES) ^ PADDING);
    return words;
  }

  public static long ofDouble(double value) {
    return ColumnCodes.wordOf(value);
  }

  /** Reads a Long, BigDecimal, Double, Boolean, Instant or String. */
  public static Object read(ColumnType type, ByteBuffer row) {
    return switch (type.kind()) {
      case INT, BIGINT -> Long.valueOf(row.getLong());
      case DECIMAL -> BigDecimal.valueOf(row.getLong(), type.scale());
      case TIMESTAMP -> Instant.ofEpochMilli(row.getLong());
      case DOUBLE -> Double.valueOf(ColumnCodes.doubleOf(row.getLong()));
      case BOOLEAN -> Boolean.valueOf(row.getLong() != 0);
      case VARCHAR -> text(words(type), row);
    };
  }

  private static String text(int words, ByteBuffer row) {
    ByteBuffer utf8 = ByteBuffer.allocate(words * Long.BYTES);
    while (utf8.hasRemaining()) {
      utf8.putLong(row.getLong() ^ PADDING);
    }
    int length = utf8.capacity();
    while (length > 0 && utf8.get(length - 1) == 0) {
      length--;
    }
    byte[] text = new byte[length];
    utf8.get(0, text);
    return new String(text, UTF_8);
  }
}
