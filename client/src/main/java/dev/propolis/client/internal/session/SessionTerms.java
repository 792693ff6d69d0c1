package dev.propolis.client.internal.session;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5Disconnect;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5DisconnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5DisconnectReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Will;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.OwnRefusals;
import dev.propolis.client.internal.credentials.SealingKey;
import dev.propolis.client.internal.outgoing.Composer;
import dev.propolis.client.internal.queries.Sources;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.client.internal.transport.ShortConnections;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.stream.QueryNotice;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks of the broker when it connects: the session, the hello and the Will.
 *
 * <p>A client that cannot re-authenticate takes up a new token by reconnecting. So that no message
 * is lost in between, it has the broker keep its session even if the application did not ask for
 * that, and ends the session itself.
 */
final class SessionTerms {
  private static final Duration HANDOVER_EXPIRY = Duration.ofSeconds(60);

  private final ConnectSettings settings;
  private final Route route;
  private final Connection connection;
  private final Composer composer;
  private final Sources sources;
  private final OwnRefusals refusals;
  private final ShortConnections shortConnections;
  private volatile @Nullable Will will;

  SessionTerms(
      ConnectSettings settings,
      Connection connection,
      Composer composer,
      Sources sources,
      OwnRefusals refusals) {
    this.refusals = refusals;
    this.sources = sources;
    this.settings = settings;
    this.connection = connection;
    route = connection.route();
    this.composer = composer;
    shortConnections = new ShortConnections(route, connection.addresses());
  }

  String clientId(Credentials credentials) {
    return credentials.clientId(settings.clientIdSuffix());
  }

  boolean isPersistent() {
    return !settings.sessionExpiry().isZero();
  }

  boolean resumesAtStart() {
    return !settings.cleanStart();
  }

  boolean outlasts(Goodbye goodbye) {
    return !requireNonNullElse(goodbye.sessionExpiry(), settings.sessionExpiry()).isZero();
  }

  /** Blocks for what must be done at the broker before the CONNECT. */
  void prepare(Credentials credentials, boolean resume) {
    Optional.ofNullable(credentials.access()).ifPresent(shortConnections::uploadIfNeeded);
    if (!resume) {
      endHandoverSession(credentials);
    }
  }

  /** Asks for the Will of the next connection. */
  void chooseWill() {
    Will next = settings.will().get().orElse(null);
    if (route.mqtt311() && next != null && !next.delay().isZero()) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry a Will's delay");
    }
    will = next;
  }

  /** The MQTT client would leave out, without a word, what MQTT 3.1.1 cannot carry. */
  void checkOptions(Mqtt5Subscription wanted) {
    if (!route.mqtt311()) {
      return;
    }
    if (wanted.isNoLocal()) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry No Local");
    } else if (wanted.isRetainAsPublished()) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry Retain As Published");
    } else if (wanted.getRetainHandling() != Mqtt5RetainHandling.SEND) {
      throw Failures.invalid("MQTT 3.1.1 cannot carry Retain Handling");
    }
  }

  Mqtt5Connect complete(
      Mqtt5ConnectBuilder authenticated,
      Credentials credentials,
      boolean resume,
      List<Mqtt5UserProperty> proofs) {
    try {
      return withTerms(authenticated, credentials, resume, proofs);
    } catch (PropolisException e) {
      refusals.onConnect(e);
      throw e;
    }
  }

  private Mqtt5Connect withTerms(
      Mqtt5ConnectBuilder authenticated,
      Credentials credentials,
      boolean resume,
      List<Mqtt5UserProperty> proofs) {
    long expiry = expirySeconds(credentials);
    Mqtt5ConnectBuilder connect =
        authenticated
            // MQTT 3.1.1 has one flag for both: a session that starts clean ends with its
            // connection.
            .cleanStart(route.mqtt311() ? expiry == 0 : !resume)
            .sessionExpiryInterval(expiry)
            .keepAlive((int) settings.keepAlive().toSeconds())
            .restrictions()
            .receiveMaximum(settings.receiveMaximum())
            .maximumPacketSize(settings.maxPacketSize())
            .applyRestrictions();
    // Without a hello, the broker would skip whatever sealed messages it has queued for us.
    SealingKey key =
        isPersistent() && credentials.mayReceiveSealed()
            ? credentials.requireSealingKey()
            : credentials.sealingKey();
    List<Mqtt5UserProperty> properties = new ArrayList<>(proofs);
    properties.addAll(MqttMessages.toMqtt(settings.userProperties()).asList());
    properties.add(
        Mqtt5UserProperty.of(SealedMqtt.ENVELOPES_PROPERTY, SealedMqtt.ENVELOPES_VERSION));
    // The broker counts those that ask, and a stand-in is no rival to the client's other
    // connections.
    if (credentials.access() != null && !sources.isStandingIn()) {
      properties.add(Mqtt5UserProperty.of(QueryNotice.PROPERTY, "1"));
    }
    if (key != null) {
      properties.add(
          Mqtt5UserProperty.of(
              SealedMqtt.HELLO_PROPERTY, Base64Url.encode(key.hello().toByteArray())));
    }
    connect = connect.userProperties(Mqtt5UserProperties.of(properties));
    Will will = this.will;
    if (will == null) {
      return connect.build();
    }
    return connect
        .willPublish(
            composer
                .will(will.message(), credentials)
                .asWill()
                .extendAsWill()
                .delayInterval(will.delay().toSeconds())
                .build())
        .build();
  }

  /** Disconnects for good. The future fails if the broker did not hear it. */
  CompletableFuture<Void> leave(Credentials credentials, Goodbye goodbye) {
    // MQTT 3.1.1 section 3.14.4: every DISCONNECT discards the Will.
    CompletableFuture<Void> left =
        route.mqtt311() && goodbye.withWill()
            ? connection.transport().abort()
            : connection.mqtt().disconnect(packetOf(goodbye));
    return left.whenCompleteAsync((done, failure) -> endHandoverSession(credentials), Threads.POOL);
  }

  private Mqtt5Disconnect packetOf(Goodbye goodbye) {
    Mqtt5DisconnectBuilder packet =
        Mqtt5Disconnect.builder()
            .reasonCode(
                goodbye.withWill()
                    ? Mqtt5DisconnectReasonCode.DISCONNECT_WITH_WILL_MESSAGE
                    : Mqtt5DisconnectReasonCode.NORMAL_DISCONNECTION);
    if (goodbye.sessionExpiry() != null) {
      packet = packet.sessionExpiryInterval(goodbye.sessionExpiry().toSeconds());
    } else if (!isPersistent() && route.handsOver()) {
      packet = packet.sessionExpiryInterval(0);
    }
    return packet.build();
  }

  private void endHandoverSession(Credentials credentials) {
    if (route.mqtt311() && route.handsOver() && !isPersistent() && credentials.maySubscribe()) {
      shortConnections.endSession(clientId(credentials), credentials);
    }
  }

  private long expirySeconds(Credentials credentials) {
    if (!isPersistent() && (!route.handsOver() || !credentials.maySubscribe())) {
      return 0;
    } else if (route.mqtt311()) {
      return Mqtt5Connect.NO_SESSION_EXPIRY;
    }
    return (isPersistent() ? settings.sessionExpiry() : HANDOVER_EXPIRY).toSeconds();
  }
}
