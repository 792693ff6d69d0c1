package dev.propolis.as.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;

/** The {@code propolis.*} settings. */
public record Settings(
    String issuer, Path dataFolder, SecretHash adminToken, Duration tokenLifetime) {
  public static final String DATA_DIR = "propolis.data-dir";
  public static final Duration MAX_TOKEN_LIFETIME = Duration.ofHours(24);

  private static final String ISSUER = "propolis.issuer";
  private static final String ADMIN_TOKEN_FILE = "propolis.admin-token-file";
  private static final String TOKEN_LIFETIME = "propolis.token-lifetime";
  private static final Duration MIN_TOKEN_LIFETIME = Duration.ofSeconds(2);
  private static final int MIN_ADMIN_TOKEN_LENGTH = 32;
  private static final int MAX_ADMIN_TOKEN_FILE_SIZE = 4096;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  public static Settings read(Environment environment) {
    return new Settings(
        issuer(required(environment, ISSUER)),
        path(environment, DATA_DIR),
        adminToken(path(environment, ADMIN_TOKEN_FILE)),
        tokenLifetime(environment.getProperty(TOKEN_LIFETIME, "1h")));
  }

  static String required(Environment environment, String name) {
    String value = environment.getProperty(name, "");
    if (value.isBlank()) {
      throw new BadSettingException(name, "is missing");
    }
    return value;
  }

  private static String issuer(String text) {
    try {
      HttpsUrl.parse(text);
    } catch (FormatException e) {
      throw new BadSettingException(ISSUER, "is not usable: " + e.getMessage());
    }
    // As written, since verifiers compare it as a string (RFC 7519 section 4.1.1).
    return text;
  }

  private static Path path(Environment environment, String name) {
    try {
      return Path.of(required(environment, name)).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new BadSettingException(
          name,
          "is not a valid path; one beyond ASCII needs a UTF-8 locale, such as LC_ALL=C.UTF-8");
    }
  }

  private static SecretHash adminToken(Path file) {
    byte[] content;
    try (InputStream input = Files.newInputStream(file)) {
      content = input.readNBytes(MAX_ADMIN_TOKEN_FILE_SIZE + 1);
    } catch (IOException e) {
      // The path is left out: by mistake, it may be the token itself.
      throw new BadSettingException(ADMIN_TOKEN_FILE, "does not name a readable file");
    }
    if (content.length > MAX_ADMIN_TOKEN_FILE_SIZE) {
      throw new BadSettingException(
          ADMIN_TOKEN_FILE, "names a file larger than " + MAX_ADMIN_TOKEN_FILE_SIZE + " bytes");
    }
    String text = new String(content, UTF_8);
    String token = (text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text).strip();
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
    try {
      Duration lifetime = DurationStyle.detectAndParse(text.strip(), ChronoUnit.SECONDS);
      if (lifetime.compareTo(MIN_TOKEN_LIFETIME) >= 0
          && lifetime.compareTo(MAX_TOKEN_LIFETIME) <= 0) {
        return lifetime;
      }
    } catch (IllegalArgumentException e) {
      // Reported below.
    }
    throw new BadSettingException(TOKEN_LIFETIME, "must be a duration from 2s to 24h, such as 30m");
  }
}
