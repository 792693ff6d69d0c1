package dev.propolis.extension.internal.e2e;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The latest offer of each Client Identifier, in the order of their changes. A publisher needs only
 * a position in it, so one that comes back is sent just what is new. Thread-safe.
 */
public final class OfferQueue {
  static final int MAX_ENTRIES = 10_000;
  static final long MAX_BYTES = 32L << 20;
  static final int MAX_ENTRIES_PER_OWNER = 256;
  static final long MAX_BYTES_PER_OWNER = 1L << 20;

  private static final Refusal FULL =
      new Refusal(
          Refusal.Code.QUOTA_EXCEEDED,
          RefusalReason.BUSY,
          "the broker holds as many offers as it can");

  /**
   * An offer, or the news that it is withdrawn.
   *
   * @param replaced the filters of the offer before it, whose publishers must hear of it too
   */
  record Entry(long revision, QueuedOffer queued, boolean withdrawn, List<TopicFilter> replaced) {
    Offer offer() {
      return queued.offer();
    }

    Stream<TopicFilter> filters() {
      return Stream.concat(offer().filters().stream(), replaced.stream());
    }
  }

  final long epoch = SyncMark.random();

  private final Clock clock;
  private final NavigableMap<Long, Entry> byRevision = new TreeMap<>();
  private final Map<String, Entry> byClientId = new HashMap<>();
  private final Map<String, List<Entry>> byOwner = new HashMap<>();
  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private long revision;
  private long bytes;

  public OfferQueue(Clock clock) {
    this.clock = clock;
  }

  /**
   * Adds an offer. An owner that is beyond its own limits loses its oldest; it never displaces
   * another's.
   */
  void put(QueuedOffer queued) throws RefusedException {
    synchronized (this) {
      Offer offer = queued.offer();
      Entry earlier = byClientId.get(offer.clientId());
      if (!hasRoomFor(offer, earlier)) {
        List.copyOf(byRevision.values()).stream().filter(this::hasExpired).forEach(this::remove);
        earlier = byClientId.get(offer.clientId());
        RefusedException.raise(hasRoomFor(offer, earlier) ? null : FULL);
      }
      add(queued, false, earlier == null ? List.of() : earlier.offer().filters());
      trim(queued.owner());
    }
    watchers.forEach(Runnable::run);
  }

  /**
   * Withdraws the offers that {@code chosen} picks among those of one Client Identifier, or of all
   * if that is null.
   */
  void withdraw(@Nullable String clientId, Predicate<QueuedOffer> chosen) {
    List<Entry> gone;
    synchronized (this) {
      gone =
          (clientId == null
                  ? byRevision.values().stream()
                  : Stream.ofNullable(byClientId.get(clientId)))
              .filter(entry -> !entry.withdrawn() && chosen.test(entry.queued()))
              .toList();
      gone.forEach(entry -> add(entry.queued(), true, entry.replaced()));
    }
    if (!gone.isEmpty()) {
      watchers.forEach(Runnable::run);
    }
  }

  synchronized boolean isAskedFor(String clientId, String topic) {
    Entry entry = byClientId.get(clientId);
    return entry != null
        && !entry.withdrawn()
        && !hasExpired(entry)
        && entry.offer().asksFor(topic);
  }

  /** Returns the next changes after a revision. None means that there are no more. */
  synchronized List<Entry> after(long seen, int limit) {
    List<Entry> next = new ArrayList<>();
    for (Iterator<Entry> all = byRevision.tailMap(seen, false).values().iterator();
        all.hasNext() && next.size() < limit; ) {
      next.add(all.next());
    }
    return next;
  }

  synchronized List<QueuedOffer> live() {
    return byRevision.values().stream()
        .filter(entry -> !entry.withdrawn() && !hasExpired(entry))
        .map(Entry::queued)
        .toList();
  }

  synchronized long revision() {
    return revision;
  }

  boolean hasExpired(Entry entry) {
    return !clock.instant().isBefore(entry.offer().expiresAt());
  }

  /** Has {@code watcher} run after each change, on the thread that made it. */
  void watch(Runnable watcher) {
    watchers.add(watcher);
  }

  void unwatch(Runnable watcher) {
    watchers.remove(watcher);
  }

  private boolean hasRoomFor(Offer offer, @Nullable Entry earlier) {
    return (earlier != null || byRevision.size() < MAX_ENTRIES)
        && bytes + offer.size() - (earlier == null ? 0 : earlier.offer().size()) <= MAX_BYTES;
  }

  private void add(QueuedOffer queued, boolean withdrawn, List<TopicFilter> replaced) {
    Optional.ofNullable(byClientId.get(queued.offer().clientId())).ifPresent(this::remove);
    Entry entry = new Entry(++revision, queued, withdrawn, replaced);
    byRevision.put(entry.revision(), entry);
    byClientId.put(entry.offer().clientId(), entry);
    byOwner.computeIfAbsent(queued.owner(), first -> new ArrayList<>()).add(entry);
    bytes += entry.offer().size();
  }

  private void trim(String owner) {
    List<Entry> own = requireNonNull(byOwner.get(owner));
    while (own.size() > MAX_ENTRIES_PER_OWNER
        || own.stream().mapToLong(entry -> entry.offer().size()).sum() > MAX_BYTES_PER_OWNER) {
      remove(
          own.stream()
              .filter(entry -> entry.withdrawn() || hasExpired(entry))
              .findFirst()
              .orElse(own.get(0)));
    }
  }

  private void remove(Entry entry) {
    byRevision.remove(entry.revision());
    byClientId.remove(entry.offer().clientId());
    byOwner.computeIfPresent(
        entry.queued().owner(),
        (owner, own) -> {
          own.removeIf(each -> each.revision() == entry.revision());
          return own.isEmpty() ? null : own;
        });
    bytes -= entry.offer().size();
  }
}
