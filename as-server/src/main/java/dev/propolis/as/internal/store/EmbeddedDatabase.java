package dev.propolis.as.internal.store;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.h2.api.ErrorCode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** H2, in the data folder. After a failure of its disk, a later request opens it again. */
final class EmbeddedDatabase implements Database, SmartInitializingSingleton, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedDatabase.class);
  private static final Duration REOPENING_PAUSE = Duration.ofSeconds(1);
  private static final String H2_SETTINGS =
      // By default H2 acknowledges a commit up to half a second before it writes it.
      ";WRITE_DELAY=0"
          // This class closes the database, after the last request has been answered.
          + ";DB_CLOSE_ON_EXIT=FALSE"
          // A trace file would quote the values in failed statements.
          + ";TRACE_LEVEL_FILE=0"
          // With the default of 8, a request has to parse each of its statements anew.
          + ";QUERY_CACHE_SIZE=64"
          + ";LOCK_TIMEOUT=30000";

  private final String url;
  private final Path file;
  private final CommitCounter counter;
  private final LossCheck check;
  private final Lock writers = new ReentrantLock(/* fair= */ true);
  private volatile H2Instance instance;
  private long nextReopening = System.nanoTime();
  private @Nullable Throwable failure;
  private boolean isClosed;

  EmbeddedDatabase(Path dataFolder, Path masterKey) {
    DataFolder folder = DataFolder.prepare(dataFolder);
    url = "jdbc:h2:" + EscapedFilePath.nameOf(folder.nameForH2().toString()) + H2_SETTINGS;
    file = folder.database();
    counter = new CommitCounter(folder.counter());
    check = new LossCheck(folder, counter, new KeyUse(masterKey, dataFolder));
    check.beforeOpening();
    try {
      instance = checked(recovered(file, url), check);
    } catch (IOException | SQLException e) {
      if (e instanceof H2File.InUse
          || (e instanceof SQLException failed
              && failed.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1)) {
        throw check.inUse();
      }
      throw H2File.isDiskFailure(e)
          ? check.unusable(causeOf(e))
          : check.damaged("does not open: " + causeOf(e));
    }
  }

  @Override
  public HikariDataSource open() {
    HikariDataSource pool = new Pool();
    pool.setDataSource(new Connections());
    return pool;
  }

  @Override
  public void afterSingletonsInstantiated() {
    check.afterStart();
  }

  @Override
  public void makeDurable(JdbcClient jdbc, boolean isAnnounced) {
    H2Instance used = instance;
    long commits = count(jdbc);
    // On the commit's own connection: a later instance could sync a file that lacks the commit.
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            // A token does not wait for a second sync. Whatever takes a right away is announced.
            sync(used, jdbc, commits, isAnnounced);
          }
        });
  }

  /**
   * H2 lets go of a transaction's rows before it has stored the commit, and stores its tables one
   * after the other. With a second writer at work, a kill can then undo commits that were synced.
   */
  @Override
  public <T> T inTurn(Supplier<T> writing) {
    writers.lock();
    try {
      return writing.get();
    } finally {
      writers.unlock();
    }
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public boolean isReachable() {
    try {
      return working().isWorking();
    } catch (Outage e) {
      return false;
    }
  }

  @Override
  public synchronized void close() throws SQLException {
    isClosed = true;
    instance.close();
  }

  private static long count(JdbcClient jdbc) {
    return jdbc.sql(
            "SELECT commits FROM FINAL TABLE (UPDATE commit_count SET commits = commits + 1)")
        .query(Long.class)
        .single();
  }

  /** H2's commit reaches only the operating system. */
  private void sync(H2Instance used, JdbcClient jdbc, long commits, boolean syncCounter) {
    try {
      jdbc.sql("CHECKPOINT SYNC").update();
      if (!used.isWorking()) {
        throw new Outage(used.failure());
      }
      counter.raise(commits, syncCounter);
    } catch (IOException | RuntimeException e) {
      // After a failed sync, a later one can succeed without what the first has dropped.
      used.abandon();
      throw new Outage(e);
    }
  }

  private H2Instance working() {
    H2Instance current = instance;
    return current.isWorking() ? current : reopened();
  }

  private synchronized H2Instance reopened() {
    if (!instance.isWorking() && !isClosed && System.nanoTime() - nextReopening >= 0) {
      instance.abandon();
      try {
        instance = written(checked(recovered(file, url + ";IFEXISTS=TRUE"), check));
        failure = null;
        LOG.info("The database {} can be written again", file);
      } catch (IOException | SQLException | RuntimeException e) {
        if (failure == null || !causeOf(failure).equals(causeOf(e))) {
          LOG.error("The database {} cannot be used: {}", file, causeOf(e));
        }
        failure = e;
      }
      nextReopening = System.nanoTime() + REOPENING_PAUSE.toNanos();
    }
    if (!instance.isWorking()) {
      throw new Outage(failure == null ? instance.failure() : failure);
    }
    return instance;
  }

  private static H2Instance recovered(Path file, String url) throws IOException, SQLException {
    H2File.recoverLastCommits(file);
    return new H2Instance(url);
  }

  private static H2Instance checked(H2Instance opened, LossCheck check) {
    try {
      check.afterOpening(opened.jdbc());
      return opened;
    } catch (RuntimeException e) {
      opened.abandon();
      throw e;
    }
  }

  /** A full disk can still be read, so only a write shows that the failure is over. */
  private H2Instance written(H2Instance opened) {
    try {
      JdbcClient jdbc = opened.jdbc();
      sync(opened, jdbc, count(jdbc), /* syncCounter= */ true);
      return opened;
    } catch (RuntimeException e) {
      opened.abandon();
      throw e;
    }
  }

  private static String causeOf(Throwable failure) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
    return cause instanceof BadSettingException
        ? requireNonNull(cause.getMessage())
        : Printable.of(cause.toString());
  }

  /** Fails at once during an outage, and hands out no connection from before one. */
  private final class Pool extends HikariDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      while (true) {
        working();
        Connection connection = super.getConnection();
        if (instance.owns(connection)) {
          return connection;
        }
        evictConnection(connection);
      }
    }
  }

  /** Keeps the pool's own threads from opening the file unchecked. */
  private final class Connections extends AbstractDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      synchronized (EmbeddedDatabase.this) {
        return working().connect();
      }
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
      return getConnection();
    }
  }
}
