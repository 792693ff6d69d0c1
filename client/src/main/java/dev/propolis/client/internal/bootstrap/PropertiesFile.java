package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.storage.internal.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a client's properties file held when it was read. An error never quotes a value. */
public final class PropertiesFile {
  private static final int MAX_SIZE = 64 * 1024;
  private static final Pattern LOOKS_LIKE_A_KEY =
      Pattern.compile("([A-Za-z]{1,12}|e2e)(\\.[A-Za-z-]{1,24}){0,2}");
  private static final Pattern SECRET_SETTING =
      Pattern.compile(
          "(client\\.secret|client\\.key|enrolment\\.code|(broker|ca|key)\\.password)\\s*[=:]");

  private final Path path;
  private final Map<Setting, String> values = new EnumMap<>(Setting.class);

  private PropertiesFile(Path path) {
    this.path = path;
  }

  public static PropertiesFile read(Path path) {
    return parse(path, bytesOf(path));
  }

  static PropertiesFile parse(Path path, byte[] bytes) {
    PropertiesFile file = new PropertiesFile(path);
    if (bytes.length > MAX_SIZE) {
      throw file.invalid("it is larger than " + MAX_SIZE + " bytes");
    }
    // Properties would let the last of two values win without a word.
    Properties collector =
        new Properties() {
          private static final long serialVersionUID = 1;

          @Override
          public synchronized @Nullable Object put(Object key, Object value) {
            file.add(key.toString(), value.toString().strip());
            return null;
          }
        };
    try {
      collector.load(new StringReader(SavedText.decode(bytes)));
    } catch (IOException | IllegalArgumentException e) {
      throw file.invalid("it cannot be read: " + Causes.describe(e));
    }
    return file;
  }

  static byte[] bytesOf(Path path) {
    try (InputStream input = Files.newInputStream(path)) {
      return input.readNBytes(MAX_SIZE + 1);
    } catch (NoSuchFileException e) {
      throw Failures.invalid(path + ": no such file");
    } catch (AccessDeniedException e) {
      throw Failures.invalid(path + ": permission denied");
    } catch (IOException e) {
      throw Failures.invalid(path + ": it cannot be read: " + Causes.describe(e));
    }
  }

  public Path path() {
    return path;
  }

  boolean has(Setting setting) {
    return optional(setting).isPresent();
  }

  Optional<String> optional(Setting setting) {
    return Optional.ofNullable(values.get(setting)).filter(value -> !value.isEmpty());
  }

  String required(Setting setting) {
    return optional(setting).orElseThrow(() -> invalid(setting + " is missing"));
  }

  Optional<Integer> number(Setting setting) {
    try {
      return optional(setting).map(Integer::parseInt);
    } catch (NumberFormatException e) {
      throw invalid(setting + " is not a number");
    }
  }

  Optional<Duration> millis(Setting setting) {
    return number(setting).map(Duration::ofMillis);
  }

  /** Returns a path, which is relative to this file. */
  Optional<Path> file(Setting setting) {
    try {
      return optional(setting).map(path::resolveSibling);
    } catch (InvalidPathException e) {
      throw invalid(setting + " is not a valid path");
    }
  }

  <T> Optional<T> oneOf(Setting setting, List<T> choices) {
    return optional(setting)
        .map(
            value ->
                choices.stream()
                    .filter(choice -> spelling(choice).equals(spelling(value)))
                    .findFirst()
                    .orElseThrow(() -> invalid(setting + " must be one of " + spelling(choices))));
  }

  /** Whether the setting is {@code other}. It may also be {@code usual}, or be left out. */
  boolean chooses(Setting setting, String usual, String other) {
    return oneOf(setting, List.of(usual, other)).orElse(usual).equals(other);
  }

  PropolisException invalid(@Nullable String problem) {
    return Failures.invalid(path + ": " + problem);
  }

  private static String spelling(Object choice) {
    return choice.toString().toLowerCase(Locale.ROOT).replace('-', '_');
  }

  private void add(String key, String value) {
    // A stray line could be a secret.
    Setting setting =
        Setting.ofKey(key)
            .orElseThrow(
                () ->
                    invalid(
                        !value.isEmpty() && LOOKS_LIKE_A_KEY.matcher(key).matches()
                            ? "unknown setting " + key
                            : "a line is neither KEY=VALUE with a known key nor a # comment"));
    // As part of a path, a host or a scope, the secret would be quoted in errors, or sent to DNS.
    if (SECRET_SETTING.matcher(value).find()) {
      throw invalid(key + " runs on into another setting; end its line, without a backslash");
    }
    if (value.startsWith("\"") && value.endsWith("\"")) {
      throw invalid(key + " is in quotes, which a properties file does not take");
    }
    if (values.put(setting, value) != null) {
      throw invalid(key + " is given twice");
    }
  }
}
