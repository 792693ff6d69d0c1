package dev.propolis.cli.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.bootstrap.FileSettings;
import dev.propolis.client.internal.bootstrap.PropertiesFile;
import dev.propolis.tools.internal.common.CommandException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Mosquitto's options for the session and the Will. */
final class SessionOptions {
  private static final long FOR_EVER = 0xFFFF_FFFFL;

  @Option(
      names = {"-c", "--disable-clean-session"},
      description = "Resume the session, and have the broker keep it.")
  boolean resume;

  @Option(
      names = {"-i", "--id"},
      paramLabel = "ID",
      description = "Use the Client Identifier NAME:ID.")
  @Nullable String id;

  @Option(
      names = {"-x", "--session-expiry-interval"},
      paramLabel = "SECONDS",
      description =
          "Keep the session this long after leaving; -1 is for ever. Default: -1 with -c, else 0.")
  @Nullable String expiry;

  @Option(
      names = {"-k", "--keepalive"},
      paramLabel = "SECONDS",
      description = "The keep-alive. Default: 60.")
  int keepAliveSeconds = 60;

  @Option(
      names = "--will-topic",
      paramLabel = "TOPIC",
      description = "Have the broker publish here if the connection breaks.")
  @Nullable String willTopic;

  @Option(
      names = "--will-payload",
      paramLabel = "TEXT",
      description = "The Will's payload. Default: empty.")
  @Nullable String willPayload;

  @Option(names = "--will-qos", paramLabel = "QOS", description = "The Will's QoS. Default: 0.")
  @Nullable Integer willQos;

  @Option(names = "--will-retain", description = "Have the broker retain the Will.")
  boolean willRetain;

  /** {@code queued} gets what a resumed session has for no handler of this run. */
  PropolisClientBuilder applyTo(
      PropolisClientBuilder builder, Path config, Consumer<ReceivedMessage> queued)
      throws CommandException {
    builder.keepAlive(Duration.ofSeconds(keepAliveSeconds));
    if (id != null) {
      builder.clientIdSuffix(withoutName(id, config));
    }
    long seconds = expirySeconds();
    if (resume || seconds > 0) {
      // The library resumes only a session that lasts, if only for a second.
      builder
          .persistentSession(Duration.ofSeconds(Math.max(1, seconds)), queued)
          .cleanStart(!resume);
    }
    if (willTopic != null) {
      builder.will(
          Message.builder(willTopic)
              .payload(requireNonNullElse(willPayload, "").getBytes(UTF_8))
              .qos(ClientOptions.qosOf("--will-qos", requireNonNullElse(willQos, 0)))
              .retain(willRetain)
              .build());
    } else if (willPayload != null || willQos != null || willRetain) {
      throw new CommandException("--will-payload, --will-qos and --will-retain need --will-topic");
    }
    return builder;
  }

  private long expirySeconds() throws CommandException {
    String text = requireNonNullElse(expiry, resume ? "-1" : "0");
    if (text.equals("-1") || text.equals("∞")) {
      return FOR_EVER;
    }
    if (!text.matches("[0-9]{1,10}") || Long.parseLong(text) > FOR_EVER) {
      throw new CommandException("-x must be from 0 to " + FOR_EVER + " seconds, or -1 for ever");
    }
    return Long.parseLong(text);
  }

  /** Takes a whole Client Identifier too, as the broker's log shows it. */
  private static String withoutName(String id, Path config) {
    return FileSettings.clientName(PropertiesFile.read(config))
        .map(name -> name + ":")
        .filter(id::startsWith)
        .map(prefix -> id.substring(prefix.length()))
        .orElse(id);
  }
}
