package dev.propolis.as.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.Printable;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.h2.api.ErrorCode;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Opens the embedded database and brings its schema up to date. */
@Configuration(proxyBeanMethods = false)
class DatabaseConfiguration {
  private static final String H2_SETTINGS =
      // By default H2 acknowledges a commit up to half a second before it writes it.
      ";WRITE_DELAY=0"
          // The pool closes the database, after the last request has been answered.
          + ";DB_CLOSE_ON_EXIT=FALSE"
          // A trace file would quote the values in failed statements.
          + ";TRACE_LEVEL_FILE=0"
          + ";LOCK_TIMEOUT=30000";

  @Bean
  HikariDataSource dataSource(Settings settings) {
    Path database = DataFolder.prepare(settings.dataFolder());
    HikariDataSource pool = new HikariDataSource();
    pool.setDriverClassName(org.h2.Driver.class.getName());
    pool.setJdbcUrl("jdbc:h2:" + EscapedFilePath.nameOf(database.toString()) + H2_SETTINGS);
    try {
      open(pool);
      migrate(pool);
      return pool;
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }

  @Bean
  JdbcClient jdbcClient(DataSource dataSource) {
    return JdbcClient.create(dataSource);
  }

  private static void open(DataSource pool) {
    try {
      pool.getConnection().close();
    } catch (SQLException e) {
      throw new BadSettingException(
          Settings.DATA_DIR,
          e.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1
              ? "names a folder that another running server uses"
              : "names a folder whose database does not open: " + Printable.of(e.getMessage()));
    }
  }

  private static void migrate(DataSource pool) {
    try {
      Flyway.configure()
          .dataSource(pool)
          .failOnMissingLocations(true)
          // Flyway's default accepts a newer schema, whose restrictions this code would not see.
          .ignoreMigrationPatterns(new String[0])
          .load()
          .migrate();
    } catch (FlywayValidateException e) {
      throw new BadSettingException(
          Settings.DATA_DIR,
          "names a database whose schema this version cannot use: " + Printable.of(e.getMessage()));
    }
  }
}
