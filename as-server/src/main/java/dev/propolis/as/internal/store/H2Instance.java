package dev.propolis.as.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.h2.api.ErrorCode;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.mvstore.MVStore;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * One opening of H2's file. After a failed write H2 closes the file but keeps the instance, and
 * gives it to every new connection. Only H2's internals show that, and they are touched here alone.
 */
final class H2Instance {
  private final String url;
  private final Connection keeper;
  private final org.h2.engine.Database engine;
  private final MVStore store;
  private boolean isAbandoned;

  H2Instance(String url) throws SQLException {
    this.url = url;
    keeper = connect(url);
    engine = engineOf(keeper);
    store = engine.getStore().getMvStore();
  }

  /**
   * H2 finds an instance by its file's name, which it forgets when this one fails, or when a thread
   * of the one before fails late. It then opens the file anew. That opening must not write, since
   * the file has not been recovered; an instance that is open ignores the access mode.
   */
  Connection connect() throws SQLException {
    try {
      Connection connection = connect(url + ";IFEXISTS=TRUE;ACCESS_MODE_DATA=r");
      if (owns(connection)) {
        return connection;
      }
      connection.close();
    } catch (SQLException e) {
      if (e.getErrorCode() != ErrorCode.DATABASE_ALREADY_OPEN_1) {
        throw e;
      }
    }
    abandon();
    throw new Outage(failure());
  }

  JdbcClient jdbc() {
    return JdbcClient.create(new SingleConnectionDataSource(keeper, /* suppressClose= */ true));
  }

  boolean isWorking() {
    return failure() == null && !store.isClosed();
  }

  @Nullable Throwable failure() {
    return store.getPanicException();
  }

  boolean owns(Connection connection) {
    try {
      return engine.equals(engineOf(connection));
    } catch (SQLException | DbException closed) {
      return false;
    }
  }

  /** Lets go of the file without another write, as a kill would. */
  synchronized void abandon() {
    if (!isAbandoned) {
      isAbandoned = true;
      engine.shutdownImmediately();
      // That returns at once if a failing thread has begun it, and a locked file is not recovered.
      store.closeImmediately();
    }
  }

  void close() throws SQLException {
    try {
      if (isWorking()) {
        // A pool that closes while it adds a connection leaves that open, and with it the file.
        try (keeper;
            Statement statement = keeper.createStatement()) {
          statement.execute("SHUTDOWN");
        }
      }
    } finally {
      abandon();
    }
  }

  private static Connection connect(String url) throws SQLException {
    return new org.h2.Driver().connect(url, new Properties());
  }

  private static org.h2.engine.Database engineOf(Connection connection) throws SQLException {
    return ((SessionLocal) connection.unwrap(JdbcConnection.class).getSession()).getDatabase();
  }
}
