package dev.propolis.extension.internal.config;

import static java.util.Objects.requireNonNull;

import dev.propolis.engine.EngineSettings;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads {@code conf/config.xml}, for the broker and for {@code propolis doctor}. The schema checks
 * its shape, and this class its values.
 */
public final class ConfigFile {
  private static final int MAX_SIZE = 64 * 1024;
  // HiveMQ's own 1,000 are 17 minutes of one reading a second.
  private static final int DEFAULT_QUEUE_SIZE = 100_000;

  static final List<String> RELOADED =
      List.of("url", "issuer", "ca-file", "secret", "cnonce-lifetime");
  static final List<String> READ_ONCE =
      List.of(
          "root-key",
          "audience",
          "token-key",
          "tls-engine",
          "bind-client-id",
          "queue-size",
          "back-end",
          "client-library",
          "store-keys",
          "cached-keys",
          "query-workers",
          "query-memory-kib",
          "query-backlog-mib",
          "simulator-heap-mib",
          "instances");

  private final Path file;
  private final ConfigDocument document;
  private final ExtensionConfig config;

  private interface ValueParser<T> {
    T parse(String text) throws FormatException;
  }

  private ConfigFile(Path file, Map<String, String> environment) throws StartException {
    this.file = file;
    document = new ConfigDocument(file, contentOf(file), environment);
    config = toConfig();
  }

  /** Reads the configuration of the extension that is installed in {@code home}. */
  public static ConfigFile read(Path home) throws StartException {
    return read(home, System.getenv());
  }

  public static ConfigFile read(Path home, Map<String, String> environment) throws StartException {
    return new ConfigFile(pathIn(home), environment);
  }

  static Path pathIn(Path home) {
    return home.resolve("conf").resolve("config.xml");
  }

  public ExtensionConfig config() {
    return config;
  }

  public boolean hasItsSecretsInTheEnvironment() {
    return document.isVariable("secret") && document.isVariable("token-key");
  }

  /** Refuses an edit of what the running broker's keys, sessions or listeners are built on. */
  void requireNoRestartAfter(ConfigFile running) throws StartException {
    if (!config.issuer().equals(running.config.issuer())) {
      throw document.fault(
          lineOf(document.first("issuer").isPresent() ? "issuer" : "url"),
          "a change of the issuer, which is the URL unless <issuer> is set, needs a restart of the broker");
    }
    for (String element : READ_ONCE) {
      if (!optional(element).equals(running.optional(element))) {
        throw document.fault(
            lineOf(element), "a change of <" + element + "> needs a restart of the broker");
      }
    }
  }

  boolean saysTheSameAs(ConfigFile other) {
    return config.listeners().equals(other.config.listeners())
        && RELOADED.stream().allMatch(element -> optional(element).equals(other.optional(element)));
  }

  private ExtensionConfig toConfig() throws StartException {
    HttpsUrl url = required("url", HttpsUrl::parse);
    boolean bindClientId = optional("bind-client-id").map(text -> text.equals("true")).orElse(true);
    Map<String, ExtensionConfig.Tokenless> listeners = listeners();
    if (!bindClientId && listeners.containsValue(ExtensionConfig.Tokenless.NEXT_EXTENSION)) {
      throw document.fault(
          lineOf("bind-client-id"),
          "a next-extension listener needs <bind-client-id>, or its clients could take principals' sessions");
    }
    return new ExtensionConfig(
        url,
        optional("issuer").orElse(url.toString()),
        optional("ca-file").map(file::resolveSibling).orElse(null),
        required("root-key", text -> VerifyingKey.of(Base64Url.decode(text, "key"))),
        required("audience", Names::checkAscii),
        required("secret", text -> text),
        required("token-key", ConfigFile::parseTokenKey),
        bindClientId,
        optional("tls-engine").equals(Optional.of("jdk")),
        optional("queue-size").map(Integer::parseInt).orElse(DEFAULT_QUEUE_SIZE),
        optional("cnonce-lifetime")
            .map(text -> Duration.ofSeconds(Integer.parseInt(text)))
            .orElse(null),
        listeners,
        optional("back-end").map(this::toTee).orElse(null));
  }

  private Map<String, ExtensionConfig.Tokenless> listeners() {
    Map<String, ExtensionConfig.Tokenless> listeners = new HashMap<>();
    for (ConfigDocument.Entry listener : document.all("listener")) {
      listeners.put(
          requireNonNull(listener.attributes().get("name")),
          "authz-info".equals(listener.attributes().get("tokenless"))
              ? ExtensionConfig.Tokenless.AUTHZ_INFO
              : ExtensionConfig.Tokenless.NEXT_EXTENSION);
    }
    return Map.copyOf(listeners);
  }

  private ExtensionConfig.Tee toTee(String backEnd) {
    return new ExtensionConfig.Tee(
        backEnd.equals("simulator"),
        optional("client-library").orElse("libteec.so.2"),
        optional("instances").map(Integer::parseInt).orElse(2),
        optional("cached-keys").map(Integer::parseInt).orElse(RelayBatch.MAX_CACHED_KEYS),
        optional("store-keys").map(text -> text.equals("true")).orElse(true),
        optional("simulator-heap-mib").map(mib -> Long.parseLong(mib) << 20).orElse(0L),
        EngineSettings.DEFAULT
            .withWorkers(optional("query-workers").map(Integer::parseInt).orElse(1))
            .withArenaBytes(
                optional("query-memory-kib")
                    .map(kib -> Integer.parseInt(kib) << 10)
                    .orElse(EngineSettings.DEFAULT.arenaBytes())),
        optional("query-backlog-mib").map(Long::parseLong).orElse(1024L) << 20);
  }

  private static Secret parseTokenKey(String text) throws FormatException {
    byte[] key = Base64Url.decode(text, "key");
    if (key.length != Secret.SIZE) {
      throw new FormatException("it must be " + Secret.SIZE + " bytes in base64url");
    }
    return Secret.of(key);
  }

  private Optional<String> optional(String element) {
    return document.first(element).map(ConfigDocument.Entry::text);
  }

  /** An element that is absent is blamed on the root. */
  private int lineOf(String element) {
    return document.first(element).or(() -> document.first("propolis")).orElseThrow().line();
  }

  private <T> T required(String element, ValueParser<T> parser) throws StartException {
    try {
      return parser.parse(
          optional(element)
              .filter(text -> !text.isEmpty())
              .orElseThrow(() -> new FormatException("it is empty")));
    } catch (FormatException e) {
      throw document.fault(lineOf(element), "<" + element + "> is not valid: " + e.getMessage());
    }
  }

  private static byte[] contentOf(Path file) throws StartException {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] content = input.readNBytes(MAX_SIZE + 1);
      if (content.length > MAX_SIZE) {
        throw new StartException(file + " is larger than " + MAX_SIZE + " bytes");
      }
      return content;
    } catch (NoSuchFileException e) {
      throw new StartException(file + " is missing; start from conf/examples/config.xml");
    } catch (IOException e) {
      throw new StartException(file + " cannot be read: " + e);
    }
  }
}
