package dev.propolis.as.internal.settings;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.env.Environment;

/** Where the server keeps its data. */
public sealed interface DatabaseSettings {
  String DATA_DIR = "propolis.data-dir";
  String URL = "propolis.database.url";
  String USER = "propolis.database.user";
  String PASSWORD_FILE = "propolis.database.password-file";
  String SSL_PASSWORD_FILE = "propolis.database.ssl-password-file";

  /** Returns the name of the setting that chooses the database, for messages. */
  String setting();

  /** H2, for one server. */
  record Embedded(Path folder) implements DatabaseSettings {
    @Override
    public String setting() {
      return DATA_DIR;
    }
  }

  /**
   * PostgreSQL, for any number of replicas.
   *
   * @param password empty if a client certificate in the URL takes its place
   * @param sslPassword of that certificate's key, if it is encrypted
   * @param sslMode as the driver takes it
   */
  record Postgres(
      String url,
      String user,
      Optional<String> password,
      Optional<String> sslPassword,
      String sslMode)
      implements DatabaseSettings {
    private static final Pattern LOOPBACK =
        Pattern.compile("localhost|127(\\.[0-9]{1,3}){3}|\\[::1]");

    private static Postgres read(Environment environment) {
      String url = Settings.required(environment, URL).strip();
      // Before the driver sees it, since that logs a URL that it cannot parse.
      if (url.toLowerCase(Locale.ROOT).contains("sslpassword=")) {
        throw new BadSettingException(URL, "cannot hold sslpassword; use " + SSL_PASSWORD_FILE);
      } else if (url.toLowerCase(Locale.ROOT).contains("password=")
          || url.split("\\?", -1)[0].contains("@")) {
        throw new BadSettingException(
            URL, "cannot hold a user or password; use " + USER + " and " + PASSWORD_FILE);
      }
      Properties parts = org.postgresql.Driver.parseURL(url, null);
      if (parts == null) {
        throw new BadSettingException(
            URL, "must have the form jdbc:postgresql://HOST:PORT/DATABASE");
      }
      return new Postgres(
          url,
          Settings.required(environment, USER).strip(),
          secret(environment, PASSWORD_FILE),
          secret(environment, SSL_PASSWORD_FILE),
          sslMode(parts));
    }

    private static Optional<String> secret(Environment environment, String setting) {
      return Settings.isSet(environment, setting)
          ? Optional.of(SecretFile.read(environment, setting))
          : Optional.empty();
    }

    /** The driver's own default trusts any certificate, and falls back to plaintext. */
    private static String sslMode(Properties url) {
      boolean isLocal =
          Arrays.stream(url.getProperty("PGHOST", "").split(",", -1))
              .allMatch(LOOPBACK.asMatchPredicate());
      String mode =
          url.getProperty(
              "sslmode", isLocal && !url.containsKey("ssl") ? "disable" : "verify-full");
      if (!List.of("verify-full", "verify-ca", "disable").contains(mode)) {
        throw new BadSettingException(
            URL,
            "has an sslmode that does not check the database's certificate; use verify-full, or disable for no TLS at all");
      }
      if (url.getProperty("sslfactory", "").endsWith("NonValidatingFactory")) {
        throw new BadSettingException(
            URL, "has an sslfactory that does not check the database's certificate; leave it out");
      }
      return mode;
    }

    @Override
    public String setting() {
      return URL;
    }

    @Override
    public String toString() {
      return "Postgres[redacted]";
    }
  }

  static DatabaseSettings read(Environment environment) {
    if (!Settings.isSet(environment, URL)) {
      if (Stream.of(USER, PASSWORD_FILE, SSL_PASSWORD_FILE)
          .anyMatch(setting -> Settings.isSet(environment, setting))) {
        throw new BadSettingException(URL, "is missing");
      }
      return new Embedded(Settings.path(environment, DATA_DIR));
    }
    if (Settings.isSet(environment, DATA_DIR)) {
      throw new BadSettingException(
          DATA_DIR, "cannot stand beside " + URL + "; choose one database");
    }
    return Postgres.read(environment);
  }
}
