package dev.propolis.as.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Holds connections and refusals, apart from the {@link Ledger}. Brokers and strangers cause these
 * writes, so they must not hold up a token, fill the disk that a revocation needs, or count as
 * commits whose loss stops the server.
 */
@Component
public final class ActivityDatabase implements AutoCloseable {
  static final String MIGRATIONS = "db/activity";

  private final @Nullable HikariDataSource memory;
  private final JdbcTemplate template;
  private final JdbcClient jdbc;
  private final TransactionTemplate transaction;

  ActivityDatabase(Database database, DataSource shared) throws IOException {
    memory = database.isShared() ? null : inMemory();
    DataSource source = memory == null ? shared : memory;
    template = new JdbcTemplate(source);
    jdbc = JdbcClient.create(template);
    transaction = new TransactionTemplate(new JdbcTransactionManager(source));
  }

  public JdbcClient jdbc() {
    return jdbc;
  }

  public void batch(String sql, List<Object[]> rows) {
    template.batchUpdate(sql, rows);
  }

  /**
   * Runs {@code writing} in a transaction, alone among the writes for this reporter at all
   * replicas.
   */
  public <T> T writeFor(String reporter, Supplier<T> writing) {
    jdbc.sql("INSERT INTO reporter (name) VALUES (?) ON CONFLICT DO NOTHING")
        .param(reporter)
        .update();
    return requireNonNull(
        transaction.execute(
            status -> {
              jdbc.sql("SELECT name FROM reporter WHERE name = ? FOR UPDATE")
                  .param(reporter)
                  .query(String.class)
                  .single();
              return writing.get();
            }));
  }

  @Override
  public void close() {
    if (memory != null) {
      template.execute("SET DB_CLOSE_DELAY 0");
      memory.close();
    }
  }

  private static HikariDataSource inMemory() throws IOException {
    HikariDataSource pool = new HikariDataSource();
    pool.setDriverClassName(org.h2.Driver.class.getName());
    // The mode is for ON CONFLICT.
    pool.setJdbcUrl(
        "jdbc:h2:mem:"
            + UUID.randomUUID()
            + ";MODE=PostgreSQL;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0;LOCK_TIMEOUT=30000");
    pool.setMinimumIdle(1);
    String script =
        new ClassPathResource(MIGRATIONS + "/V13__connections_and_refusals.sql")
            .getContentAsString(UTF_8);
    new JdbcTemplate(pool).execute(script.replace("UNLOGGED ", ""));
    return pool;
  }
}
