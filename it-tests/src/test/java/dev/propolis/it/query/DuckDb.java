package dev.propolis.it.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * DuckDB's answer to a query. It runs the query's own text once for each window, on views that hold
 * that window's events from the tables {@code all_STREAM}.
 */
final class DuckDb implements AutoCloseable {
  /** DuckDB has no EWMA. This one rounds as ours does, for sums that are not negative. */
  private static final String LOAD_PREDICTION =
      """
      SELECT w, house, load,
        list_reduce(list((load * 1000000)::BIGINT) OVER (PARTITION BY house ORDER BY w),
                    lambda average, x: (x + 3 * average + 2) // 4) * 0.000001
      FROM (SELECT date_trunc('second', ts) AS w, house, SUM(value) AS load
            FROM all_plugs WHERE property = 1 AND watermark < epoch_ms(w) + 1000 GROUP BY ALL)
      ORDER BY w, house
      """;

  private static final int DOUBLE_DIGITS = 11;
  private static final String WINDOW = "\\w+WINDOW\\([^)]*\\)";

  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckDb() throws SQLException {
    execute("SET threads = 1; SET autoinstall_known_extensions = false");
    setWindow(0, List.of());
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** {@code rows} is a query that gives the stream's columns in their order. */
  void load(StreamDeclaration stream, String rows) throws SQLException {
    loadSent(stream, "SELECT *, '', 0 FROM (" + rows + ")");
  }

  /** {@code rows} also gives each event's source, and that source's watermark before it. */
  void loadSent(StreamDeclaration stream, String rows) throws SQLException {
    String columns =
        stream.columns().stream()
            .map(column -> column.name() + " " + column.type())
            .collect(Collectors.joining(", "));
    execute(
        "CREATE OR REPLACE TABLE all_%1$s (%2$s, origin VARCHAR, watermark BIGINT); INSERT INTO all_%1$s %3$s"
            .formatted(stream.name(), columns, rows));
  }

  /** Returns the rows of each window from the first with events to the last, behind its start. */
  List<List<Object>> answer(Query query) throws SQLException {
    if (query.sql().contains("EWMA")) {
      return rows(LOAD_PREDICTION);
    }
    long size = query.windowSize().toMillis();
    long hop = query.windowHop().toMillis();
    SortedSet<Long> starts = new TreeSet<>();
    for (StreamDeclaration stream : query.streams()) {
      rows("SELECT DISTINCT (%1$s // %2$d - back) * %2$d AS s FROM all_%3$s, range(64) r(back) WHERE greatest(%1$s, watermark) < s + %4$d"
              .formatted(timeOf(stream), hop, stream.name(), size))
          .forEach(row -> starts.add((Long) row.get(0)));
    }
    String select = prepare(query);
    List<List<Object>> ofEmpty = window(select, starts.last() + size, List.of());
    List<List<Object>> all = new ArrayList<>();
    for (long start = starts.first(); start <= starts.last(); start += hop) {
      for (List<Object> row : starts.contains(start) ? window(select, start, List.of()) : ofEmpty) {
        all.add(new ArrayList<>(row));
        all.get(all.size() - 1).set(0, Instant.ofEpochMilli(start));
      }
    }
    return all;
  }

  /** Makes the views, and returns the query's text as DuckDB takes it. */
  String prepare(Query query) throws SQLException {
    for (StreamDeclaration stream : query.streams()) {
      execute(
          """
      CREATE OR REPLACE VIEW %1$s AS SELECT * EXCLUDE (watermark%4$s) FROM all_%1$s
      WHERE %2$s >= getvariable('start') AND greatest(%2$s, watermark) < getvariable('start') + %3$d
        AND NOT list_contains(getvariable('without'), origin)
      """
              .formatted(
                  stream.name(),
                  timeOf(stream),
                  query.windowSize().toMillis(),
                  query.sql().matches("(?s).*(SOURCE|TOPIC|LAG)\\(.*") ? "" : ", origin"));
    }
    return translate(query);
  }

  /** The column {@code seq}, where a stream has it, is the order of a source's events. */
  static String translate(Query query) {
    return query
        .sql()
        .replaceAll("--.*", "")
        .replaceAll("(?s)CREATE (STREAM|TABLE).*?;", "")
        .replaceAll("(FIRST|LAST)\\((\\w+)\\)", "$1($2 ORDER BY ts, seq, $2)")
        .replaceAll("(LAG\\([^()]*\\))(?! OVER)", "$1 OVER (PARTITION BY origin ORDER BY ts, seq)")
        .replace("TOPIC()", "('n/' || origin)")
        .replaceAll("TOPIC\\((\\d)\\)", "['n', origin][$1]")
        .replace("SOURCE()", "origin")
        .replaceAll(", " + WINDOW, "")
        .replaceAll("GROUP BY " + WINDOW, "");
  }

  /** Returns one window's rows behind its start, without the events of some sources. */
  List<List<Object>> window(String select, long start, List<String> leftOut) throws SQLException {
    setWindow(start, leftOut);
    List<List<Object>> rows = rows(select);
    rows.forEach(row -> row.add(0, Instant.ofEpochMilli(start)));
    return rows;
  }

  private void setWindow(long start, List<String> leftOut) throws SQLException {
    execute(
        "SET VARIABLE start = %d::BIGINT; SET VARIABLE without = [%s]::VARCHAR[]"
            .formatted(
                start,
                leftOut.stream().map(name -> "'" + name + "'").collect(Collectors.joining(","))));
  }

  private static String timeOf(StreamDeclaration stream) {
    return "epoch_ms(" + stream.timeColumn() + ")";
  }

  List<List<Object>> rows(String sql) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= width; i++) {
          boolean time = result.getMetaData().getColumnTypeName(i).startsWith("TIMESTAMP");
          row.add(
              time && result.getObject(i) != null
                  ? result.getObject(i, LocalDateTime.class).toInstant(ZoneOffset.UTC)
                  : result.getObject(i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Requires the same lines of CSV, and in the same order if the query has one. */
  void assertAgrees(Query query, List<String> ours) throws SQLException {
    List<String> theirs = lines(query, answer(query));
    boolean ordered = query.sql().matches("(?s).*ORDER BY [^()]*");
    assertThat(theirs).isNotEmpty();
    assertIterableEquals(
        ordered ? theirs : theirs.stream().sorted().toList(),
        ordered ? ours : ours.stream().sorted().toList());
  }

  /** Where DuckDB gives a double, it is rounded to our scale; an exact number must fit that. */
  static List<String> lines(Query query, List<List<Object>> rows) {
    for (List<Object> row : rows) {
      for (int i = 1; i < row.size(); i++) {
        if (row.get(i) instanceof Number number
            && query.columns().get(i - 1).type().equals(ColumnType.DOUBLE)) {
          row.set(i, number.doubleValue());
        } else if (row.get(i) instanceof Number number) {
          RoundingMode rounding =
              number instanceof Double ? RoundingMode.HALF_UP : RoundingMode.UNNECESSARY;
          BigDecimal value = new BigDecimal(number.toString());
          value = number instanceof Double ? value.round(new MathContext(14)) : value;
          row.set(i, value.setScale(query.columns().get(i - 1).type().scale(), rounding));
        }
      }
    }
    return rows.stream().map(DuckDb::line).toList();
  }

  /** DuckDB's sums of doubles round at each step, so their last digits are left out. */
  static String line(List<Object> values) {
    return values.stream()
        .map(
            value ->
                value instanceof Double number
                    ? BigDecimal.valueOf(number)
                        .round(new MathContext(DOUBLE_DIGITS))
                        .stripTrailingZeros()
                    : value)
        .map(
            value ->
                value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value))
        .collect(Collectors.joining(","));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
