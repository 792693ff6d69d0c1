package dev.propolis.as.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What differs between the two databases. All other SQL is the same for both. */
public interface Database {
  /** Returns a pool that has made its first connection. */
  HikariDataSource open();

  /** Makes what has been committed outlast a power cut. */
  void flush(JdbcClient jdbc);

  /** Whether other servers may be changing it too. */
  boolean isShared();

  /** Whether it answers now. A pool that is merely busy does not count against it. */
  boolean isReachable();
}
