package dev.propolis.client.internal.session;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientState;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.OwnRefusals;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.ControlChannel;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.outgoing.Composer;
import dev.propolis.client.internal.outgoing.Outbox;
import dev.propolis.client.internal.queries.Heartbeats;
import dev.propolis.client.internal.queries.QueryNews;
import dev.propolis.client.internal.queries.Sources;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Exchanges;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.tls.Exporter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A client's life: it joins the parts, takes the application's calls, and stops. */
public final class Session implements Link.Listener {
  private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration RECORD_TIMEOUT = Duration.ofSeconds(5);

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
  private final OwnRefusals refusals;
  private final Exchanges exchanges;
  private final Mqtls mqtls;
  private final SessionTerms terms;
  private final InboundQueue inbound;
  private final Handlers handlers;
  private final Inbox inbox;
  private final Outbox outbox;
  private final Sources sources;
  private final Subscriptions subscriptions;
  private final QueryNews queries;
  private final Link link;
  private final FirstConnection firstConnection;
  private final Subscriber subscriber;
  private final Runnable stopReceiving;

  /** Each part uses only those that are made before it. */
  public Session(
      SessionSettings settings, TokenSource server, Connection connection, Events events) {
    this.server = server;
    this.events = events;
    renewal = new Renewal(server);
    refusals = new OwnRefusals(server, this::now);
    exchanges = connection.exchanges();
    subscriptions = new Subscriptions(!settings.connect().cleanStart());
    mqtls =
        new Mqtls(
            settings.e2e(),
            new ControlChannel(exchanges, settings.connect().clientIdSuffix()),
            subscriptions::filters,
            renewal::afterRefusal,
            events);
    sources = new Sources(server, () -> now().toEpochMilli());
    Composer composer = new Composer(connection.route().mqtt311(), mqtls.publishing(), sources);
    terms = new SessionTerms(settings.connect(), connection, composer, sources, refusals);
    inbound = new InboundQueue(settings.inbound(), connection.transport()::pauseReading, events);
    handlers = settings.inbox().handlers();
    inbox =
        new Inbox(
            settings.inbox(),
            renewal.keyring(),
            mqtls,
            inbound,
            subscriptions,
            events,
            this::onHopeless);
    outbox = new Outbox(composer, exchanges::publish, renewal::afterRefusal, refusals::onPublish);
    queries =
        new QueryNews(
            server,
            sources,
            new Heartbeats(
                    sources,
                    renewal.keyring(),
                    message -> inbound.readUntil(outbox.addHeartbeat(message)))
                ::start);
    link =
        new Link(connection, settings.reconnect(), terms, renewal, outbox, inbound, mqtls, events);
    firstConnection =
        new FirstConnection(
            settings.reconnect(),
            renewal,
            connection.addresses(),
            this::open,
            this::hasStopped,
            events);
    subscriber = new Subscriber(link, exchanges, renewal, subscriptions, mqtls, events, refusals);
    stopReceiving =
        exchanges.receive(this::onArrival, failure -> onHopeless(Failures.translate(failure)));
  }

  public CompletableFuture<Mqtt5ConnAck> connect() {
    if (!state.compareAndSet(State.NEW, State.STARTED)) {
      return CompletableFuture.failedFuture(
          Failures.invalid(
              "connect was called before; a client that has stopped cannot start again"));
    }
    return calls.start(
        () ->
            firstConnection
                .open()
                .whenComplete(
                    (done, failure) -> {
                      if (failure != null && state.compareAndSet(State.STARTED, State.NEW)) {
                        outbox.failWaiting(notConnected());
                      }
                    }));
  }

  public CompletableFuture<Void> publish(Message message) {
    return publish(() -> outbox.add(message));
  }

  /** {@code sender} puts the message's packet on the connection, at each attempt. */
  public CompletableFuture<Void> publish(
      Message message, Function<Mqtt5Publish, CompletableFuture<?>> sender) {
    return publish(() -> outbox.add(message, sender));
  }

  /** For a sender whose packet the broker may drop as a repeat, which subscribers must not miss. */
  public void endRun(String topic) {
    outbox.endRun(topic);
  }

  /** Sends a SUBSCRIBE for each, so that each has its own refusal, second try and restoration. */
  public CompletableFuture<List<Mqtt5SubAck>> subscribe(
      List<Mqtt5Subscription> wanted, Consumer<ReceivedMessage> handler) {
    sources.onSubscribing();
    return onceOpened(
        () -> {
          wanted.forEach(terms::checkOptions);
          List<CompletableFuture<Mqtt5SubAck>> answers =
              wanted.stream().map(each -> subscribeWithHandler(each, handler)).toList();
          return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
              .thenApply(all -> answers.stream().map(CompletableFuture::join).toList());
        });
  }

