package dev.propolis.as.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What differs between the two databases. All other SQL is the same for both. */
public interface Database {
  /** Returns a pool on a database that has opened. */
  HikariDataSource open();

  /**
   * Makes the commit of the current transaction return only once it outlasts a power cut.
   *
   * @param isAnnounced whether it has a change that brokers must hear of
   */
  void makeDurable(JdbcClient jdbc, boolean isAnnounced);

  /** Runs what writes to it, from before its transaction until after its commit. */
  default <T> T inTurn(Supplier<T> writing) {
    return writing.get();
  }

  /** Whether other servers may be changing it too. */
  boolean isShared();

  /** Whether it answers now. A pool that is merely busy does not count against it. */
  boolean isReachable();
}
