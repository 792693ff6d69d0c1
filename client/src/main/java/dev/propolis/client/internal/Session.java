package dev.propolis.client.internal;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientConnectedContext;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientReconnector;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tls.Exporter;
import io.reactivex.disposables.Disposable;
import io.reactivex.schedulers.Schedulers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client's life: connecting, moving the connection to renewed credentials, reconnecting and
 * stopping. State changes under this object's lock, and nothing blocks while it is held.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
public final class Session implements Renewal.Listener {
  // A broker that accepts and then drops us must not reset the back-off.
  private static final Duration STABLE_CONNECTION = Duration.ofSeconds(30);
  private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(5);

  /** What the builder was told about the session. */
  public record Settings(
      String clientId,
      Duration expiry,
      @Nullable Consumer<ReceivedMessage> resumedHandler,
      Duration maxMessageAge,
      int maxPacketSize,
      @Nullable Message will,
      boolean reconnect,
      Consumer<ClientEvent> eventListener) {}

  private enum State {
    NEW,
    CONNECTING,
    CONNECTED,
    RECONNECTING,
    STOPPED
  }

  private final Settings settings;
  private final Supplier<Credentials> server;
  private final Transport transport;
  private final Keyring keyring = new Keyring();
  private final Composer composer = new Composer();
  private final Backoff backoff = new Backoff();
  private final Events events;
  private final Inbox inbox;
  private final Outbox outbox;
  private final Renewal renewal;
  private final Mqtt5AsyncClient mqtt;
  private final Disposable incoming;
  private final Subscriber subscriber;
  private final Calls calls = new Calls();

  private volatile State state = State.NEW;

  /** The credentials of the CONNECT or re-authentication that was last started. */
  private volatile @Nullable Credentials offered;

  private boolean switching;
  private long connectionNumber;
  private long connectedAtNanos;
  private int receiveMaximum;
  private CompletableFuture<Void> nextAttempt = new CompletableFuture<>();

  public Session(Settings settings, Supplier<Credentials> server, Transport transport) {
    this.settings = settings;
    this.server = server;
    this.transport = transport;
    events = new Events(settings.eventListener());
    inbox =
        new Inbox(
            new Inspector(keyring::opener, settings.maxMessageAge(), events),
            events,
            settings.resumedHandler());
    outbox = new Outbox(composer, this::send);
    renewal = new Renewal(server, keyring, this);
    mqtt =
        transport.newClient(
            builder ->
                builder
                    .identifier(settings.clientId())
                    .addConnectedListener(
                        context ->
                            onConnected(((Mqtt5ClientConnectedContext) context).getConnAck()))
                    .addDisconnectedListener(this::onDisconnected));
    subscriber = new Subscriber(mqtt, inbox, events);
    // The flow fails only when the session ends for good, which onDisconnected has reported.
    incoming =
        mqtt.toRx()
            .publishes(MqttGlobalPublishFilter.ALL, true)
            .observeOn(Schedulers.from(Threads.POOL), true)
            .subscribe(this::onPacket, ended -> {});
  }

  public synchronized CompletableFuture<Void> connect() {
    if (state != State.NEW) {
      return CompletableFuture.failedFuture(
          Failures.invalid(
              "connect was called before; a client that has stopped cannot start again"));
    }
    state = State.CONNECTING;
    return calls.start(
        () ->
            CompletableFuture.supplyAsync(server, Threads.POOL)
                .thenCompose(this::connectFirst)
                .whenComplete((connAck, failure) -> onFirstAttemptEnded()));
  }

  public CompletableFuture<Void> publish(Message message) {
    return state == State.NEW
        ? CompletableFuture.failedFuture(notConnected())
        : outbox.add(message);
  }

  public CompletableFuture<Void> subscribe(
      String subscription, Qos qos, Consumer<ReceivedMessage> handler) {
    return calls.start(
        () -> {
          requireStarted();
          return subscriber.subscribe(subscription, qos, handler, keyring.latest());
        });
  }

  public CompletableFuture<Void> unsubscribe(String subscription) {
    return calls.start(
        () -> {
          requireStarted();
          return subscriber.unsubscribe(subscription);
        });
  }

