package dev.propolis.as.internal.store;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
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
  private final AtomicLong announcements = new AtomicLong();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

  Ledger(DataSource dataSource, JdbcClient jdbc) {
    this.jdbc = jdbc;
    transaction = new TransactionTemplate(new JdbcTransactionManager(dataSource));
  }

  /** Runs {@code change} alone, and returns once it is durable. An exception undoes it. */
  public <T> T commit(Supplier<T> change) {
    long announcedBefore = announcements.get();
    T result =
        transaction.execute(
            status -> {
              jdbc.sql("SELECT id FROM ledger_lock FOR UPDATE").query(Integer.class).single();
              return change.get();
            });
    // H2's commit reaches the operating system; only this makes it outlast a power cut.
    jdbc.sql("CHECKPOINT SYNC").update();
    if (announcements.get() != announcedBefore) {
      listeners.forEach(Runnable::run);
    }
    return requireNonNull(result);
  }

  /** Calls {@code listener} after each commit that has announced a change, and after a few more. */
  public void afterAnnouncements(Runnable listener) {
    listeners.add(listener);
  }

  /** Returns the latest revision. Belongs inside {@link #commit}. */
  public long revision() {
    return jdbc.sql("SELECT revision FROM ledger_lock").query(Long.class).single();
  }

  /**
   * Takes the next revision. It keeps up with the time, so that a server restored from a backup
   * goes on above what brokers have seen. Belongs inside {@link #commit}.
   */
  public long nextRevision(Instant now) {
    return jdbc.sql(
            "SELECT revision FROM FINAL TABLE (UPDATE ledger_lock SET revision = GREATEST(revision + 1, ?))")
        .param(now.toEpochMilli())
        .query(Long.class)
        .single();
  }

  /** Takes the next revision for a change that brokers must hear of. */
  public long announce(Instant now) {
    announcements.incrementAndGet();
    return nextRevision(now);
  }
}
