package dev.propolis.extension.internal.feed;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.publish.RetainedMessageStore;
import com.hivemq.extension.sdk.api.services.publish.RetainedPublish;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Causes;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes from the broker's disk what can no longer be delivered: ended retained messages, and the
 * sessions of revoked and retired clients. Deliveries are checked by themselves, and never wait for
 * this.
 */
public final class Sweeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration COOL_DOWN = Duration.ofSeconds(5);
  private static final Duration INTERVAL = Duration.ofMinutes(5);
  private static final Duration TIME_TO_STORE = Duration.ofSeconds(30);

  private final Feed feed;
  private final boolean clientIdsAreBound;
  private final Decisions decisions;
  private final Clock clock;
  private final Thread thread = new Thread(this::sweepUntilClosed, "propolis-sweeper");
  private final Semaphore wanted = new Semaphore(0);
  // The store has no conditional removal, so a topic with a newer message on its way is left alone.
  private final Cache<String, Boolean> justRetained =
      Caffeine.newBuilder().expireAfterWrite(TIME_TO_STORE).build();

  private Set<String> stillConnected = Set.of();

  public Sweeper(Feed feed, boolean clientIdsAreBound, Decisions decisions, Clock clock) {
    this.feed = feed;
    this.clientIdsAreBound = clientIdsAreBound;
    this.decisions = decisions;
    this.clock = clock;
  }

  public void start() {
    feed.onChange(page -> wanted.release());
    thread.setDaemon(true);
    thread.start();
  }

  /** Call it before a publish is handed on. */
  public void notice(Message publish) {
    if (publish.retain()) {
      synchronized (justRetained) {
        justRetained.put(publish.topic(), true);
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void sweepUntilClosed() {
    try {
      while (true) {
        Thread.sleep(COOL_DOWN.toMillis());
        if (feed.loaded().isDone()) {
          wanted.drainPermits();
          sweep();
          var unused = wanted.tryAcquire(INTERVAL.toSeconds(), TimeUnit.SECONDS);
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void sweep() throws InterruptedException {
    try {
      if (clientIdsAreBound) {
        removeRevokedSessions();
      }
      removeEndedRetained();
    } catch (ExecutionException | RuntimeException e) {
      LOG.warn(
          "Propolis could not remove ended messages, and will try again: {}", Causes.describe(e));
    }
  }

  private void removeRevokedSessions() throws ExecutionException, InterruptedException {
    Queue<String> revoked = new ConcurrentLinkedQueue<>();
    Set<String> spared = ConcurrentHashMap.newKeySet();
    Set<String> sparedBefore = stillConnected;
    Services.clientService()
        .iterateAllClients(
            (iteration, session) -> {
              String clientId = session.getClientIdentifier();
              if (feed.state().isRevoked(Names.principalOf(clientId))) {
                // Its guard is about to disconnect it, and says why, which HiveMQ would not.
                (session.isConnected() && !sparedBefore.contains(clientId) ? spared : revoked)
                    .add(clientId);
              }
            })
        .get();
    stillConnected = spared;
    if (!spared.isEmpty()) {
      wanted.release();
    }
    for (String clientId : revoked) {
      // It fails if the session has ended by itself.
      if (Services.clientService()
          .invalidateSession(clientId)
          .handle((online, failure) -> failure == null)
          .get()) {
        Refusal cause = feed.state().revocationOf(Names.principalOf(clientId));
        decisions.record(Decisions.Kind.SESSION_REMOVED, clientId, null, cause);
      }
    }
  }

  private void removeEndedRetained() throws ExecutionException, InterruptedException {
    RetainedMessageStore store = Services.retainedMessageStore();
    Queue<String> topics = new ConcurrentLinkedQueue<>();
    store
        .iterateAllRetainedMessages(
            (iteration, message) -> {
              if (refuse(message).isPresent()) {
                topics.add(message.getTopic());
              }
            })
        .get();
    for (String topic : topics) {
      Optional<Refusal> refusal = store.getRetainedMessage(topic).get().flatMap(this::refuse);
      CompletableFuture<Void> removed;
      synchronized (justRetained) {
        if (refusal.isEmpty() || justRetained.getIfPresent(topic) != null) {
          continue;
        }
        removed = store.remove(topic);
      }
      removed.get();
      decisions.record(Decisions.Kind.RETAINED_REMOVED, "", topic, refusal.get());
    }
  }

  private Optional<Refusal> refuse(RetainedPublish message) {
    return message
        .getUserProperties()
        .getFirst(Message.AUTHOR_PROPERTY)
        .map(
            encodedAuthor ->
                Author.refuseRetained(encodedAuthor, message.getTopic(), feed.state(), clock));
  }
}
