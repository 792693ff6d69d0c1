package dev.propolis.as.internal.settings;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;

/**
 * The {@code propolis.*} settings.
 *
 * @param secretLifetime of clients' secrets; empty if they never expire
 * @param openRegistrationLimit how many clients may ever register without an enrolment code
 */
public record Settings(
    String issuer,
    DatabaseSettings database,
    MasterKeys masterKeys,
    SecretHash adminToken,
    Duration tokenLifetime,
    Optional<Duration> secretLifetime,
    int openRegistrationLimit,
    RateSettings rates) {

  public static final Duration MAX_TOKEN_LIFETIME = Duration.ofHours(24);

  private static final String ISSUER = "propolis.issuer";
  private static final String ADMIN_TOKEN_FILE = "propolis.admin-token-file";
  private static final String TOKEN_LIFETIME = "propolis.token-lifetime";
  private static final String SECRET_LIFETIME = "propolis.secret-lifetime";
  private static final String OPEN_REGISTRATION_LIMIT = "propolis.open-registration-limit";
  private static final Duration MIN_LIFETIME = Duration.ofSeconds(2);
  private static final Duration MAX_SECRET_LIFETIME = Duration.ofDays(3650);
  private static final int MIN_ADMIN_TOKEN_LENGTH = 32;

  public static Settings read(Environment environment) {
    DatabaseSettings database = DatabaseSettings.read(environment);
    SecretHash adminToken = adminToken(SecretFile.read(environment, ADMIN_TOKEN_FILE));
    return new Settings(
        httpsUrl(ISSUER, required(environment, ISSUER)),
        database,
        MasterKeys.read(environment, adminToken, database),
        adminToken,
        tokenLifetime(environment.getProperty(TOKEN_LIFETIME, "1h")),
        secretLifetime(environment.getProperty(SECRET_LIFETIME, "never")),
        openRegistrationLimit(environment.getProperty(OPEN_REGISTRATION_LIMIT, "0").strip()),
        RateSettings.read(environment));
  }

  static boolean isSet(Environment environment, String name) {
    return !environment.getProperty(name, "").isBlank();
  }

  public static String required(Environment environment, String name) {
    String value = environment.getProperty(name, "");
    if (value.isBlank()) {
      throw new BadSettingException(name, "is missing");
    }
    return value;
  }

  public static String httpsUrl(String name, String text) {
    try {
      HttpsUrl.parse(text);
    } catch (FormatException e) {
      throw new BadSettingException(name, "is not usable: " + e.getMessage());
    }
    // As written, since verifiers compare it as a string (RFC 7519 section 4.1.1).
    return text;
  }

  static Path path(Environment environment, String name) {
    try {
      return Path.of(required(environment, name)).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new BadSettingException(
          name,
          "is not a valid path; one beyond ASCII needs a UTF-8 locale, such as LC_ALL=C.UTF-8");
    }
  }

  private static SecretHash adminToken(String token) {
    if (token.length() < MIN_ADMIN_TOKEN_LENGTH) {
      throw new BadSettingException(
          ADMIN_TOKEN_FILE,
          "must name a file with a token of at least " + MIN_ADMIN_TOKEN_LENGTH + " characters");
    }
    // An HTTP header carries nothing else reliably.
    if (!token.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      throw new BadSettingException(
          ADMIN_TOKEN_FILE, "must name a file with one line of printable ASCII");
    }
    return SecretHash.of(token);
  }

  private static Duration tokenLifetime(String text) {
    return lifetime(text, MAX_TOKEN_LIFETIME)
        .orElseThrow(
            () ->
                new BadSettingException(
                    TOKEN_LIFETIME, "must be a duration from 2s to 24h, such as 30m"));
  }

  private static Optional<Duration> secretLifetime(String text) {
    Optional<Duration> lifetime = lifetime(text, MAX_SECRET_LIFETIME);
    if (lifetime.isEmpty() && !text.strip().equals("never")) {
      throw new BadSettingException(
          SECRET_LIFETIME, "must be never, or a duration from 2s to 3650d, such as 90d");
    }
    return lifetime;
  }

  private static Optional<Duration> lifetime(String text, Duration longest) {
    try {
      return Optional.of(DurationStyle.detectAndParse(text.strip(), ChronoUnit.SECONDS))
          .filter(each -> each.compareTo(MIN_LIFETIME) >= 0 && each.compareTo(longest) <= 0);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static int openRegistrationLimit(String text) {
    if (!text.matches("[0-9]{1,9}")) {
      throw new BadSettingException(OPEN_REGISTRATION_LIMIT, "must be a number of clients");
    }
    return Integer.parseInt(text);
  }
}
