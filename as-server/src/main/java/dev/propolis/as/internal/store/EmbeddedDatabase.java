package dev.propolis.as.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.DatabaseSettings;
import dev.propolis.protocol.internal.wire.Printable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.h2.api.ErrorCode;
import org.springframework.jdbc.core.simple.JdbcClient;

/** H2, in the data folder. */
final class EmbeddedDatabase implements Database {
  private static final String H2_SETTINGS =
      // By default H2 acknowledges a commit up to half a second before it writes it.
      ";WRITE_DELAY=0"
          // The pool closes the database, after the last request has been answered.
          + ";DB_CLOSE_ON_EXIT=FALSE"
          // A trace file would quote the values in failed statements.
          + ";TRACE_LEVEL_FILE=0"
          + ";LOCK_TIMEOUT=30000";

  private final String url;

  EmbeddedDatabase(Path folder) {
    url = "jdbc:h2:" + EscapedFilePath.nameOf(DataFolder.prepare(folder).toString()) + H2_SETTINGS;
  }

  @Override
  public HikariDataSource open() {
    HikariDataSource pool = new HikariDataSource();
    pool.setDriverClassName(org.h2.Driver.class.getName());
    pool.setJdbcUrl(url);
    try {
      pool.getConnection().close();
      return pool;
    } catch (SQLException e) {
      pool.close();
      throw new BadSettingException(
          DatabaseSettings.DATA_DIR,
          e.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1
              ? "names a folder that another running server uses"
              : "names a folder whose database does not open: " + Printable.of(e.getMessage()));
    }
  }

  /** H2's commit reaches only the operating system. */
  @Override
  public void flush(JdbcClient jdbc) {
    jdbc.sql("CHECKPOINT SYNC").update();
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public boolean isReachable() {
    try (Connection connection = new org.h2.Driver().connect(url, new Properties())) {
      return connection.isValid(0);
    } catch (SQLException e) {
      return false;
    }
  }
}
