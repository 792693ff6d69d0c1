package dev.propolis.as.internal.store;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.BatchPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;

/** Rows for one table, which go to the database together. Belongs inside {@link Ledger#commit}. */
public final class Rows {
  private final JdbcTemplate jdbc;
  private final String insert;
  private final List<@Nullable Object[]> rows = new ArrayList<>();

  /** {@code columns} has commas between the names. */
  public Rows(JdbcTemplate jdbc, String table, String columns) {
    this.jdbc = jdbc;
    insert =
        "INSERT INTO "
            + table
            + " ("
            + columns
            + ") VALUES ("
            + columns.replaceAll("\\w+", "?")
            + ")";
  }

  public void add(@Nullable Object... values) {
    rows.add(values);
  }

  public void insert() {
    if (rows.isEmpty()) {
      return;
    }
    jdbc.batchUpdate(
        insert,
        new BatchPreparedStatementSetter() {
          // Spring's own setter would ask the database for the type of each null.
          @Override
          public void setValues(PreparedStatement statement, int index) throws SQLException {
            @Nullable Object[] values = rows.get(index);
            for (int i = 0; i < values.length; i++) {
              statement.setObject(i + 1, values[i]);
            }
          }

          @Override
          public int getBatchSize() {
            return rows.size();
          }
        });
  }
}
