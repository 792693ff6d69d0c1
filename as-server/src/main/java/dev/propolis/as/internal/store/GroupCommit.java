package dev.propolis.as.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Lets changes that wait together share one commit of the {@link Ledger}, and so one wait for the
 * disk. Each still runs alone, and an exception undoes only its own.
 */
@Component
public final class GroupCommit {
  /** PostgreSQL slows down beyond 64 savepoints in a transaction. */
  private static final int MAX_CHANGES = 32;

  private final Ledger ledger;
  private final TransactionTemplate savepoint;
  private final BlockingQueue<Change<?>> waiting = new LinkedBlockingQueue<>();

  /**
   * Fair, so that those whose changes have just been committed leave before the next group starts.
   */
  private final Lock turn = new ReentrantLock(/* fair= */ true);

  /** Only the holder of the turn touches it. */
  private final class Change<T> {
    private final Supplier<T> work;
    private @Nullable T result;
    private @Nullable RuntimeException failure;
    private boolean isTaken;
    private boolean isDurable;

    Change(Supplier<T> work) {
      this.work = work;
    }

    void run() {
      try {
        result = savepoint.execute(status -> work.get());
      } catch (RuntimeException e) {
        failure = e;
      }
    }

    T outcome() {
      if (failure != null) {
        throw failure;
      } else if (!isDurable) {
        throw new IllegalStateException("the commit that this change was in has failed");
      }
      return requireNonNull(result);
    }
  }

  GroupCommit(Ledger ledger, DataSource dataSource) {
    this.ledger = ledger;
    savepoint = new TransactionTemplate(new JdbcTransactionManager(dataSource));
    savepoint.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
  }

  /**
   * As {@link Ledger#commit}, but {@code work} may run on another request's thread. So it must not
   * ask who the caller is, as an audited change does.
   */
  public <T> T commit(Supplier<T> work) {
    Change<T> own = new Change<>(work);
    waiting.add(own);
    turn.lock();
    try {
      while (!own.isTaken) {
        commitNextGroup();
      }
      return own.outcome();
    } finally {
      turn.unlock();
    }
  }

  private void commitNextGroup() {
    List<Change<?>> group = new ArrayList<>();
    waiting.drainTo(group, MAX_CHANGES);
    group.forEach(change -> change.isTaken = true);
    try {
      ledger.run(() -> runAll(group));
      group.forEach(change -> change.isDurable = true);
    } catch (RuntimeException e) {
      group.stream().filter(change -> change.failure == null).forEach(change -> change.failure = e);
    }
  }

  /** A group of which nothing is left is rolled back, so that refusals cost no write. */
  private static void runAll(List<Change<?>> group) {
    group.forEach(Change::run);
    if (group.stream().allMatch(change -> change.failure != null)) {
      throw requireNonNull(group.get(0).failure);
    }
  }
}
