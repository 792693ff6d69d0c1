package dev.propolis.client.internal.session;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.ControlChannel;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.outgoing.Composer;
import dev.propolis.client.internal.outgoing.Outbox;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.tls.Exporter;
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
public final class Session implements Link.Listener {
  private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(5);

  // The first token has no cnonce, and any token can be overtaken by a change of policy.
  private static final Set<RefusalReason> WORTH_A_SECOND_TOKEN =
      Set.of(RefusalReason.CNONCE_STALE, RefusalReason.POLICY_CHANGED);

  private enum State {
    NEW,
    STARTED,
    STOPPED
  }

  private final Calls calls = new Calls();
  private final AtomicReference<State> state = new AtomicReference<>(State.NEW);
  private final TokenSource server;
  private final Events events;
  private final Renewal renewal;
  private final Mqtls mqtls;
  private final SessionTerms terms;
  private final InboundQueue inbound;
  private final Handlers handlers;
  private final Inbox inbox;
  private final Outbox outbox;
  private final Link link;
  private final Subscriber subscriber;
  private final Runnable stopReceiving;

  /** Each part uses only those that are made before it. */
  public Session(SessionSettings settings, TokenSource server, Route route, Events events) {
    this.server = server;
    this.events = events;
    renewal = new Renewal(server);
    Connection connection = new Connection(route);
    Subscriptions subscriptions = new Subscriptions(settings.resumesAtStart());
    mqtls =
        new Mqtls(
            settings.e2e(),
            new ControlChannel(connection, settings.clientIdSuffix()),
            subscriptions::filters,
            renewal::afterRefusal,
            events);
    Composer composer = new Composer(route.mqtt311(), mqtls.publishing());
    terms = new SessionTerms(settings, route, composer);
    inbound = new InboundQueue(connection.transport()::pauseReading, events);
    handlers = new Handlers(settings.resumedHandler());
    inbox =
        new Inbox(
            new Inbox.Settings(
                handlers, terms.isPersistent(), settings.maxMessageAge(), settings.marksFile()),
            renewal.keyring(),
            mqtls,
            inbound,
            subscriptions,
            events,
            this::onHopeless);
    outbox = new Outbox(composer, connection::publish, renewal::afterRefusal);
    link = new Link(route, connection, terms, renewal, outbox, inbound, mqtls, events);
    subscriber = new Subscriber(link, connection, renewal, subscriptions, mqtls, events);
    stopReceiving =
        connection.receive(inbox::onArrival, failure -> onHopeless(Failures.translate(failure)));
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
    return onceOpened(
        () -> {
          // Retained messages follow SUBACK at once, so the handler must be there before it.
          Runnable undo =
              handlers.add(subscription, Subscriber.filterOf(subscription), qos, handler);
          return subscriber
              .subscribe(subscription, handlers.highestQosOf(subscription))
              .whenComplete(
                  (done, failure) -> {
                    if (failure != null) {
                      undo.run();
                    }
                  });
        });
  }

  public CompletableFuture<Void> unsubscribe(String subscription) {
    return onceOpened(
        () -> subscriber.unsubscribe(subscription).thenRun(() -> handlers.remove(subscription)));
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
    return renewal
        .keyring()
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
  public void onConnected(Credentials credentials) {
    inbox.onConnected(credentials);
  }

  @Override
  public void onAuthenticated(Credentials credentials, Predicate<TopicFilter> inDoubt) {
    inbox.onAuthenticated(credentials);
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
        .thenCompose(credentials -> link.open(credentials, this))
        .thenAccept(connAck -> {});
  }

  private CompletableFuture<Void> stop(PropolisException cause) {
    outbox.close(cause);
    calls.failAll(cause);
    CompletableFuture<Void> goodbye =
        CompletableFuture.allOf(inbox.close(), mqtls.leave(terms.isPersistent()))
            .thenCompose(done -> link.close(cause));
    renewal.stop();

    // A failure to say goodbye is no error. Ending the flow any sooner would acknowledge what it
    // holds.
    return goodbye
        .orTimeout(DISCONNECT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(failure -> null)
        .thenRunAsync(stopReceiving, Threads.POOL);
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
