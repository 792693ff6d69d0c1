package dev.propolis.as.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * One opening of H2's file. After a failed write H2 closes the file but keeps the instance, and
 * gives it to every new connection. Only H2's internals show that, and they are touched here alone.
 */
final class H2Instance {
  private final Connection keeper;
  private final org.h2.engine.Database engine;
  private final MVStore store;
  private boolean isAbandoned;

  H2Instance(String url) throws SQLException {
    keeper = connect(url);
    engine = engineOf(keeper);
    store = engine.getStore().getMvStore();
  }

  static Connection connect(String url) throws SQLException {
    return new org.h2.Driver().connect(url, new Properties());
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
    } catch (SQLException e) {
      return false;
    }
  }

  /** Lets go of the file without another write, as a kill would. */
  synchronized void abandon() {
    if (!isAbandoned) {
      isAbandoned = true;
      engine.shutdownImmediately();
    }
  }

  void close() throws SQLException {
    if (isWorking()) {
      keeper.close();
    } else {
      abandon();
    }
  }

  private static org.h2.engine.Database engineOf(Connection connection) throws SQLException {
    return ((SessionLocal) connection.unwrap(JdbcConnection.class).getSession()).getDatabase();
  }
}
