package dev.propolis.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.WindowResult;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** A stream, and queries over it. The integration tests use it too. */
public final class Readings {
  public static final List<Column> COLUMNS =
      List.of(
          new Column("ts", ColumnType.TIMESTAMP),
          new Column("key", ColumnType.INT),
          new Column("value", ColumnType.INT));
  public static final String COUNT =
      "SELECT COUNT(*) AS n, SUM(value) AS total FROM readings GROUP BY TUMBLINGWINDOW(ss, 1);";

  /** It must hold every event of a window. */
  public static final String MEDIAN =
      "SELECT key, MEDIAN(value) AS middle FROM readings GROUP BY key, TUMBLINGWINDOW(ss, 1) ORDER BY key;";

  private Readings() {}

  public static String sql(String filter, String select) {
    return "CREATE STREAM readings (ts TIMESTAMP, key INT NOT NULL, value INT NOT NULL) WITH (topic = '%s', time = 'ts');\n%s"
        .formatted(filter, select);
  }

  public static BatchWriter writer() {
    return new BatchWriter(COLUMNS, "ts", Duration.ZERO, BatchWriter.Past.NONE);
  }

  /** Returns a batch with events of the value 1 at one time, and then a watermark. */
  public static byte[] batch(BatchWriter writer, long time, int events, long watermark)
      throws FormatException {
    for (int i = 0; i < events; i++) {
      writer.add(time, 0, 1);
    }
    writer.advanceTo(watermark);
    return writer.take();
  }

  public static List<List<Object>> rowsOf(WindowResult result) {
    return result.rows().stream().map(WindowResult.Row::values).toList();
  }

  public static boolean covers(WindowResult result, long time) {
    return result.start().toEpochMilli() <= time && time < result.end().toEpochMilli();
  }

  /** Checks a result of {@link #COUNT} over {@link #batch}es. */
  public static void assertCounted(WindowResult result, long events, Collection<String> leftOut) {
    assertThat(result.status()).isEqualTo(WindowResult.Status.COMPLETE);
    assertThat(result.leftOut()).containsExactlyInAnyOrderElementsOf(leftOut);
    assertThat(rowsOf(result)).containsExactly(List.of(events, events));
  }
}
