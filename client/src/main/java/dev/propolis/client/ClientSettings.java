package dev.propolis.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.internal.bootstrap.Access;
import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.bootstrap.PropertiesFile;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.PublisherKeys;
import dev.propolis.client.internal.e2e.SubscriberKeys;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.client.internal.session.ReconnectSettings;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.SessionSettings;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a builder is told beside its {@link Profile}, and the session that the two make. */
final class ClientSettings {

  @Nullable String clientIdSuffix;
  Duration sessionExpiry = Duration.ZERO;
  boolean cleanStart;
  Duration keepAlive = Duration.ofSeconds(60);
  @Nullable Consumer<ReceivedMessage> resumedHandler;
  @Nullable Duration maxMessageAge;
  @Nullable Supplier<Will> will;
  boolean reconnect = true;
  int maxPacketSize = MqttMessages.LARGEST_PACKET;
  Consumer<ClientEvent> eventListener = Events::log;

  @Nullable Set<TopicFilter> announced;
  @Nullable Path keyFile;

  Session newSession(Profile profile) {
    boolean mqtt311 = profile.mqtt311;
    if (mqtt311 && announced != null) {
      throw Failures.invalid("MQTT 3.1.1 cannot prove an offer in the ClientHello");
    }
    if (mqtt311
        && (profile.proofMethod == ProofMethod.CHALLENGE
            || maxPacketSize != MqttMessages.LARGEST_PACKET)) {
      throw Failures.invalid("MQTT 3.1.1 has neither a challenge nor a maximum packet size");
    }
    if (mqtt311 && cleanStart && !sessionExpiry.isZero()) {
      throw Failures.invalid("in MQTT 3.1.1 a session that starts clean cannot last");
    }
    String suffix = suffix();
    Events events = new Events(eventListener);
    Access access = profile.load();
    TokenSource tokens = access.ownTokens(suffix, sessionExpiry, events);
    Duration maxAge = requireNonNullElse(maxMessageAge, Inbox.Settings.usualMaxAge(sessionExpiry));
    Path keys = keyFile(profile.file);
    boolean lasting = !sessionExpiry.isZero();
    Supplier<Will> lastWill = will;
    SessionSettings settings =
        new SessionSettings(
            new ConnectSettings(
                suffix,
                sessionExpiry,
                cleanStart || !lasting,
                keepAlive,
                ConnectSettings.MAX_RECEIVE_MAXIMUM,
                maxPacketSize,
                () -> Optional.ofNullable(lastWill).map(ClientSettings::ask),
                List.of()),
            new ReconnectSettings(reconnect, profile.retryFirstConnect, profile.reconnectDelays),
            new Inbox.Settings(
                new Handlers(resumedHandler),
                lasting,
                maxAge,
                keys == null ? null : keys.resolveSibling(keys.getFileName() + ".marks")),
            InboundQueue.Limits.DEFAULT,
            new Mqtls.Settings(new PublisherKeys(), new SubscriberKeys(maxAge, keys), announced));
    return new Session(settings, tokens, new Connection(access.route()), events);
  }

  private @Nullable Path keyFile(@Nullable PropertiesFile file) {
    if (keyFile != null && sessionExpiry.isZero()) {
      throw Failures.invalid("an e2e key file is for a persistent session");
    }
    if (keyFile != null || file == null || sessionExpiry.isZero()) {
      return keyFile;
    }
    return file.path()
        .resolveSibling(file.path().getFileName() + suffix().replace(':', '.') + ".keys");
  }

  private String suffix() {
    if (clientIdSuffix != null) {
      return ":" + clientIdSuffix;
    }
    return sessionExpiry.isZero() ? ":" + Base64Url.encode(Entropy.bytes(9)) : "";
  }

  /** The application's exception may quote a payload, so only its type is passed on. */
  private static Will ask(Supplier<Will> will) {
    try {
      return requireNonNull(will.get());
    } catch (RuntimeException e) {
      throw Failures.invalid("the Will's supplier failed with " + e.getClass().getName());
    }
  }
}
