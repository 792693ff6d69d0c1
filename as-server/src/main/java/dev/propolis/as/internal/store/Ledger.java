package dev.propolis.as.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Puts all changes in one order, and on the disk.
 *
 * <p>Issuing a token is a change too. It thus comes wholly before a revocation, which then sees its
 * expiry, or wholly after, and is refused. The lock is a row, so it also holds between processes.
 */
@Component
public final class Ledger {
  private final JdbcClient jdbc;
  private final TransactionTemplate transaction;

  Ledger(DataSource dataSource, JdbcClient jdbc) {
    this.jdbc = jdbc;
    transaction = new TransactionTemplate(new JdbcTransactionManager(dataSource));
  }

  /** Runs {@code change} alone, and returns once it is durable. An exception undoes it. */
  public <T> T commit(Supplier<T> change) {
    T result =
        transaction.execute(
            status -> {
              jdbc.sql("SELECT id FROM ledger_lock FOR UPDATE").query(Integer.class).single();
              return change.get();
            });
    // H2's commit reaches the operating system; only this makes it outlast a power cut.
    jdbc.sql("CHECKPOINT SYNC").update();
    return requireNonNull(result);
  }
}
