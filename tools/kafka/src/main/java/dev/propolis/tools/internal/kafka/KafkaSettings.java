package dev.propolis.tools.internal.kafka;

import dev.propolis.tools.internal.bridge.Lifetime;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The user's producer settings, and those that the bridge's promise rests on. */
final class KafkaSettings {
  private static final Map<String, String> FIXED =
      Map.of(
          ProducerConfig.ACKS_CONFIG,
          "all",
          ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
          "true",
          ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
          StringSerializer.class.getName(),
          ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG,
          ByteArraySerializer.class.getName());

  // Brokers queue meanwhile, so the bridge can outwait Kafka.
  private static final Map<String, String> DEFAULTS =
      Map.of(
          ProducerConfig.MAX_BLOCK_MS_CONFIG, Long.toString(Lifetime.SESSION_EXPIRY.toMillis()),
          ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
              Long.toString(Lifetime.SESSION_EXPIRY.toMillis()),
          ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, "false");

  private static final Pattern SAFE_TOKEN_ENDPOINT =
      Pattern.compile(
          "(?i)(https:|file:).*|http://(localhost|127(\\.[0-9]{1,3}){3}|\\[::1])(:[0-9]+)?(/.*)?");

  private KafkaSettings() {}

  static Properties read(Path file) throws IOException, CommandException {
    Properties settings = new Properties();
    try {
      settings.load(new StringReader(SmallFiles.read(file, SmallFiles.MAX_SIZE)));
    } catch (IllegalArgumentException e) {
      throw new CommandException(file + " has a malformed \\u escape");
    }
    if (settings.getProperty(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "").isBlank()) {
      throw new CommandException(file + " has no bootstrap.servers");
    }
    String protocol =
        settings.getProperty("security.protocol", "").strip().toUpperCase(Locale.ROOT);
    if (protocol.isEmpty()) {
      throw new CommandException(
          file
              + " has no security.protocol. Kafka's default would send opened messages without TLS; set SSL or SASL_SSL");
    } else if (protocol.endsWith("PLAINTEXT")) {
      Notices.say("opened messages go to Kafka without TLS, as " + file + " says");
    }
    requireHostNameCheck(file, settings);
    requireWellFormedLogin(file, settings);
    requireSafeTokenEndpoint(file, settings);
    for (Map.Entry<String, String> fixed : FIXED.entrySet()) {
      Object given = settings.put(fixed.getKey(), fixed.getValue());
      if (given != null && !given.toString().strip().equalsIgnoreCase(fixed.getValue())) {
        throw new CommandException(
            file + ": " + fixed.getKey() + " must be " + fixed.getValue() + ", or be left out");
      }
    }
    allowOAuthSources(settings);
    DEFAULTS.forEach(settings::putIfAbsent);
    return settings;
  }

  /**
   * Kafka reads only the URLs and files that its JVM allows, for programs whose settings come from
   * strangers. Ours come from the operator.
   */
  private static void allowOAuthSources(Properties settings) {
    allow(settings, "urls", SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL);
    allow(
        settings,
        "files",
        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_FILE,
        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_PRIVATE_KEY_FILE,
        SaslConfigs.SASL_OAUTHBEARER_ASSERTION_TEMPLATE_FILE);
  }

  private static void allow(Properties settings, String kind, String... keys) {
    System.getProperties()
        .putIfAbsent(
            "org.apache.kafka.sasl.oauthbearer.allowed." + kind,
            Stream.of(keys)
                .filter(settings::containsKey)
                .map(key -> settings.getProperty(key).strip())
                .collect(Collectors.joining(",")));
  }

  private static void requireHostNameCheck(Path file, Properties settings) throws CommandException {
    String key = SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG;
    if (!settings.getProperty(key, "https").strip().equalsIgnoreCase("https")) {
      throw new CommandException(
          file + ": " + key + " must be https, or any holder of a certificate could pose as Kafka");
    }
  }

  /** RFC 6749 section 3.2. Kafka itself would send the client's secret to any http URL. */
  private static void requireSafeTokenEndpoint(Path file, Properties settings)
      throws CommandException {
    String key = SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
    String url = settings.getProperty(key);
    if (url != null && !SAFE_TOKEN_ENDPOINT.matcher(url.strip()).matches()) {
      throw new CommandException(
          file + ": " + key + " must be https, or the client's secret would travel without TLS");
    }
  }

  /** Kafka's own message quotes the word that it stumbles over, which is often the password. */
  private static void requireWellFormedLogin(Path file, Properties settings)
      throws CommandException {
    String key = SaslConfigs.SASL_JAAS_CONFIG;
    String login = settings.getProperty(key, "");
    if (login.isBlank()) {
      return;
    }
    try {
      JaasContext.loadClientContext(Map.of(key, new Password(login)));
    } catch (IllegalArgumentException | KafkaException e) {
      throw new CommandException(
          file
              + ": "
              + key
              + " must name one login module that Kafka allows, as in: MODULE required username=\"NAME\" password=\"PASSWORD\";");
    }
  }
}
