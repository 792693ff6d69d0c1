package dev.propolis.client.internal.session;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.lifecycle.MqttClientReconnector;
import com.hivemq.client.mqtt.lifecycle.MqttDisconnectSource;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientState;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.credentials.SealingKey;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.outgoing.Outbox;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.client.internal.transport.Transport;
import dev.propolis.protocol.internal.ace.QueueOverflow;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.Exporter;
import java.security.PublicKey;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The connection to the broker: opening it, moving it to renewed credentials, and following the
 * {@link Reconnector} when it ends. State changes under this object's lock, and nothing blocks
 * while it is held.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class Link implements Connection.Listener, Renewal.Listener {
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

  /** Hears what becomes of the connection, under its lock. */
  interface Listener {
    void onConnected(Credentials credentials);

    /**
     * The broker has these credentials. {@code inDoubt} picks the subscriptions it may have lost.
     */
    void onAuthenticated(Credentials credentials, Predicate<TopicFilter> inDoubt);

    void onHopeless(PropolisException cause);
  }

  private enum State {
    DOWN,
    UP,
    REAUTHENTICATING,
    HANDING_OVER,
    RECONNECTING,
    CLOSED
  }

  private final Route route;
  private final SessionTerms terms;
  private final Keyring keyring;
  private final Renewal renewal;
  private final Reconnector reconnector;
  private final Resumption resumption;
  private final Outbox outbox;
  private final InboundQueue inbound;
  private final Mqtls mqtls;
  private final Events events;
  private final Connection connection;
  private final Transport transport;
  private final Mqtt5AsyncClient mqtt;
  private final Queue<CompletableFuture<Credentials>> awaitingAuthentication = new ArrayDeque<>();

  /** The credentials of the CONNECT or re-authentication that was last started. */
  private volatile @Nullable Credentials presented;

  private @Nullable Listener listener;
  private State state = State.DOWN;
  private Goodbye goodbye = Goodbye.NORMAL;
  private long connectionNumber;
  private int receiveMaximum;

  Link(
      Connection connection,
      ReconnectSettings reconnects,
      SessionTerms terms,
      Renewal renewal,
      Outbox outbox,
      InboundQueue inbound,
      Mqtls mqtls,
      Events events) {
    route = connection.route();
    this.connection = connection;
    this.terms = terms;
    this.renewal = renewal;
    this.outbox = outbox;
    this.inbound = inbound;
    this.mqtls = mqtls;
    this.events = events;
    keyring = renewal.keyring();
    transport = connection.transport();
    mqtt = connection.mqtt();
    resumption = new Resumption(connection, outbox);
    reconnector = new Reconnector(renewal, this::prepare, events, reconnects, System::nanoTime);
  }

  /** Makes the first connection. If that fails, it may be called again. */
  synchronized CompletableFuture<Mqtt5ConnAck> open(Credentials credentials, Listener heard) {
    if (state != State.DOWN) {
      throw Failures.notConnected("the client has stopped");
    }
    listener = heard;
    terms.chooseWill();
    return connection.connect(present(credentials, terms.resumesAtStart()), this);
  }

  synchronized boolean hasOpened() {
    return state != State.DOWN && state != State.CLOSED;
  }

  synchronized ClientState state() {
    return switch (state) {
      case DOWN -> ClientState.CONNECTING;
      case UP, REAUTHENTICATING, HANDING_OVER -> ClientState.CONNECTED;
      case RECONNECTING -> ClientState.RECONNECTING;
      case CLOSED -> ClientState.STOPPED;
    };
  }

  synchronized boolean sessionPresent() {
    return resumption.sessionPresent();
  }

  /** Completes, in the order of the calls, once the broker has the newest credentials. */
  synchronized CompletableFuture<Credentials> authenticated() {
    if (state == State.UP) {
      return CompletableFuture.completedFuture(presented());
    }
    CompletableFuture<Credentials> authenticated = new CompletableFuture<>();
    awaitingAuthentication.add(authenticated);
    return authenticated;
  }

  synchronized byte[] export(Exporter exporter) {
    if (state != State.UP && state != State.REAUTHENTICATING) {
      throw Failures.notConnected("the client is not connected");
    }
    return transport.export(exporter);
  }

  @Override
  public synchronized void onRenewed() {
    if (state == State.UP) {
      switchToLatest();
    }
  }

  @Override
  public void onRenewalFailed(PropolisException cause, boolean stillLive) {
    if (!stillLive && cause.kind() == PropolisException.Kind.TOKEN_REFUSED) {
      listener().onHopeless(cause);
    } else {
      events.report(ClientEvent.Kind.RENEWAL_FAILED, cause);
    }
  }

  /** Ends the connection for good. The future fails if the broker did not hear that. */
  synchronized CompletableFuture<Void> close(PropolisException cause, Goodbye goodbye) {
    boolean hasSession = mqtt.getState().isConnected() || resumption.isHandingOver();
    state = State.CLOSED;
    this.goodbye = goodbye;
    reconnector.stop(cause);
    return hasSession ? terms.leave(presented(), goodbye) : CompletableFuture.completedFuture(null);
  }

  private synchronized Listener listener() {
    return requireNonNull(listener);
  }

  private Credentials presented() {
    return requireNonNull(presented);
  }

  private void prepare(Credentials credentials, boolean resume) {
    try {
      terms.prepare(credentials, resume);
    } catch (PropolisException e) {
      connection.addresses().onFailure(e);
      throw e;
    }
  }

  private Mqtt5Connect present(Credentials credentials, boolean resume) {
    presented = credentials;
    Mqtls.ClientHelloContent clientHello = mqtls.onConnecting(credentials);
    ClientHelloExtension extension = clientHello == null ? null : clientHello.extension();
    Mqtt5ConnectBuilder connect =
        transport.authenticate(
            mqtt, terms.clientId(credentials), this::presented, this::onAuthAnswer, extension);

    return terms.complete(
        connect,
        credentials,
        resume,
        clientHello != null && clientHello.extension().offer() != null
            ? List.of(transport.offerProof(clientHello.signer()))
            : List.of());
  }

  private void onAuthAnswer(Mqtt5UserProperties properties) {
    renewal.onHints(properties);
    reportOverflow(properties);
  }

  private void reportOverflow(Mqtt5UserProperties properties) {
    MqttMessages.property(properties, QueueOverflow.PROPERTY)
        .ifPresent(
            count ->
                events.report(
                    new ClientEvent(
                        ClientEvent.Kind.QUEUE_OVERFLOW,
                        null,
                        "the broker has dropped "
                            + Printable.of(count)
                            + " messages, since their queue was full")));
  }

  @Override
  public synchronized void onConnected(Mqtt5ConnAck connAck) {
    if (state == State.CLOSED) {
      var unused = terms.leave(presented(), goodbye);
      return;
    } else if (state == State.DOWN) {
      resumption.onFirstConnection(connAck.isSessionPresent());
      renewal.start(this);
    } else {
      resumption.onReconnected(connAck.isSessionPresent(), presented().grant().policy());
    }
    if (connAck.getEnhancedAuth().isEmpty()) {
      reportOverflow(connAck.getUserProperties());
    }

    receiveMaximum = connAck.getRestrictions().getReceiveMaximum();
    reconnector.onConnected();
    listener().onConnected(presented());
    mqtls.onConnected(transport.extensionWasTaken(), connAck.isSessionPresent());
    switchToLatest();
  }

  /** Moves the live connection to the newest credentials. Publishes wait until it is there. */
  private void switchToLatest() {
    Credentials latest = keyring.latest();
    AccessToken token = latest.access();
    if (presented == latest || token == null) {
      presented = latest;
      onAuthenticated(latest);
      return;
    }
    outbox.pause();
    long number = connectionNumber;
    if (!route.handsOver() && isMeantForThisBroker(token)) {
      state = State.REAUTHENTICATING;
      presented = latest;
      // A re-authentication that fails ends the connection.
      var unused =
          inbound.readUntil(
              mqtt.reauth()
                  .thenCompose(
                      done ->
                          sendHello(latest)
                              .whenComplete((sent, failure) -> onSwitched(number, failure))));
    } else {
      state = State.HANDING_OVER;
      var unused =
          inbound
              .readUntil(
                  outbox
                      .drained()
                      .completeOnTimeout(null, DRAIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS))
              .thenRunAsync(() -> hangUp(number), Threads.POOL);
    }
  }

  /**
   * A challenge can be relayed, so a token with another key's pin is not shown on this connection.
   */
  private boolean isMeantForThisBroker(AccessToken token) {
    PublicKey pin = token.brokerKey();
    return pin == null
        || Arrays.equals(
            pin.getEncoded(), transport.brokerCertificate().getPublicKey().getEncoded());
  }

  private void onAuthenticated(Credentials credentials) {
    state = State.UP;
    listener().onAuthenticated(credentials, resumption.takeDoubts());
    mqtls.onAuthenticated(credentials);

    while (!awaitingAuthentication.isEmpty()) {
      awaitingAuthentication.remove().complete(credentials);
    }
    outbox.resume(credentials, receiveMaximum);
  }

  private CompletableFuture<?> sendHello(Credentials credentials) {
    SealingKey key = credentials.sealingKey();
    return key == null
        ? CompletableFuture.completedFuture(null)
        : connection
            .exchanges()
            .publish(
                Mqtt5Publish.builder()
                    .topic(SealedMqtt.HELLO_TOPIC)
                    .qos(MqttQos.AT_LEAST_ONCE)
                    .payload(key.hello().toByteArray())
                    .build());
  }

  private synchronized void onSwitched(long number, @Nullable Throwable failure) {
    PropolisException cause = failure == null ? null : Failures.translate(failure);
    if (number != connectionNumber
        || state != State.REAUTHENTICATING
        || (cause != null && cause.kind() == PropolisException.Kind.CONNECTION)) {
      return;
    }
    if (cause != null) {
      // The token is in place, so plain topics work. Each sealed publish will fail with its cause.
      events.report(ClientEvent.Kind.RENEWAL_FAILED, cause);
    }
    switchToLatest();
  }

  private synchronized void hangUp(long number) {
    if (number == connectionNumber && state == State.HANDING_OVER) {
      var unused = mqtt.disconnect();
    }
  }

  @Override
  public synchronized void onDisconnected(MqttClientDisconnectedContext context) {
    outbox.pause();
    mqtls.onDisconnected();
    connectionNumber++;
    if (!hasOpened()) {
      return;
    }
    boolean wasUp = state != State.RECONNECTING;
    state = State.RECONNECTING;
    CompletableFuture<Reconnector.Attempt> next;
    boolean handover = context.getSource() == MqttDisconnectSource.USER;
    if (handover) {
      resumption.onHandover();
      next = reconnector.afterHandover();
    } else {
      PropolisException cause = Failures.translate(Transport.causeOf(context));
      if (!wasUp) {
        connection.addresses().onFailure(cause);
      }
      boolean closedWithoutAWord = wasUp && route.mqtt311();
      if (closedWithoutAWord) {
        outbox.onUnexplainedLoss();
      }
      next =
          reconnector.afterLoss(
              cause,
              presented(),
              closedWithoutAWord || (!wasUp && Failures.isRefusalInTls(cause)),
              resumption.isHandingOver() || terms.isPersistent());
    }
    MqttClientReconnector control = context.getReconnector();
    control.reconnectWhen(
        next, (attempt, failure) -> reconnect(control, handover, attempt, failure));
  }

  private synchronized void reconnect(
      MqttClientReconnector control,
      boolean handover,
      Reconnector.Attempt attempt,
      @Nullable Throwable failure) {
    try {
      if (failure != null) {
        throw Failures.translate(failure);
      } else if (state == State.RECONNECTING) {
        // The application does not hear of a handover, so it could not follow a new Will.
        if (!handover) {
          terms.chooseWill();
        }
        resumption.withdrawWhatMayNotBeResent(attempt.resume(), keyring.latest());
        Transport.reconnectWith(mqtt, control, present(attempt.credentials(), attempt.resume()));
        return;
      }
    } catch (RuntimeException e) {
      listener().onHopeless(Failures.translate(e));
    }
    control.reconnect(false);
  }
}
