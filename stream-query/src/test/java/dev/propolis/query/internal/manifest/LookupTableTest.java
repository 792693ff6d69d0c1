package dev.propolis.query.internal.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.Query;
import dev.propolis.query.internal.manifest.Program.Field;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupTableTest {
  private static final LookupTable TABLE =
      new LookupTable(
          "limits",
          1,
          List.of(
              Field.member(new Column("bed", ColumnType.varchar(4)), false, List.of()),
              Field.member(new Column("most", ColumnType.decimal(3, 1)), true, List.of())));

  @Test
  void rowsAreSortedByKeyAndRoundedToTheirScale() throws Exception {
    Bytes words = TABLE.encode(Map.of("bed", List.of("b", "a"), "most", List.of("", "38.45")));

    long[] rows = new long[6];
    ByteBuffer.wrap(words.toByteArray()).asLongBuffer().get(rows);
    assertThat(rows).containsExactly(Cells.ofText("a")[0], 0, 385, Cells.ofText("b")[0], 1, 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a     | 1            | row 2 has the key of an earlier row
      ''    | 1            | in row 2, bed is no VARCHAR(4) NOT NULL
      77777 | 1            | in row 2, bed is no VARCHAR(4) NOT NULL
      b     | 777          | in row 2, most is no DECIMAL(3,1)
      b     | 7e-999999999 | in row 2, most is no DECIMAL(3,1)
      """)
  void aBadRowIsNamedAndNotQuoted(String bed, String most, String cause) {
    assertThatThrownBy(
            () -> TABLE.encode(Map.of("bed", List.of("a", bed), "most", List.of("1", most))))
        .hasMessage(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      (bed VARCHAR, most INT)             | FROM s JOIN t ON bed = SOURCE()                    | needs a PRIMARY KEY
      (bed VARCHAR, PRIMARY KEY (ward))   | FROM s JOIN t ON bed = SOURCE()                    | needs a PRIMARY KEY
      (bed VARCHAR PRIMARY KEY, most INT) | FROM s JOIN t ON hr > most                         | ON must say what bed equals
      (bed VARCHAR PRIMARY KEY, most INT) | FROM s LEFT JOIN t ON bed = SOURCE() AND hr > most | beside its key is not supported
      (bed VARCHAR PRIMARY KEY, most INT) | FROM t JOIN s ON bed = SOURCE()                    | a table stands after JOIN
      """)
  void aTableIsJoinedOnlyByItsKey(String columns, String from, String cause) {
    String sql =
        "CREATE STREAM s (hr INT) WITH (topic = 'a/+'); CREATE TABLE t "
            + columns
            + "; SELECT hr "
            + from;

    assertThatThrownBy(() -> Query.parse(sql)).hasMessageContaining(cause);
  }
}
