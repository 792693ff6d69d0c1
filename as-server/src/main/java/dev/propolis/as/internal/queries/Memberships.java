package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.policy.DirectoryStore;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Windowing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/**
 * Keeps each query's signed list of sources in step with its roles. A change is signed when a
 * broker or a consumer asks shortly before a window starts, so that each window brings at most one
 * version. If nobody asked then, it is signed at the next request: consumers ask when a result
 * comes, so a broker could otherwise hide a change for ever by when it asks.
 */
@Service
class Memberships {
  private static final Logger LOG = LoggerFactory.getLogger(Memberships.class);

  /** Gives the broker time to apply a version before its first window has events. */
  private static final Duration LEAST_NOTICE = Duration.ofSeconds(2);

  private static final Duration MOST_NOTICE = Duration.ofSeconds(30);

  private final QueryStore store;
  private final DirectoryStore directory;
  private final KeyRing keys;

  Memberships(QueryStore store, DirectoryStore directory, KeyRing keys) {
    this.store = store;
    this.directory = directory;
    this.keys = keys;
  }

  /** Signs version 1, which applies to all event times. Belongs inside {@link Ledger#commit}. */
  void begin(StoredQuery query, Instant now) {
    addWithTable(query, Membership.first(query.manifest(), 0, principalsOf(query), now).capped());
    store.setUpToDateFor(query, startBefore(query, nextStart(query, now)));
  }

  /**
   * Signs version 1 of a query that is signed anew. A host can bring that about with a new stream
   * key, so it goes on from {@code latest}: past windows must not be had again over other sources.
   */
  void resume(StoredQuery query, Membership latest, long upToDateFor, Instant now) {
    // Otherwise every window since the last change would come again, empty.
    long from =
        latest.from() == 0 ? 0 : Math.max(latest.from(), startBefore(query, nextStart(query, now)));
    addWithTable(
        query,
        new Membership(
            query.manifest().hash(),
            now,
            1,
            from,
            latest.nextId(),
            latest.sources(),
            latest.table()));
    store.setUpToDateFor(query, upToDateFor);
    refresh(query, now);
  }

  /** Signs a version with the same sources and the stored table, which the TA applies at once. */
  void changeTable(StoredQuery query, Instant now) {
    Membership latest = store.latestMembership(query).orElseThrow();
    addWithTable(
        query,
        new Membership(
            latest.manifestHash(),
            now,
            latest.version() + 1,
            latest.from(),
            latest.nextId(),
            latest.sources(),
            latest.table()));
  }

  /**
   * Returns the version that should be signed now, if any. Where the roles have outgrown the limit,
   * leavers still go and the last joiners wait for a place.
   */
  Optional<Membership> due(StoredQuery query, Instant now) {
    long from = nextStart(query, now);
    boolean timely = from <= now.plus(MOST_NOTICE).toEpochMilli();
    if (!timely && store.upToDateFor(query) >= startBefore(query, from)) {
      return Optional.empty();
    }
    Optional<Membership> due =
        store
            .latestMembership(query)
            .filter(latest -> latest.from() < from)
            .flatMap(
                latest ->
                    Optional.of(latest.next(from, principalsOf(query), now).capped())
                        .filter(next -> !next.sources().equals(latest.sources())));
    // With short hops every request is timely, and nothing would read the note.
    if (timely
        && due.isEmpty()
        && windowsOf(query).hop() > MOST_NOTICE.minus(LEAST_NOTICE).toMillis()) {
      store.setUpToDateFor(query, from);
    }
    return due;
  }

  /** Belongs inside {@link Ledger#commit}. */
  void refresh(StoredQuery query, Instant now) {
    due(query, now)
        .ifPresent(
            next -> {
              add(query, next);
              LOG.info(
                  "The query {} has {} sources from {}",
                  query.name(),
                  next.sources().size(),
                  Instant.ofEpochMilli(next.from()));
            });
  }

  /** Returns each stream's principals as the roles have them now. */
  List<List<String>> principalsOf(StoredQuery query) {
    return query.roles().stream().map(directory::liveClientsOfRole).toList();
  }

  /** Returns the start of the first window for which there is still enough notice. */
  private static long nextStart(StoredQuery query, Instant now) {
    Windowing windows = windowsOf(query);
    return windows.start(windows.firstFrom(now.plus(LEAST_NOTICE).toEpochMilli()));
  }

  private static long startBefore(StoredQuery query, long start) {
    Windowing windows = windowsOf(query);
    return windows.start(windows.latestAt(start - 1));
  }

  private static Windowing windowsOf(StoredQuery query) {
    return query.manifest().program().windows();
  }

  private void addWithTable(StoredQuery query, Membership membership) {
    Optional<Bytes> rows = store.tableRows(query);
    add(
        query,
        rows.isEmpty()
            ? membership
            : Refusal.unlessMalformed(
                "The table is refused",
                () -> membership.withTable(rows.get(), query.deployment().taKey())));
  }

  private void add(StoredQuery query, Membership membership) {
    store.addMembership(
        query,
        membership,
        Refusal.unlessMalformed(
            "The table is refused", () -> membership.sign(keys.grantKeys().signer())));
  }
}
