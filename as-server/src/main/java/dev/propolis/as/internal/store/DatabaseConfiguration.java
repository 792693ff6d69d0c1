package dev.propolis.as.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.DatabaseSettings;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.Printable;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Opens the database and brings its schema up to date. */
@Configuration(proxyBeanMethods = false)
class DatabaseConfiguration {
  private static final String MIGRATIONS = "db/migration";

  @Bean
  Database database(Settings settings) {
    return settings.database() instanceof DatabaseSettings.Postgres postgres
        ? new PostgresDatabase(postgres)
        : new EmbeddedDatabase(
            ((DatabaseSettings.Embedded) settings.database()).folder(),
            settings.masterKeys().file());
  }

  @Bean
  HikariDataSource dataSource(Database database, Settings settings) {
    HikariDataSource pool = database.open();
    try {
      migrate(pool, settings.database().setting(), database.isShared());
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

  /** For batches, which {@link JdbcClient} lacks. */
  @Bean
  JdbcTemplate jdbcTemplate(DataSource dataSource) {
    return new JdbcTemplate(dataSource);
  }

  private static void migrate(DataSource pool, String setting, boolean withActivity) {
    try {
      Flyway.configure()
          .dataSource(pool)
          .locations(
              withActivity
                  ? new String[] {MIGRATIONS, ActivityDatabase.MIGRATIONS}
                  : new String[] {MIGRATIONS})
          .failOnMissingLocations(true)
          // Flyway's default accepts a newer schema, whose restrictions this code would not see.
          .ignoreMigrationPatterns(new String[0])
          .load()
          .migrate();
    } catch (FlywayValidateException e) {
      throw new BadSettingException(
          setting,
          "names a database whose schema this version cannot use: " + Printable.of(e.getMessage()));
    } catch (FlywayException e) {
      throw new BadSettingException(
          setting,
          "names a database whose tables cannot be made: "
              + Printable.of(NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
  }
}
