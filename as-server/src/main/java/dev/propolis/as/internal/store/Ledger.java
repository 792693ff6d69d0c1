package dev.propolis.as.internal.store;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Puts all changes in one order, and on the disk.
 *
 * <p>Issuing a token is a change too. It thus comes wholly before a revocation, which then sees its
 * expiry, or wholly after, and is refused. The lock is a row, so it also holds between replicas.
 */
@Component
public final class Ledger {
  private static final long FIRST_REVISION = 1;

  private final JdbcClient jdbc;
  private final Database database;
  private final TransactionTemplate transaction;
  private final Timer waits;
  private final Clock clock;
  private final AtomicLong announcements = new AtomicLong();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final List<Runnable> guards = new CopyOnWriteArrayList<>();

  Ledger(
      DataSource dataSource,
      JdbcClient jdbc,
      Database database,
      MeterRegistry meters,
      Clock clock) {
    this.jdbc = jdbc;
    this.database = database;
    this.clock = clock;
    transaction = new TransactionTemplate(new JdbcTransactionManager(dataSource));
    waits = meters.timer("propolis.ledger.wait");
    commit(this::skipAhead);
  }

  /** Runs {@code change} alone, and returns once it is durable. An exception undoes it. */
  public <T> T commit(Supplier<T> change) {
    if (TransactionSynchronizationManager.isActualTransactionActive()) {
      // It is a part of another change, and shares its fate.
      return change.get();
    }
    long announcedBefore = announcements.get();
    try {
      return alone(
          status -> {
            T result = change.get();
            database.makeDurable(jdbc, announcements.get() != announcedBefore);
            return result;
          });
    } finally {
      // A change that has failed at the disk may be stored all the same.
      if (announcements.get() != announcedBefore) {
        listeners.forEach(Runnable::run);
      }
    }
  }

  /**
   * Gives {@code change} the time at which it has the lock, however long it has waited for that.
   */
  public <T> T commit(Function<Instant, T> change) {
    return commit(() -> change.apply(clock.instant()));
  }

  /** As {@link #commit}, for a change that has no result. */
  public void run(Runnable change) {
    commit(
        () -> {
          change.run();
          return change;
        });
  }

  /** Runs {@code change} as {@link #commit} does, and then undoes it. */
  public <T> T rehearse(Supplier<T> change) {
    return alone(
        status -> {
          status.setRollbackOnly();
          return change.get();
        });
  }

  /**
   * Calls {@code listener} after each of this server's commits that has announced a change, and
   * after a few more.
   */
  public void afterAnnouncements(Runnable listener) {
    listeners.add(listener);
  }

  /**
   * Runs {@code guard} on each change's thread, once that has the lock. An exception refuses it.
   */
  public void beforeChanges(Runnable guard) {
    guards.add(guard);
  }

  /** Returns the revision of the latest change that any replica has announced. */
  public long lastAnnouncement() {
    return jdbc.sql("SELECT announced_revision FROM ledger_lock").query(Long.class).single();
  }

  /** Returns the latest revision. Belongs inside {@link #commit}. */
  public long revision() {
    return jdbc.sql("SELECT revision FROM ledger_lock").query(Long.class).single();
  }

  /**
   * Whether this database has skipped the revision, so that it comes from a history that is lost.
   */
  public boolean hasSkipped(long revision) {
    return jdbc.sql(
            "SELECT COUNT(*) > 0 FROM revision_gap WHERE last_before < :revision AND first_after > :revision")
        .param("revision", revision)
        .query(Boolean.class)
        .single();
  }

  /**
   * Takes the next revision. It keeps up with the time, so that a server restored from a backup
   * goes on above what brokers have seen. Belongs inside {@link #commit}.
   */
  public long nextRevision(Instant now) {
    jdbc.sql("UPDATE ledger_lock SET revision = GREATEST(revision + 1, ?)")
        .param(now.toEpochMilli())
        .update();
    return revision();
  }

  /** Takes the next revision for a change that brokers must hear of. */
  public long announce(Instant now) {
    return announce(1, now);
  }

  /** Takes {@code count} revisions in a row, and returns the last. */
  public long announce(int count, Instant now) {
    announcements.incrementAndGet();
    jdbc.sql(
            "UPDATE ledger_lock SET revision = GREATEST(revision + :count, :now), announced_revision = GREATEST(revision + :count, :now)")
        .param("count", count)
        .param("now", now.toEpochMilli())
        .update();
    return revision();
  }

  private <T> T alone(TransactionCallback<T> work) {
    Timer.Sample wait = Timer.start();
    return database.inTurn(
        () ->
            requireNonNull(
                transaction.execute(
                    status -> {
                      jdbc.sql("SELECT id FROM ledger_lock FOR UPDATE")
                          .query(Integer.class)
                          .single();
                      wait.stop(waits);
                      guards.forEach(Runnable::run);
                      return work.doInTransaction(status);
                    })));
  }

  /**
   * A server cannot tell a restart from a restore. If it is a restore, the revisions that are lost
   * lie in the gap that this records.
   */
  private long skipAhead(Instant now) {
    long last = revision();
    if (last > FIRST_REVISION) {
      jdbc.sql("INSERT INTO revision_gap (last_before, first_after) VALUES (?, ?)")
          .params(last, nextRevision(now))
          .update();
    }
    return last;
  }
}
