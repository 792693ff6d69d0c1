package dev.propolis.client.internal;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Provenance;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds publishes until the broker has them, and keeps their order across renewals and reconnects.
 * A message is composed only when it can leave, so it is always under the current policy and key.
 */
final class Outbox {
  private static final int MAX_WAITING = 10_000;
  // The MQTT client blocks its caller beyond 64 open publishes.
  private static final int MAX_WINDOW = 32;
  private static final int MAX_RESEALS = 3;

  private final Composer composer;
  private final Function<Mqtt5Publish, CompletableFuture<?>> sender;

  private final Set<Entry> inFlight = new HashSet<>();
  private final TreeMap<Long, Entry> waiting = new TreeMap<>();
  private long lastId;
  private @Nullable Credentials credentials;
  private @Nullable Credentials credentialsInFlight;
  private @Nullable PropolisException closedBy;
  private long resumptions;
  private int window;

  private boolean draining;
  private boolean pumping;

  private static final class Entry {
    final long id;
    final Message message;
    final CompletableFuture<Void> done = new CompletableFuture<>();
    final long addedAtNanos = System.nanoTime();
    @Nullable Provenance provenance;
    int reseals;

    Entry(long id, Message message) {
      this.id = id;
      this.message = message;
    }
  }

  Outbox(Composer composer, Function<Mqtt5Publish, CompletableFuture<?>> sender) {
    this.composer = composer;
    this.sender = sender;
  }

  synchronized CompletableFuture<Void> add(Message message) {
    if (closedBy != null) {
      return CompletableFuture.failedFuture(closedBy);
    }
    if (waiting.size() >= MAX_WAITING) {
      return CompletableFuture.failedFuture(
          new PropolisException(
              PropolisException.Kind.QUEUE_FULL,
              MAX_WAITING + " publishes are already waiting",
              null));
    }
    Entry entry = new Entry(++lastId, message);
    waiting.put(entry.id, entry);
    pump();
    return entry.done;
  }

  /** Lets messages leave under credentials that the broker has accepted. */
  synchronized void resume(Credentials accepted, int receiveMaximum) {
    credentials = accepted;
    resumptions++;
    window = Math.min(receiveMaximum, MAX_WINDOW);
    pump();
  }

  synchronized void pause() {
    credentials = null;
    draining = true;
  }

  /** Whether plaintext is in flight that {@code policy} would no longer let leave. */
  synchronized boolean hasPlaintextAgainst(Policy policy) {
    return inFlight.stream()
        .filter(entry -> entry.provenance == null)
        .map(entry -> entry.message.topic())
        .anyMatch(
            topic ->
                !policy.allows(Action.PUBLISH, topic)
                    || policy.levelOf(topic) != ProtectionLevel.PLAIN);
  }

  synchronized void failWaiting(PropolisException cause) {
    waiting.values().forEach(entry -> Threads.complete(entry.done, cause));
    waiting.clear();
  }

  synchronized void close(PropolisException cause) {
    closedBy = cause;
    inFlight.forEach(entry -> Threads.complete(entry.done, cause));
    failWaiting(cause);
  }

  private void pump() {
    // A send that completes at once calls back in here, and must not nest once for each message.
    if (pumping) {
      return;
    }
    pumping = true;
    try {
      for (Credentials current = readyToSend(); current != null; current = readyToSend()) {
        send(waiting.pollFirstEntry().getValue(), current);
      }
    } finally {
      pumping = false;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Each answer of the server is its own instance.
  private @Nullable Credentials readyToSend() {
    Credentials current = credentials;
    if (current == null || waiting.isEmpty() || inFlight.size() >= window || !current.isLive()) {
      return null;
    }
    // What is in flight under an older key may yet come back, and must not be overtaken.
    if (!inFlight.isEmpty() && (draining || current != credentialsInFlight)) {
      return null;
    }
    draining = false;
    return current;
  }

  private void send(Entry entry, Credentials current) {
    CompletableFuture<?> sent;
    try {
      Composer.Composed composed =
          composer.publish(
              entry.message,
              Duration.ofNanos(System.nanoTime() - entry.addedAtNanos),
              current,
              entry.provenance);
      entry.provenance = composed.provenance();
      sent = sender.apply(composed.packet());
    } catch (RuntimeException e) {
      Threads.complete(entry.done, Failures.translate(e));
      return;
    }
    inFlight.add(entry);
    credentialsInFlight = current;
    long sentAfter = resumptions;
    var unused =
        sent.whenComplete(
            (result, failure) ->
                onAnswer(entry, sentAfter, failure == null ? null : Failures.translate(failure)));
  }

  private synchronized void onAnswer(
      Entry entry, long sentAfter, @Nullable PropolisException failure) {
    inFlight.remove(entry);
    if (failure != null && closedBy == null && maySendAgain(entry, failure)) {
      waiting.put(entry.id, entry);
      draining = true;
      // This news can come before the session's pause, or after it has resumed us.
      if (failure.kind() == PropolisException.Kind.CONNECTION && sentAfter == resumptions) {
        credentials = null;
      }
    } else {
      Threads.complete(entry.done, failure);
    }
    pump();
  }

  private static boolean maySendAgain(Entry entry, PropolisException failure) {
    boolean sealed = entry.provenance != null;
    if (failure.kind() == PropolisException.Kind.CONNECTION) {
      // The broker may have it. Subscribers drop a second copy of a sealed message, and QoS 1
      // allows one.
      return entry.message.qos() == Qos.AT_LEAST_ONCE
          || (sealed && entry.message.qos() == Qos.EXACTLY_ONCE);
    }
    return sealed
        && failure.reasonCode().orElse(0) == Failures.IMPLEMENTATION_SPECIFIC_ERROR
        && ++entry.reseals <= MAX_RESEALS;
  }
}
