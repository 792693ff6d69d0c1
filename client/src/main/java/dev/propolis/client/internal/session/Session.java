package dev.propolis.client.internal.session;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.ControlChannel;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.Acknowledgements;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.incoming.Inspector;
import dev.propolis.client.internal.incoming.ReplayGuard;
import dev.propolis.client.internal.outgoing.Composer;
import dev.propolis.client.internal.outgoing.Outbox;
import dev.propolis.client.internal.replay.CatchUp;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.tls.Exporter;
import io.reactivex.Flowable;
import io.reactivex.disposables.Disposable;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A client's life: it joins the parts, takes the application's calls, and stops. */
public final class Session implements Renewal.Listener, Link.Listener {
  private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(5);

  // The first token has no cnonce, and any token can be overtaken by a change of policy.
  private static final Set<RefusalReason> WORTH_A_SECOND_TOKEN =
      Set.of(RefusalReason.CNONCE_STALE, RefusalReason.POLICY_CHANGED);

  private enum State {
    NEW,
    STARTED,
    STOPPED
  }

  private final Keyring keyring = new Keyring();
  private final Calls calls = new Calls();
  private final Acknowledgements acknowledgements = new Acknowledgements(this::onWorkFailed);
  private final AtomicReference<State> state = new AtomicReference<>(State.NEW);
  private final CatchUp catchUp = new CatchUp(System::nanoTime);
  private final TokenSource server;
  private final Events events;
  private final SessionTerms terms;
  private final Subscriptions subscriptions;
  private final Inbox inbox;
  private final InboundQueue inbound;
  private final Renewal renewal;
  private final Outbox outbox;
  private final Link link;
  private final Subscriber subscriber;
  private final Mqtls mqtls;

  private final Disposable incoming;

  public Session(SessionSettings settings, TokenSource server, Route route, Events events) {
    this.server = server;
    this.events = events;
    mqtls =
        new Mqtls(
            settings.e2e(),
            new ControlChannel(this::mqtt, this::clientId),
            this::filters,
            this::onOfferOutdated,
            events);
    Composer composer = new Composer(route.mqtt311(), mqtls.publishing());
    terms = new SessionTerms(settings, route, composer);
    inbound = new InboundQueue(this::pauseReading, events);
    subscriptions = new Subscriptions(terms.resumesAtStart());
    ReplayGuard replays =
        new ReplayGuard(
            settings.maxMessageAge(),
            settings.marksFile(),
            subscriptions,
            catchUp,
            events,
            acknowledgements);
    inbox =
        new Inbox(
            new Inspector(keyring::opener, mqtls.reading(), replays, events, acknowledgements),
            events,
            settings.resumedHandler(),
            acknowledgements,
            inbound,
            mqtls);
    renewal = new Renewal(server, keyring, this);
    outbox = new Outbox(composer, this::send, this::renewAfterRefusal);
    Reconnector reconnector =
        new Reconnector(
            keyring, renewal, terms::prepare, events, settings.reconnect(), System::nanoTime);
    link =
        new Link(route, terms, keyring, renewal, reconnector, outbox, inbound, mqtls, events, this);
    subscriber = new Subscriber(link, renewal, inbox, subscriptions, mqtls, events);

    // The MQTT client fails its flow only when the session ends for good, which the link reports.
    incoming =
        link.mqtt()
            .toRx()
            .publishes(MqttGlobalPublishFilter.ALL, true)
            .onErrorResumeNext(Flowable.empty())
            .subscribe(this::onArrival, this::onFlowFailed);
  }

  public CompletableFuture<Void> connect() {
    if (!state.compareAndSet(State.NEW, State.STARTED)) {
      return CompletableFuture.failedFuture(
          Failures.invalid(
              "connect was called before; a client that has stopped cannot start again"));
    }
    return calls.start(
        () ->
            open()
                .exceptionallyCompose(
                    failure ->
                        Failures.isFor(Failures.translate(failure), WORTH_A_SECOND_TOKEN)
                            ? open()
                            : CompletableFuture.failedFuture(failure))
                .whenComplete(
                    (done, failure) -> {
                      if (failure != null && state.compareAndSet(State.STARTED, State.NEW)) {
                        outbox.failWaiting(notConnected());
                      }
                    }));
  }

  public CompletableFuture<Void> publish(Message message) {
    return state.get() == State.NEW
        ? CompletableFuture.failedFuture(notConnected())
        : inbound.readUntil(outbox.add(message));
  }

  public CompletableFuture<Void> subscribe(
      String subscription, Qos qos, Consumer<ReceivedMessage> handler) {
    return onceOpened(() -> subscriber.subscribe(subscription, qos, handler));
  }

  public CompletableFuture<Void> unsubscribe(String subscription) {
    return onceOpened(() -> subscriber.unsubscribe(subscription));
  }

  public CompletableFuture<Void> renew() {
    return onceOpened(() -> renewal.request().thenCompose(renewed -> link.authenticated()));
  }

  public TokenSource server() {
    return server;
  }

  /**
   * Returns the time that a message would be sent with, or the device's own before the first token.
   */
  public Instant now() {
    return keyring
        .latestIfAny()
        .map(credentials -> credentials.time().estimate())
        .orElseGet(Instant::now);
  }