  public synchronized byte[] export(Exporter exporter) {
    if (state != State.CONNECTED) {
      throw notConnected();
    }
    return transport.export(exporter);
  }

  public CompletableFuture<Void> disconnect() {
    return stop(Failures.notConnected("the client has been disconnected"));
  }

  @Override
  public synchronized void onRenewed() {
    if (state == State.CONNECTED) {
      switchToLatest();
    }
  }

  @Override
  public void onRenewalFailed(PropolisException cause, boolean stillLive) {
    if (!stillLive && cause.kind() == PropolisException.Kind.TOKEN_REFUSED) {
      giveUp(cause);
      return;
    }
    events.aboutConnection(Kind.RENEWAL_FAILED, cause.getMessage());
    if (!stillLive) {
      outbox.failWaiting(
          new PropolisException(
              cause.kind(), "the grant has expired, and " + cause.getMessage(), cause));
    }
  }

  private synchronized CompletableFuture<?> connectFirst(Credentials credentials) {
    if (state != State.CONNECTING) {
      throw notConnected();
    }
    keyring.add(credentials);
    return mqtt.connect(offerLatest());
  }

  private synchronized void onFirstAttemptEnded() {
    if (state == State.CONNECTING) {
      state = State.NEW;
      outbox.failWaiting(notConnected());
    }
  }

  private Mqtt5Connect offerLatest() {
    Credentials credentials = keyring.latest();
    offered = credentials;
    Mqtt5ConnectBuilder connect =
        Mqtt5Connect.builder()
            .enhancedAuth(transport.mechanism(() -> requireNonNull(offered)))
            .cleanStart(settings.expiry().isZero())
            .sessionExpiryInterval(settings.expiry().toSeconds())
            .restrictions()
            .maximumPacketSize(settings.maxPacketSize())
            .applyRestrictions();
    // Without a hello, the broker would skip whatever sealed messages it has queued for us.
    SealingKey key =
        !settings.expiry().isZero() && credentials.mayReceiveSealed()
            ? credentials.requireSealingKey()
            : credentials.sealingKey();
    if (key != null) {
      connect =
          connect
              .userProperties()
              .add(SealedMqtt.HELLO_PROPERTY, Base64Url.encode(key.hello().toByteArray()))
              .applyUserProperties();
    }
    Message will = settings.will();
    return (will == null ? connect : connect.willPublish(composer.will(will, credentials))).build();
  }

  private synchronized void onConnected(Mqtt5ConnAck connAck) {
    switch (state) {
      case CONNECTING -> renewal.start();
      case RECONNECTING -> {
        events.aboutConnection(Kind.RECONNECTED, "the connection is back");
        subscriber.confirmAll();
      }
      default -> {
        var unused = mqtt.disconnect();
        return;
      }
    }
    state = State.CONNECTED;
    connectedAtNanos = System.nanoTime();
    receiveMaximum = connAck.getRestrictions().getReceiveMaximum();
    switchToLatest();
  }

  /** Moves the live connection to the newest credentials. Publishes wait until it is there. */
  private void switchToLatest() {
    if (switching) {
      return;
    }
    Credentials latest = keyring.latest();
    if (offered == latest) {
      outbox.resume(latest, receiveMaximum);
      return;
    }
    switching = true;
    offered = latest;
    outbox.pause();
    long connection = connectionNumber;
    var unused =
        mqtt.reauth()
            .thenCompose(done -> sendHello(latest))
            .whenComplete((done, failure) -> onSwitched(connection, failure));
  }

  private CompletableFuture<?> sendHello(Credentials credentials) {
    SealingKey key = credentials.sealingKey();
    return key == null
        ? CompletableFuture.completedFuture(null)
        : send(
            Mqtt5Publish.builder()
                .topic(SealedMqtt.HELLO_TOPIC)
                .qos(MqttQos.AT_LEAST_ONCE)
                .payload(key.hello().toByteArray())
                .build());
  }

  private synchronized void onSwitched(long connection, @Nullable Throwable failure) {
    if (connection != connectionNumber || state != State.CONNECTED) {
      return;
    }
    switching = false;
    PropolisException cause = failure == null ? null : Failures.translate(failure);
    if (cause != null && cause.kind() == PropolisException.Kind.CONNECTION) {
      return;
    }
    if (cause != null) {
      // The token is in place, so plain topics work. Each sealed publish will fail with its cause.
      events.aboutConnection(Kind.RENEWAL_FAILED, cause.getMessage());
    }
    switchToLatest();
  }

