package dev.propolis.extension.internal.sealed;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.audit.Decisions.Kind;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.queues.ShareGroups;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.rate.TokenBucket;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes one connection's sealed messages through the relay, in order. The token has been checked by
 * then. Apart from {@link #onConnect}, everything runs on the connection's thread.
 */
public final class SealedTraffic {
  private static final Duration LEAVING_GRACE = Duration.ofSeconds(10);
  // Each later hello costs the relay three signature checks.
  private static final int HELLO_BURST = 4;
  private static final Duration HELLO_INTERVAL = Duration.ofSeconds(1);
  private static final Refusal RELAY_FAILED =
      Refusal.busy("the TEE is down or has failed; try again");

  private final Connection connection;
  private final String principal;
  private final @Nullable Relay relay;
  private final ShareGroups shareGroups;
  private final Decisions decisions;
  private final Clock clock;
  private final TokenBucket helloRate;
  private final Backlog publishes;
  private final Backlog tapped;
  private final Backlog deliveries;
  private final Deque<Runnable> leavingSteps = new ArrayDeque<>(0);
  private final ConnectionKeys keys = new ConnectionKeys(() -> instance().keys(), this::forget);
  private volatile boolean closed;

  public SealedTraffic(
      Connection connection,
      String principal,
      @Nullable Relay relay,
      ShareGroups shareGroups,
      Decisions decisions,
      Clock clock) {
    this.connection = connection;
    this.principal = principal;
    this.relay = relay;
    this.shareGroups = shareGroups;
    this.decisions = decisions;
    this.clock = clock;
    helloRate = new TokenBucket(HELLO_BURST, HELLO_INTERVAL, clock);
    publishes = new Backlog(full -> pauseReading());
    // A query relieves it on its own thread, which wakes ours only to end a pause.
    tapped = new Backlog(full -> connection.execute(this::pauseReading));
    deliveries = new Backlog(connection::pauseDeliveries);
  }

  public boolean hasKey() {
    return keys.current() != null;
  }

  /** Takes CONNECT's hello, and converts its Will if that is on a sealed topic. */
  public CompletableFuture<Optional<Refusal>> onConnect(
      @Nullable String hello, Message.@Nullable Will sealedWill) throws RefusedException {
    ClientKey key = hello == null ? null : check(decode(hello));
    CompletableFuture<Optional<Refusal>> decision = new CompletableFuture<>();
    if (key != null) {
      keys.begin(key);
      // Only after the relay's answer, so that a FORGET cannot overtake the hello.
      var unused = decision.thenRun(() -> connection.execute(() -> keys.adopt(key)));
    }
    if (sealedWill != null) {
      submitIn(sealedWill, true, sealedWill::replace, refusal -> decision.complete(refusal), null);
    } else if (key != null && instance().isReady()) {
      // A relay that turns out to be down is like one that is known to be.
      Consumer<RelayJob.Result> onResult =
          result ->
              decision.complete(
                  helloRefusal(result).filter(refusal -> !refusal.equals(RELAY_FAILED)));
      instance()
          .submit(
              new RelayJob(RelayOperation.hello(key.hello()), null, () -> closed, true, onResult));
    } else {
      // Plain topics must work while the relay waits. Its first job will load the key.
      decision.complete(Optional.empty());
    }
    return decision;
  }

  /** Takes a later hello. Its acknowledgement is the answer. */
  public void onHello(Message.Inbound publish) throws RefusedException {
    if (!helloRate.take()) {
      disconnect(publish.topic(), Refusal.tooFast("more than one hello a second"));
      return;
    }
    ClientKey key = check(publish.payload());
    int size = publish.payload().length;
    publishes.add(size);
    submit(
        RelayOperation.hello(publish.payload()),
        null,
        result -> {
          Optional<Refusal> refusal = helloRefusal(result);
          if (refusal.isEmpty()) {
            keys.adopt(key);
            publish.consume();
          }
          finishPublish(publish, size, refusal);
        });
  }

  /** A heartbeat goes to the queries and no further. */
  public void onPublish(Message.Inbound publish) throws RefusedException {
    int size = publish.payload().length + publish.topic().length();
    submitIn(
        publish,
        false,
        publish.isHeartbeat() ? (stored, property) -> publish.consume() : publish::acceptAs,
        refusal -> finishPublish(publish, size, refusal),
        connection);
    publishes.add(size);
  }

  /** Seals a message for the client, whose token of {@code tokenIssuedAt} covers its topic. */
  public void onDelivery(Message.Delivery delivery, Instant tokenIssuedAt) {
    ClientKey key = keys.current();
    if (key == null) {
      decline(
          delivery,
          RefusalReason.PROTECTED_TOPIC,
          "it is sealed, and the connection has sent no hello");
      return;
    }
    try {
      Envelope stored =
          StoredForm.read(delivery.payload(), requireNonNull(delivery.sealedProperty()));
      RelayOperation operation = RelayOperation.out(key.id(), delivery.topic(), stored.head());
      int size = operation.size() + stored.bodySize();
      deliveries.add(size);
      submit(
          operation,
          key,
          result -> {
            finishDelivery(
                delivery, stored, result, key.grant().issuedAt().isBefore(tokenIssuedAt));
            deliveries.remove(size);
          });
    } catch (FormatException e) {
      skip(delivery, RefusalReason.BAD_ENVELOPE, String.valueOf(e.getMessage()));
    }
  }

  /** Runs {@code step} once the publishes that the client sent before it have left the relay. */
  public void afterHeldPublishes(Runnable step) {
    leavingSteps.add(step);
    if (publishes.isEmpty()) {
      leave();
    } else if (leavingSteps.size() == 1) {
      connection.pauseReading(true);
      var unused = connection.schedule(this::leave, LEAVING_GRACE);
    }
  }

  public void close() {
    closed = true;
    keys.close();
  }

  /** Checks what the host can of an up envelope, and has the relay convert it. */
  private void submitIn(
      Message message,
      boolean will,
      BiConsumer<byte[], String> store,
      Consumer<Optional<Refusal>> done,
      @Nullable Connection answerOn)
      throws RefusedException {
    Envelope envelope;
    try {
      envelope = Envelope.parse(message.payload(), Leg.UP);
    } catch (FormatException e) {
      throw RefusedException.malformed(
          RefusalReason.BAD_ENVELOPE, "the topic is sealed: " + e.getMessage() + Refusal.USE_PROXY);
    }
    Provenance claimed = envelope.provenance();
    if (claimed.retain() != message.retain() || claimed.will() != will) {
      throw RefusedException.malformed(
          RefusalReason.BAD_ENVELOPE,
          "the envelope's retain or Will flag differs from the packet's");
    }
    ClientKey key = keyWithId(envelope.keyId());
    Consumer<RelayJob.Result> callback =
        result -> {
          if (result.status() == RelayStatus.OK) {
            byte[] stored = envelope.withHead(result.body());
            // The queries keep it before the broker can acknowledge it.
            if (!will && !claimed.empty() && connection.isOpen()) {
              tap(message.topic(), stored);
            }
            StoredForm.write(stored, claimed.empty(), store);
          }
          done.accept(publishRefusal(result));
        };
    instance()
        .submit(
            new RelayJob(
                    RelayOperation.in(message.topic(), envelope.head()),
                    key,
                    () -> closed,
                    true,
                    callback)
                .answeringOn(answerOn));
  }

  private void finishPublish(Message.Inbound publish, int size, Optional<Refusal> refusal) {
    refusal.ifPresent(
        cause -> {
          decisions.record(Kind.PUBLISH_REFUSED, connection.clientId(), publish.topic(), cause);
          if (cause.equals(RELAY_FAILED)) {
            // Unacknowledged, the message stays with the client, and none overtakes it.
            connection.disconnect(cause);
          } else {
            publish.refuse(cause);
          }
        });
    publishes.remove(size);
    if (publishes.isEmpty() && !leavingSteps.isEmpty()) {
      // The broker takes a publish in a task of its own, which must run first.
      connection.execute(this::leave);
    }
  }

  private void finishDelivery(
      Message.Delivery delivery,
      Envelope stored,
      RelayJob.Result result,
      boolean grantIsOlderThanToken) {
    if (closed) {
      delivery.keepQueued();
    } else if (result.status() == RelayStatus.OK) {
      delivery.sendAs(stored.withHead(result.body()), SealedMqtt.SEALED_VERSION);
    } else if (result.helloRefused()
        || result.status() == RelayStatus.GRANT_EXPIRED
        || result.status() == RelayStatus.INTERNAL
        || (result.status() == RelayStatus.NOT_AUTHORIZED && grantIsOlderThanToken)) {
      // The fault is not the message's, so it stays queued for the next connection.
      disconnect(delivery.topic(), helloRefusal(result).orElseThrow());
      delivery.keepQueued();
    } else {
      String cause = "the relay refuses the message: " + result.status().description();
      switch (result.status()) {
        case NOT_AUTHORIZED, BEFORE_RIGHT -> decline(delivery, RefusalReason.OUT_OF_SCOPE, cause);
        case WRONG_RELAY -> skip(delivery, RefusalReason.OTHER_RELAY, cause);
        default -> skip(delivery, RefusalReason.BAD_ENVELOPE, cause);
      }
    }
  }

  private static Optional<Refusal> helloRefusal(RelayJob.Result result) {
    return switch (result.status()) {
      case OK -> Optional.empty();
      case INTERNAL -> Optional.of(RELAY_FAILED);
      default ->
          Optional.of(
              Refusal.notAuthorized(
                  RefusalReason.BAD_HELLO,
                  "the relay refuses the hello: " + result.status().description()));
    };
  }

  private static Optional<Refusal> publishRefusal(RelayJob.Result result) {
    if (result.status() == RelayStatus.OK
        || result.status() == RelayStatus.INTERNAL
        || (result.helloRefused() && result.status() != RelayStatus.GRANT_EXPIRED)) {
      return helloRefusal(result);
    }
    String cause = "the relay refuses the envelope: " + result.status().description();
    return Optional.of(
        switch (result.status()) {
          // A new grant also brings the time, so the client can seal the message again.
          case GRANT_EXPIRED, BACKDATED, FROM_FUTURE ->
              new Refusal(
                  Refusal.Code.IMPLEMENTATION_SPECIFIC_ERROR, RefusalReason.STALE_KEY, cause);
          case NOT_AUTHORIZED -> Refusal.notAuthorized(RefusalReason.OUT_OF_SCOPE, cause);
          default -> Refusal.malformed(RefusalReason.BAD_ENVELOPE, cause);
        });
  }

  private ClientKey keyWithId(Bytes id) throws RefusedException {
    return keys.withId(id)
        .orElseThrow(
            () ->
                new RefusedException(
                    Refusal.Code.IMPLEMENTATION_SPECIFIC_ERROR,
                    RefusalReason.STALE_KEY,
                    "the envelope's key has had no hello on this connection"));
  }

  private void forget(ClientKey key) {
    submit(RelayOperation.forget(key.id()), null, result -> {});
  }

  /**
   * Passes a stored envelope to the queries that read it. Their backlog pauses only this client.
   */
  private void tap(String topic, byte[] envelope) {
    for (Tap.Pending pending :
        requireNonNull(relay).tap().submit(connection, principal, topic, envelope)) {
      tapped.add(pending.weight());
      var unused = pending.done().thenRun(() -> tapped.remove(pending.weight()));
    }
  }

  private void pauseReading() {
    connection.pauseReading(publishes.isFull() || tapped.isFull() || !leavingSteps.isEmpty());
  }

  private void leave() {
    while (!leavingSteps.isEmpty()) {
      leavingSteps.remove().run();
    }
  }

  private void disconnect(String topic, Refusal refusal) {
    decisions.record(Kind.DISCONNECTED, connection.clientId(), topic, refusal);
    connection.disconnect(refusal);
  }

  private void skip(Message.Delivery delivery, RefusalReason reason, String cause) {
    recordSkip(delivery, reason, cause);
    delivery.skip();
  }

  /** The fault is this client's alone, so another member of a share group can have the message. */
  private void decline(Message.Delivery delivery, RefusalReason reason, String cause) {
    recordSkip(delivery, reason, cause);
    shareGroups.decline(connection, delivery);
  }

  private void recordSkip(Message.Delivery delivery, RefusalReason reason, String cause) {
    decisions.record(
        Kind.DELIVERY_SKIPPED,
        connection.clientId(),
        delivery.topic(),
        Refusal.notAuthorized(reason, cause));
  }

  private ClientKey check(byte[] hello) throws RefusedException {
    if (!connection.isMqtt5()) {
      throw RefusedException.notAuthorized(RefusalReason.BAD_HELLO, "sealed topics need MQTT 5");
    }
    if (relay == null) {
      throw RefusedException.notAuthorized(
          RefusalReason.BAD_HELLO, "this broker has no TEE, and carries no sealed topics");
    }
    return relay.check(hello, principal, clock.instant());
  }

  private static byte[] decode(String hello) throws RefusedException {
    try {
      return Base64Url.decode(hello, "hello");
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.BAD_HELLO, e.getMessage());
    }
  }

  private void submit(
      RelayOperation operation, @Nullable ClientKey key, Consumer<RelayJob.Result> callback) {
    instance()
        .submit(
            new RelayJob(operation, key, () -> closed, false, callback).answeringOn(connection));
  }

  private RelayInstance instance() {
    return requireNonNull(relay, "a key exists only where a relay does")
        .instanceFor(connection.clientId());
  }
}
