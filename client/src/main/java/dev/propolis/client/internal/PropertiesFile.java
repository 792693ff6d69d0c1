package dev.propolis.client.internal;

import dev.propolis.client.ProofKey;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a client's properties file. An error names the setting and never quotes its value. */
public final class PropertiesFile {
  private static final int MAX_SIZE = 64 * 1024;
  private static final Set<String> KEYS =
      Set.of(
          "format.version",
          "client.id",
          "client.secret",
          "as.url",
          "audience",
          "broker.host",
          "broker.port",
          "ca.file",
          "tee.accept-development",
          "proof.method",
          "proof.key");
  private static final Pattern LOOKS_LIKE_A_KEY =
      Pattern.compile("[A-Za-z]{1,12}(\\.[A-Za-z-]{1,24})?");

  private final Path file;
  private final Map<String, String> values = new HashMap<>();

  private PropertiesFile(Path file) {
    this.file = file;
  }

  public static PropolisClientBuilder read(Path file) {
    try {
      PropertiesFile settings = new PropertiesFile(file);
      settings.load();
      return settings.toBuilder();
    } catch (PropolisException e) {
      throw Failures.invalid(file + ": " + e.getMessage());
    }
  }

  private PropolisClientBuilder toBuilder() {
    if (!optional("format.version").orElse("1").equals("1")) {
      throw Failures.invalid("format.version is not 1; the file is for a later release");
    }
    PropolisClientBuilder builder =
        PropolisClient.builder()
            .credentials(required("client.id"), required("client.secret"))
            .authorizationServer(required("as.url"))
            .broker(required("broker.host"), port());
    optional("audience").ifPresent(builder::audience);
    optional("ca.file").map(this::caFile).ifPresent(builder::caFile);
    oneOf("tee.accept-development", List.of(true, false)).ifPresent(builder::acceptDevelopmentTee);
    oneOf("proof.method", List.of(ProofMethod.values())).ifPresent(builder::proofMethod);
    oneOf("proof.key", List.of(ProofKey.values())).ifPresent(builder::proofKey);
    return builder;
  }

  private Path caFile(String name) {
    try {
      return file.resolveSibling(name);
    } catch (InvalidPathException e) {
      throw Failures.invalid("ca.file is not a valid path");
    }
  }

  private int port() {
    try {
      return Integer.parseInt(required("broker.port"));
    } catch (NumberFormatException e) {
      throw Failures.invalid("broker.port is not a number");
    }
  }

  private <T> Optional<T> oneOf(String key, List<T> choices) {
    return optional(key)
        .map(
            value ->
                choices.stream()
                    .filter(choice -> choice.toString().equalsIgnoreCase(value))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            Failures.invalid(
                                key
                                    + " must be one of "
                                    + choices.toString().toLowerCase(Locale.ROOT))));
  }

  private String required(String key) {
    return optional(key).orElseThrow(() -> Failures.invalid(key + " is missing"));
  }

  private Optional<String> optional(String key) {
    return Optional.ofNullable(values.get(key)).filter(value -> !value.isEmpty());
  }

  private void load() {
    // Properties would let the last of two values win without a word.
    Properties collector =
        new Properties() {
          private static final long serialVersionUID = 1;

          @Override
          public synchronized @Nullable Object put(Object key, Object value) {
            add(key.toString(), value.toString().strip());
            return null;
          }
        };
    try {
      collector.load(new StringReader(readText()));
    } catch (NoSuchFileException e) {
      throw Failures.invalid("no such file");
    } catch (AccessDeniedException e) {
      throw Failures.invalid("permission denied");
    } catch (IOException | IllegalArgumentException e) {
      throw Failures.invalid("it cannot be read: " + Causes.describe(e));
    }
  }

  private void add(String key, String value) {
    if (!KEYS.contains(key)) {
      // A stray line could be a secret.
      throw Failures.invalid(
          LOOKS_LIKE_A_KEY.matcher(key).matches()
              ? "unknown setting " + key
              : "a line is neither KEY=VALUE with a known key nor a # comment");
    }
    if (value.startsWith("\"") && value.endsWith("\"")) {
      throw Failures.invalid(key + " is in quotes, which a properties file does not take");
    }
    if (values.put(key, value) != null) {
      throw Failures.invalid(key + " is given twice");
    }
  }

  private String readText() throws IOException {
    byte[] bytes;
    try (InputStream input = Files.newInputStream(file)) {
      bytes = input.readNBytes(MAX_SIZE + 1);
    }
    if (bytes.length > MAX_SIZE) {
      throw Failures.invalid("it is larger than " + MAX_SIZE + " bytes");
    }
    return SavedText.decode(bytes);
  }
}