  private CompletableFuture<Mqtt5SubAck> subscribeWithHandler(
      Mqtt5Subscription wanted, Consumer<ReceivedMessage> handler) {
    String text = wanted.getTopicFilter().toString();
    // Retained messages follow SUBACK at once, so the handler must be there before it.
    Runnable undo =
        handlers.add(text, Subscriber.filterOf(text), Qos.valueOf(wanted.getQos().name()), handler);
    return subscriber
        .subscribe(
            wanted
                .extend()
                .topicFilter(text)
                .qos(MqttMessages.toMqtt(handlers.highestQosOf(text)))
                .build(),
            exchanges::subscribe)
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                undo.run();
              }
            });
  }

  /** Subscribes for the handler that gets the rest. {@code sender} sends each attempt. */
  public CompletableFuture<Mqtt5SubAck> forward(
      Mqtt5Subscription wanted, Function<Mqtt5Subscribe, CompletableFuture<Mqtt5SubAck>> sender) {
    sources.onSubscribing();
    return onceOpened(() -> subscriber.subscribe(wanted, sender));
  }

  public CompletableFuture<Mqtt5UnsubAck> unsubscribe(String subscription) {
    return onceOpened(
        () ->
            subscriber
                .unsubscribe(subscription)
                .thenApply(
                    answer -> {
                      handlers.remove(subscription);
                      return answer;
                    }));
  }

  public CompletableFuture<Void> renew() {
    return onceOpened(
        () ->
            renewal
                .request()
                .thenCompose(renewed -> link.authenticated())
                .thenAccept(credentials -> {}));
  }

  public TokenSource server() {
    return server;
  }

  public Sources sources() {
    return sources;
  }

  public QueryNews queries() {
    return queries;
  }

  /** Returns the client's name. It must have had a token. */
  public String principal() {
    return renewal.keyring().latest().grant().principal();
  }

  /** Returns the filters that this client has subscribed to. A resumed session can have others. */
  public Set<TopicFilter> filters() {
    return subscriptions.filters();
  }

  /**
   * Returns how often messages may have been lost on their way here, by an outage or a full queue.
   */
  public long losses() {
    return events.losses();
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

  /** Whether the newest grant makes this topic e2e. */
  public boolean isE2e(String topic) {
    return renewal
        .keyring()
        .latestIfAny()
        .filter(credentials -> credentials.grant().policy().levelOf(topic) == ProtectionLevel.E2E)
        .isPresent();
  }

  public boolean hasStopped() {
    return state.get() == State.STOPPED;
  }

  public ClientState state() {
    return switch (requireNonNull(state.get())) {
      case NEW -> ClientState.NOT_CONNECTED;
      case STARTED -> link.state();
      case STOPPED -> ClientState.STOPPED;
    };
  }

  public boolean sessionPresent() {
    return link.sessionPresent();
  }

  public byte[] export(Exporter exporter) {
    return link.export(exporter);
  }

  public CompletableFuture<Void> disconnect(Goodbye goodbye) {
    return state.getAndSet(State.STOPPED) == State.STOPPED
        ? CompletableFuture.completedFuture(null)
        : stop(Failures.notConnected("the client has been disconnected"), goodbye);
  }

  @Override
  public void onConnected(Credentials credentials) {
    inbox.onConnected(credentials);
  }

  @Override
  public void onAuthenticated(Credentials credentials, Predicate<TopicFilter> inDoubt) {
    inbox.onAuthenticated(credentials);
    queries.onAuthenticated(credentials);
    subscriber.restore(credentials, inDoubt);
  }

  @Override
  public void onHopeless(PropolisException cause) {
    if (state.getAndSet(State.STOPPED) != State.STOPPED) {
      // The application has not chosen to leave, so those who rely on it get its Will.
      var unused = stop(cause, new Goodbye(true, null));
      events.report(ClientEvent.Kind.STOPPED, cause);
    }
  }

  private void onArrival(Mqtt5Publish packet) {
    if (!queries.take(packet)) {
      inbox.onArrival(packet);
    }
  }

  private Mqtt5ConnAck open(Credentials credentials) {
    terms.prepare(credentials, terms.resumesAtStart());
    return link.open(credentials, this).join();
  }

  private CompletableFuture<Void> stop(PropolisException cause, Goodbye goodbye) {
    outbox.close(cause);
    calls.failAll(cause);
    queries.stop();
    CompletableFuture<?> lastHeartbeats =
        outbox.sendLastHeartbeats(
            renewal
                .keyring()
                .latestIfAny()
                .map(latest -> sources.stop(latest.grant().policy()))
                .orElse(List.of()));
    CompletableFuture<Void> said =
        CompletableFuture.allOf(inbox.close(), lastHeartbeats, mqtls.leave(terms.outlasts(goodbye)))
            .thenCompose(done -> link.close(cause, goodbye));
    renewal.stop();

    // A failure to say goodbye is no error. Ending the flow any sooner would acknowledge what it
    // holds.
    return said.orTimeout(DISCONNECT_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(failure -> null)
        .thenRunAsync(stopReceiving, Threads.POOL)
        // Only now, or the next run's first message could reach the broker before our last.
        .thenCompose(
            left ->
                CompletableFuture.allOf(sources.recordStops(), refusals.stop())
                    .completeOnTimeout(null, RECORD_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS))
        .thenRunAsync(() -> {}, Threads.POOL);
  }

  private <T> CompletableFuture<T> onceOpened(Supplier<CompletableFuture<T>> operation) {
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

  private CompletableFuture<Void> publish(Supplier<CompletableFuture<Void>> adding) {
    return state.get() == State.NEW
        ? CompletableFuture.failedFuture(notConnected())
        : inbound.readUntil(adding.get());
  }
}
