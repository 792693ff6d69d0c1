package dev.propolis.bench.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** DuckDB on one thread, with a window already in its own columns. It has no event time. */
final class DuckDbRun implements AutoCloseable {
  private final Workload workload;
  private final DuckDBConnection connection =
      (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");

  DuckDbRun(Workload workload) throws SQLException {
    this.workload = workload;
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET threads = 1; SET autoinstall_known_extensions = false");
      for (int stream = 0; stream < workload.events.length; stream++) {
        String table = workload.pipeline.streams().get(stream);
        statement.execute(
            "CREATE TABLE %s (%s INT)"
                .formatted(table, String.join(" INT, ", workload.pipeline.columns())));
        load(table, workload.events[stream]);
      }
    }
  }

  private void load(String table, int[][] columns) throws SQLException {
    try (DuckDBAppender appender =
        connection.createAppender(DuckDBConnection.DEFAULT_SCHEMA, table)) {
      for (int event = 0; event < workload.perWindow; event++) {
        appender.beginRow();
        for (int[] column : columns) {
          appender.append(column[event]);
        }
        appender.endRow();
      }
    }
  }

  /** The clock stops when DuckDB holds the whole result, before JDBC converts any of it. */
  double measure() throws SQLException {
    long nanos = 0;
    try (PreparedStatement statement = connection.prepareStatement(workload.pipeline.duckDbSql)) {
      for (int window = 0; window < workload.windows; window++) {
        long start = System.nanoTime();
        try (ResultSet result = statement.executeQuery()) {
          nanos += System.nanoTime() - start;
          assertThat(digestOf(result)).isEqualTo(workload.expected);
        }
      }
    }
    return workload.millionsPerSecond(workload.windows, nanos);
  }

  private static long digestOf(ResultSet result) throws SQLException {
    long[] row = new long[result.getMetaData().getColumnCount()];
    long digest = 0;
    while (result.next()) {
      for (int i = 0; i < row.length; i++) {
        row[i] = result.getLong(i + 1);
      }
      digest += Pipeline.digest(row);
    }
    return digest;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