  private synchronized void onDisconnected(MqttClientDisconnectedContext context) {
    outbox.pause();
    connectionNumber++;
    switching = false;
    if (state != State.CONNECTED && state != State.RECONNECTING) {
      return;
    }
    PropolisException cause = Failures.translate(context.getCause());
    if (!settings.reconnect()) {
      giveUp(cause);
      return;
    }
    if (state == State.CONNECTED
        && System.nanoTime() - connectedAtNanos > STABLE_CONNECTION.toNanos()) {
      backoff.reset();
    }
    if (cause.reasonCode().orElse(0) == Failures.NOT_AUTHORIZED) {
      renewal.request();
    }
    state = State.RECONNECTING;
    events.aboutConnection(Kind.CONNECTION_LOST, cause.getMessage());
    CompletableFuture<Void> attempt = new CompletableFuture<>();
    nextAttempt = attempt;
    Threads.after(backoff.next())
        .execute(
            () -> {
              var unused = keyring.awaitLive();
              attempt.complete(null);
            });
    Mqtt5ClientReconnector reconnector =
        ((Mqtt5ClientDisconnectedContext) context).getReconnector();
    reconnector.reconnectWhen(attempt, (done, failure) -> prepareReconnect(reconnector));
  }

  private synchronized void prepareReconnect(Mqtt5ClientReconnector reconnector) {
    try {
      if (state == State.RECONNECTING) {
        requireSafeResend();
        reconnector.connect(offerLatest());
        return;
      }
    } catch (PropolisException e) {
      giveUp(e);
    }
    reconnector.reconnect(false);
  }

  /** In a resumed session the MQTT client sends its unacknowledged packets again, as they were. */
  private void requireSafeResend() {
    if (!settings.expiry().isZero()
        && outbox.hasPlaintextAgainst(keyring.latest().grant().policy())) {
      throw new PropolisException(
          PropolisException.Kind.PROTECTION_UNAVAILABLE,
          "resuming would send plaintext again to a topic that is no longer plain; build a new client",
          null);
    }
  }

  private void onPacket(Mqtt5Publish packet) {
    // Without a live grant the packet stays unacknowledged, and so stays with the broker.
    keyring
        .awaitLive()
        .ifPresent(
            credentials -> {
              inbox.deliver(packet, credentials);
              packet.acknowledge();
            });
  }

  private CompletableFuture<?> send(Mqtt5Publish packet) {
    return mqtt.publish(packet)
        .thenCompose(
            (Mqtt5PublishResult result) ->
                result
                    .getError()
                    .map(CompletableFuture::failedFuture)
                    .orElseGet(() -> CompletableFuture.completedFuture(result)));
  }

  private synchronized void giveUp(PropolisException cause) {
    if (state != State.STOPPED) {
      events.aboutConnection(Kind.STOPPED, cause.getMessage());
      var unused = stop(cause);
    }
  }

  private synchronized CompletableFuture<Void> stop(PropolisException cause) {
    if (state == State.STOPPED) {
      return CompletableFuture.completedFuture(null);
    }
    boolean connected = mqtt.getState().isConnected();
    state = State.STOPPED;
    renewal.stop();
    keyring.close();
    outbox.close(cause);
    calls.failAll(cause);
    nextAttempt.complete(null);
    CompletableFuture<Void> goodbye =
        connected ? mqtt.disconnect() : CompletableFuture.completedFuture(null);
    // A failure to say goodbye is no error. Ending the flow any sooner would acknowledge what it
    // holds.
    return goodbye
        .orTimeout(DISCONNECT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(failure -> null)
        .thenRunAsync(incoming::dispose, Threads.POOL);
  }

  private void requireStarted() {
    if (state != State.CONNECTED && state != State.RECONNECTING) {
      throw notConnected();
    }
  }

  private PropolisException notConnected() {
    return Failures.notConnected(
        state == State.STOPPED ? "the client has stopped" : "the client is not connected");
  }
}
