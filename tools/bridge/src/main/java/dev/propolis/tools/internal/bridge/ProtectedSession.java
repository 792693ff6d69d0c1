package dev.propolis.tools.internal.bridge;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.bootstrap.Access;
import dev.propolis.client.internal.bootstrap.FileSettings;
import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.bootstrap.PropertiesFile;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.PublisherKeys;
import dev.propolis.client.internal.e2e.SubscriberKeys;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.client.internal.session.Goodbye;
import dev.propolis.client.internal.session.ReconnectSettings;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.SessionSettings;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.wire.Printable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * The sealing bridge's lasting session at the Propolis broker. It publishes on sealed and e2e
 * topics, and sees each packet before it leaves, so that none is plaintext however the policy
 * changes.
 */
final class ProtectedSession implements AutoCloseable {
  private static final Duration KEEP_ALIVE = Duration.ofMinutes(1);
  private static final int LARGEST_MQTT_PACKET = 268_435_460;

  private final Connection connection;
  private final Session session;
  private volatile List<Protection> protections = List.of();

  /** {@code handler} gets what the session has queued. */
  ProtectedSession(
      Path config, String name, Consumer<ReceivedMessage> handler, Consumer<ClientEvent> listener) {
    Events events = new Events(listener);
    Profile profile = FileSettings.ofClient(PropertiesFile.read(config));
    Access access = profile.load();
    TokenSource server = access.ownTokens(":" + name, Lifetime.SESSION_EXPIRY, events);
    Duration maxAge = Inbox.Settings.usualMaxAge(Lifetime.SESSION_EXPIRY);
    String keys = config.getFileName() + "." + name + ".keys";
    connection = new Connection(access.route());
    session =
        new Session(
            new SessionSettings(
                new ConnectSettings(
                    ":" + name,
                    Lifetime.SESSION_EXPIRY,
                    false,
                    KEEP_ALIVE,
                    ConnectSettings.MAX_RECEIVE_MAXIMUM,
                    LARGEST_MQTT_PACKET,
                    Optional::empty,
                    List.of()),
                new ReconnectSettings(true, false, profile.reconnectDelays),
                new Inbox.Settings(
                    new Handlers(handler), true, maxAge, config.resolveSibling(keys + ".marks")),
                InboundQueue.Limits.DEFAULT,
                new Mqtls.Settings(
                    new PublisherKeys(),
                    new SubscriberKeys(maxAge, config.resolveSibling(keys)),
                    null)),
            cnonce -> noteLevels(server.fetch(cnonce)),
            connection,
            events);
  }

  void connect() {
    await(session.connect());
  }

  void subscribe(String filter, Consumer<ReceivedMessage> handler) {
    await(
        session.subscribe(
            List.of(
                Mqtt5Subscription.builder().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE).build()),
            handler));
  }

  /** Publishes another broker's packet, or fails if its topic is plain. */
  CompletableFuture<Void> publish(Mqtt5Publish packet) {
    String topic = packet.getTopic().toString();
    if (Policy.levelOf(topic, protections) != ProtectionLevel.E2E) {
      return session.publish(MqttMessages.toSeal(packet));
    }
    // Refused, it would block the queue for good; dropped, it would be lost to today's subscribers.
    if (packet.isRetain()) {
      Filters.sayOnce(
          "messages on "
              + Printable.of(topic)
              + " are passed on without the retain flag, since that topic is e2e");
    }
    OptionalLong expiry = packet.getMessageExpiryInterval();
    Message message =
        MqttMessages.received(
            packet.extend().retain(false).build(),
            packet.getPayloadAsBytes(),
            MqttMessages.propertiesOf(packet),
            expiry.isPresent() ? Duration.ofSeconds(expiry.getAsLong()) : null);
    return session.publish(
        message, composed -> connection.exchanges().publish(requireEnvelope(composed, message)));
  }

  /** The topic can turn plain while a message waits. An envelope is longer than its payload. */
  static Mqtt5Publish requireEnvelope(Mqtt5Publish composed, Message message) {
    if (MqttMessages.sizeOf(composed) <= message.payloadSize()) {
      throw new PropolisException(
          PropolisException.Kind.PROTECTION_UNAVAILABLE,
          "the topic " + Printable.of(message.topic()) + " is no longer e2e",
          null);
    }
    return composed;
  }

  @Override
  public void close() {
    await(session.disconnect(Goodbye.NORMAL));
  }

  private Credentials noteLevels(Credentials credentials) {
    protections = credentials.grant().policy().protections();
    return credentials;
  }

  private static void await(CompletableFuture<?> call) {
    try {
      call.join();
    } catch (CompletionException e) {
      throw Failures.translate(e);
    }
  }
}