  public boolean hasStopped() {
    return state.get() == State.STOPPED;
  }

  public byte[] export(Exporter exporter) {
    return link.export(exporter);
  }

  public CompletableFuture<Void> disconnect() {
    return state.getAndSet(State.STOPPED) == State.STOPPED
        ? CompletableFuture.completedFuture(null)
        : stop(Failures.notConnected("the client has been disconnected"));
  }

  @Override
  public void onRenewed() {
    link.onRenewed();
  }

  @Override
  public void onRenewalFailed(PropolisException cause, boolean stillLive) {
    if (!stillLive && cause.kind() == PropolisException.Kind.TOKEN_REFUSED) {
      onHopeless(cause);
      return;
    }
    events.report(ClientEvent.Kind.RENEWAL_FAILED, cause);
  }

  @Override
  public void onConnected(Credentials credentials) {
    subscriptions.onConnected(credentials.time().earliest());
    catchUp.onConnected();
  }

  @Override
  public void onAuthenticated(Credentials credentials, Predicate<TopicFilter> inDoubt) {
    catchUp.onAnswered(credentials.time().earliest());
    subscriber.restore(credentials, inDoubt);
  }

  @Override
  public void onHopeless(PropolisException cause) {
    if (state.getAndSet(State.STOPPED) != State.STOPPED) {
      var unused = stop(cause);
      events.report(ClientEvent.Kind.STOPPED, cause);
    }
  }

  private CompletableFuture<Void> open() {
    return CompletableFuture.supplyAsync(
            () -> {
              Credentials credentials = renewal.fetchFirst();
              terms.prepare(credentials, terms.resumesAtStart());
              return credentials;
            },
            Threads.POOL)
        .thenCompose(link::open);
  }

  private Mqtt5AsyncClient mqtt() {
    return link.mqtt();
  }

  private String clientId(Credentials credentials) {
    return terms.clientId(credentials);
  }

  private Set<TopicFilter> filters() {
    return inbox.filters();
  }

  private CompletableFuture<?> send(Mqtt5Publish packet) {
    return MqttMessages.send(link.mqtt(), packet);
  }

  private CompletableFuture<?> renewAfterRefusal(Credentials refused) {
    // The outbox calls this under its lock, which must never be taken before the link's.
    return renewal.afterRefusal(refused).thenRunAsync(link::onRenewed, Threads.POOL);
  }

  private void onOfferOutdated(Credentials refused) {
    // If no token comes, the offer is tried again, and this with it.
    var unused = renewAfterRefusal(refused);
  }

  /** A client that takes no more packets must not look alive. */
  private void onFlowFailed(Throwable failure) {
    onHopeless(Failures.translate(failure));
  }

  /** The application's exception may quote a payload, so only its type is passed on. */
  private void onWorkFailed(Throwable failure) {
    String type = requireNonNullElse(failure.getCause(), failure).getClass().getName();
    Threads.POOL.execute(
        () ->
            onHopeless(
                Failures.notConnected(
                    "a message stays unacknowledged, since its handling failed with " + type)));
  }

  private void onArrival(Mqtt5Publish packet) {
    mqtls.onArrival(packet);
    if (mqtls.isDoneOnArrival(packet)) {
      packet.acknowledge();
      return;
    }
    catchUp.onArrived(packet.getQos() != MqttQos.AT_MOST_ONCE);
    if (!inbound.add(packet, () -> onTurn(packet))) {
      acknowledge(packet);
    }
  }

  private void onTurn(Mqtt5Publish packet) {
    try {
      // Without a live grant the packet stays unacknowledged, and so stays with the broker.
      keyring
          .awaitLive()
          .ifPresent(
              credentials ->
                  acknowledgements.handle(
                      MqttMessages.sizeOf(packet),
                      () -> inbox.take(packet, credentials),
                      () -> acknowledge(packet)));
    } catch (RuntimeException | Error e) {
      onFlowFailed(e);
    }
  }

  private void acknowledge(Mqtt5Publish packet) {
    packet.acknowledge();
    catchUp.onAcknowledged(packet.getQos() != MqttQos.AT_MOST_ONCE);
  }

  private void pauseReading(boolean paused) {
    link.pauseReading(paused);
  }

  private CompletableFuture<Void> stop(PropolisException cause) {
    outbox.close(cause);
    calls.failAll(cause);
    CompletableFuture<Void> goodbye =
        CompletableFuture.allOf(acknowledgements.close(), mqtls.leave(terms.isPersistent()))
            .thenCompose(done -> link.close(cause));
    renewal.stop();
    keyring.close();
    // A failure to say goodbye is no error. Ending the flow any sooner would acknowledge what it
    // holds.
    return goodbye
        .orTimeout(DISCONNECT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(failure -> null)
        .thenRunAsync(incoming::dispose, Threads.POOL);
  }

  private CompletableFuture<Void> onceOpened(Supplier<CompletableFuture<?>> operation) {
    return inbound.readUntil(
        calls.start(
            () -> {
              if (state.get() != State.STARTED || !link.hasOpened()) {
                throw notConnected();
              }
              return operation.get();
            }));
  }

  private PropolisException notConnected() {
    return Failures.notConnected(
        state.get() == State.STOPPED ? "the client has stopped" : "the client is not connected");
  }
}
