package dev.propolis.extension.internal.e2e;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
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

  private static final Refusal BACKDATED =
      Refusal.notAuthorized(
          RefusalReason.BAD_OFFER, "the offer is not dated later than the one that it replaces");

  /**
   * An offer, or the news that it is withdrawn. A publisher may still hold any earlier offer of the
   * Client Identifier, so the entry answers for those too.
   *
   * @param notice the feed's revision of its owner's latest change of rules since the offer, or 0
   * @param replaced their other filters, whose publishers must hear of it
   * @param neededUntil when the last of all these offers expires
   */
  record Entry(
      long revision,
      QueuedOffer queued,
      boolean withdrawn,
      long notice,
      List<TopicFilter> replaced,
      Instant neededUntil) {
    Offer offer() {
      return queued.offer();
    }

    Stream<TopicFilter> filters() {
      return Stream.concat(offer().filters().stream(), replaced.stream());
    }
  }

  private final Clock clock;
  private final NavigableMap<Long, Entry> byRevision = new TreeMap<>();
  private final Map<String, Entry> byClientId = new HashMap<>();
  private final Map<String, List<Entry>> byOwner = new HashMap<>();
  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private long epoch = SyncMark.random();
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
      RefusedException.raise(hidesFilters(offer, earlier) ? BACKDATED : null);
      if (!hasRoomFor(offer, earlier)) {
        List.copyOf(byRevision.values()).stream()
            .filter(entry -> !isNeeded(entry))
            .forEach(this::remove);
        earlier = byClientId.get(offer.clientId());
        RefusedException.raise(hasRoomFor(offer, earlier) ? null : FULL);
      }
      add(queued, false, 0);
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
      gone = current(clientId).filter(entry -> chosen.test(entry.queued())).toList();
      gone.forEach(entry -> add(entry.queued(), true, 0));
    }
    if (!gone.isEmpty()) {
      watchers.forEach(Runnable::run);
    }
  }

  /**
   * As {@link #withdraw}, but has publishers sent the offers again whose {@code notice} has risen.
   */
  void notice(@Nullable String clientId, ToLongFunction<QueuedOffer> notice) {
    List<Entry> changed;
    synchronized (this) {
      changed =
          current(clientId)
              .filter(entry -> notice.applyAsLong(entry.queued()) > entry.notice())
              .toList();
      changed.forEach(entry -> add(entry.queued(), false, notice.applyAsLong(entry.queued())));
    }
    if (!changed.isEmpty()) {
      watchers.forEach(Runnable::run);
    }
  }

  private Stream<Entry> current(@Nullable String clientId) {
    return (clientId == null
            ? byRevision.values().stream()
            : Stream.ofNullable(byClientId.get(clientId)))
        .filter(entry -> !entry.withdrawn());
  }

  synchronized boolean isAskedFor(String clientId, String topic) {
    Entry entry = byClientId.get(clientId);
    return entry != null && isLive(entry) && entry.offer().asksFor(topic);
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
    return byRevision.values().stream().filter(this::isLive).map(Entry::queued).toList();
  }

  synchronized long revision() {
    return revision;
  }

  /** It changes when a withdrawal is forgotten, so that publishers who were away start afresh. */
  synchronized long epoch() {
    return epoch;
  }

  boolean isLive(Entry entry) {
    return !entry.withdrawn() && !hasExpired(entry);
  }

  /** Whether a publisher could still be using an offer that this entry answers for. */
  boolean isNeeded(Entry entry) {
    return clock.instant().isBefore(entry.neededUntil());
  }

  private boolean hasExpired(Entry entry) {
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

  private void add(QueuedOffer queued, boolean withdrawn, long notice) {
    Offer offer = queued.offer();
    Entry earlier = byClientId.get(offer.clientId());
    List<TopicFilter> replaced = List.of();
    Instant neededUntil = offer.expiresAt();
    if (earlier != null) {
      remove(earlier);
      if (isNeeded(earlier)) {
        replaced = droppedFilters(earlier, offer);
        neededUntil = Collections.max(List.of(neededUntil, earlier.neededUntil()));
      }
    }
    Entry entry = new Entry(++revision, queued, withdrawn, notice, replaced, neededUntil);
    byRevision.put(entry.revision(), entry);
    byClientId.put(offer.clientId(), entry);
    byOwner.computeIfAbsent(queued.owner(), first -> new ArrayList<>()).add(entry);
    bytes += offer.size();
  }

  /** More of them than one offer could hold become the filter for all topics. */
  private static List<TopicFilter> droppedFilters(Entry earlier, Offer next) {
    Set<TopicFilter> kept = Set.copyOf(next.filters());
    List<TopicFilter> dropped = earlier.filters().filter(each -> !kept.contains(each)).toList();
    return dropped.size() <= Offer.MAX_FILTERS
            && dropped.stream().mapToInt(each -> each.toString().length()).sum() <= Offer.MAX_SIZE
        ? dropped
        : List.of(everyTopic());
  }

  private static TopicFilter everyTopic() {
    try {
      return TopicFilter.of("#");
    } catch (FormatException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Publishers ignore such an offer and keep the earlier one, which the feed could then not be held
   * against.
   */
  private boolean hidesFilters(Offer offer, @Nullable Entry earlier) {
    return earlier != null
        && !hasExpired(earlier)
        && !offer.issuedAt().isAfter(earlier.offer().issuedAt())
        && !offer.filters().containsAll(earlier.offer().filters());
  }

  /** An offer that went unannounced would stay with publishers after its owner's revocation. */
  private void trim(String owner) {
    for (Entry entry : excessOf(owner, this::isLive)) {
      add(entry.queued(), true, 0);
    }
    for (Entry entry : excessOf(owner, each -> !isLive(each))) {
      remove(entry);
      if (isNeeded(entry)) {
        epoch = SyncMark.random();
      }
    }
  }

  /** Returns the oldest of an owner's entries of one kind, which are beyond its limits. */
  private List<Entry> excessOf(String owner, Predicate<Entry> kind) {
    List<Entry> own = requireNonNull(byOwner.get(owner)).stream().filter(kind).toList();
    long size = own.stream().mapToLong(entry -> entry.offer().size()).sum();
    int excess = 0;
    while (own.size() - excess > MAX_ENTRIES_PER_OWNER || size > MAX_BYTES_PER_OWNER) {
      size -= own.get(excess++).offer().size();
    }
    return own.subList(0, excess);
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
