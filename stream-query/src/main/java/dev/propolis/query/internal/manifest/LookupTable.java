package dev.propolis.query.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.crypto.Hpke;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Program.Field;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What {@code CREATE TABLE} says. Its rows are no part of the manifest, but come with each
 * membership.
 *
 * @param keys how many of the first fields are its primary key
 */
public record LookupTable(String name, int keys, List<Field> fields) {
  public static final int MAX_BYTES = 192 << 10;

  private static final String HPKE_INFO = "propolis lookup table v1";

  public int width() {
    return fields.stream().mapToInt(Field::words).sum();
  }

  public int keyWords() {
    return fields.stream().limit(keys).mapToInt(Field::words).sum();
  }

  /**
   * Returns the rows as the TA's words, sorted by key. An error names a row and never quotes it.
   *
   * @param columns each column's values as text, by its name. An empty text is NULL
   */
  public Bytes encode(Map<String, List<String>> columns) throws FormatException {
    List<String> names = fields.stream().map(field -> field.column().name()).toList();
    if (!columns.keySet().equals(Set.copyOf(names))
        || columns.values().stream().map(List::size).distinct().count() != 1) {
      throw new FormatException(
          "the table needs a value in each row for "
              + String.join(", ", names)
              + ", and no others");
    }
    int count = requireNonNull(columns.get(names.get(0))).size();
    int most = MAX_BYTES / Long.BYTES / width();
    if (count > most) {
      throw new FormatException(
          "the table has " + count + " rows, and with these columns at most " + most + " fit");
    }
    int keyWords = keyWords();
    Set<long[]> rows = new TreeSet<>((a, b) -> Arrays.compare(a, 0, keyWords, b, 0, keyWords));
    for (int place = 0; place < count; place++) {
      LongBuffer row = LongBuffer.allocate(width());
      for (Field field : fields) {
        try {
          put(field, requireNonNull(columns.get(field.column().name())).get(place), row);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
          throw new FormatException(
              "in row "
                  + (place + 1)
                  + ", "
                  + field.column().name()
                  + " is no "
                  + field.column().type()
                  + (field.nullable() ? "" : " NOT NULL"));
        }
      }
      if (!rows.add(row.array())) {
        throw new FormatException("row " + (place + 1) + " has the key of an earlier row");
      }
    }
    ByteBuffer words = ByteBuffer.allocate(count * width() * Long.BYTES);
    rows.forEach(words.asLongBuffer()::put);
    return Bytes.copyOf(words.array());
  }

  /** The host and the consumers get the membership too, and must not read patients' thresholds. */
  public static Bytes seal(Bytes rows, VerifyingKey taKey) throws FormatException {
    return Bytes.copyOf(
        Hpke.seal(
                taKey.agreementKey(),
                HPKE_INFO,
                new WireWriter(),
                rows.toByteArray(),
                "the stream TA's key")
            .toByteArray());
  }

  void write(WireWriter writer) {
    Fields.write(writer.text8(name).u8(keys), fields, /* withDigits= */ true);
  }

  static LookupTable read(WireReader reader) throws FormatException {
    return new LookupTable(reader.text8(), reader.u8(), Fields.read(reader));
  }

  private static void put(Field field, String text, LongBuffer row) {
    ColumnType type = field.column().type();
    require(field.nullable() || !text.isEmpty());
    if (field.nullable()) {
      row.put(text.isEmpty() ? 1 : 0);
    }
    if (type.kind() != ColumnType.Kind.VARCHAR) {
      row.put(text.isEmpty() ? 0 : number(type, text));
      return;
    }
    require(text.getBytes(UTF_8).length <= type.size() && text.indexOf(0) < 0);
    long[] words = Cells.ofText(text);
    for (int word = 0; word < Cells.words(type); word++) {
      row.put(word < words.length ? words[word] : Cells.PADDING);
    }
  }

  private static long number(ColumnType type, String text) {
    return switch (type.kind()) {
      case INT -> Integer.parseInt(text);
      case TIMESTAMP -> Instant.parse(text).toEpochMilli();
      case BOOLEAN -> {
        require(text.equals("true") || text.equals("false"));
        yield text.equals("true") ? 1 : 0;
      }
      case DOUBLE -> {
        double value = Double.parseDouble(text);
        require(Double.isFinite(value));
        yield Cells.ofDouble(value);
      }
      case DECIMAL -> {
        BigDecimal value = new BigDecimal(text);
        // Rounding a number with a huge exponent would take for ever.
        require(Math.abs((long) value.scale()) <= text.length() + ColumnType.MAX_DIGITS);
        BigDecimal rounded = value.setScale(type.scale(), RoundingMode.HALF_UP);
        require(rounded.precision() <= type.size());
        yield rounded.unscaledValue().longValueExact();
      }
      default -> Long.parseLong(text);
    };
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException();
    }
  }
}
