package dev.propolis.as.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.DatabaseSettings;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import java.security.UnrecoverableKeyException;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.postgresql.PGConnection;
import org.postgresql.PGProperty;
import org.springframework.jdbc.core.simple.JdbcClient;

/** PostgreSQL, which replicas share. */
final class PostgresDatabase implements Database {
  private static final int IDLE_CONNECTIONS = 2;
  private static final int PROBE_SECONDS = 3;

  /**
   * A replica that hangs or is cut off while it has the ledger loses it after 20 seconds, before
   * the others stop waiting. A commit waits for the disk whatever the database's default is.
   */
  private static final String SESSION_SETTINGS =
      """
      SET idle_in_transaction_session_timeout = '20s';
      SET lock_timeout = '30s';
      SELECT set_config('synchronous_commit', 'on', FALSE) WHERE current_setting('synchronous_commit') = 'off'
      """;

  private final DatabaseSettings.Postgres settings;

  PostgresDatabase(DatabaseSettings.Postgres settings) {
    this.settings = settings;
  }

  @Override
  public HikariDataSource open() {
    HikariDataSource pool = new HikariDataSource();
    pool.setDriverClassName(org.postgresql.Driver.class.getName());
    pool.setJdbcUrl(settings.url());
    pool.setDataSourceProperties(properties());
    pool.setMinimumIdle(IDLE_CONNECTIONS);
    pool.setConnectionInitSql(SESSION_SETTINGS);
    // Whoever gets the ledger must see what its last holder has committed.
    pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    try (Connection connection = pool.getConnection()) {
      if (!"UTF8"
          .equals(connection.unwrap(PGConnection.class).getParameterStatus("server_encoding"))) {
        throw new SQLException("its encoding must be UTF8");
      }
      return pool;
    } catch (SQLException e) {
      pool.close();
      if (Causes.has(e, UnrecoverableKeyException.class)) {
        throw new BadSettingException(
            DatabaseSettings.SSL_PASSWORD_FILE, "is missing, or does not open the URL's sslkey");
      }
      throw new BadSettingException(
          DatabaseSettings.URL,
          "names a database that does not open: "
              + (Causes.has(e, CertificateException.class)
                  ? Causes.describe(e)
                  : Printable.of(e.getMessage())));
    }
  }

  @Override
  public void makeDurable(JdbcClient jdbc, boolean isAnnounced) {
    // Every commit waits for the disk.
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public boolean isReachable() {
    Properties probe = properties();
    PGProperty.CONNECT_TIMEOUT.set(probe, PROBE_SECONDS);
    PGProperty.SOCKET_TIMEOUT.set(probe, PROBE_SECONDS);
    try (Connection connection = new org.postgresql.Driver().connect(settings.url(), probe)) {
      return connection != null && connection.isValid(PROBE_SECONDS);
    } catch (SQLException e) {
      return false;
    }
  }

  private Properties properties() {
    Properties properties = new Properties();
    PGProperty.USER.set(properties, settings.user());
    settings.password().ifPresent(password -> PGProperty.PASSWORD.set(properties, password));
    // Without one, the driver would ask for it at the terminal.
    PGProperty.SSL_PASSWORD.set(properties, settings.sslPassword().orElse(""));
    PGProperty.SSL_MODE.set(properties, settings.sslMode());
    PGProperty.APPLICATION_NAME.set(properties, "propolis-as");
    PGProperty.TARGET_SERVER_TYPE.set(properties, "primary");
    PGProperty.SOCKET_TIMEOUT.set(properties, 60);
    // The detail of an error quotes the values in the row.
    PGProperty.LOG_SERVER_ERROR_DETAIL.set(properties, false);
    return properties;
  }
}
