package dev.propolis.extension.internal.activity;

import dev.propolis.protocol.internal.activity.ReportedConnection;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * The latest description of each connection. Nothing on the message path keeps it up to date: each
 * round reads a bounded number of sessions, so a large fleet only makes the descriptions older.
 */
final class Survey {
  /** Of those that are new or have subscribed. */
  static final int CHANGED_PER_ROUND = 2000;

  /** Of the others, in turn. */
  static final int UNCHANGED_PER_ROUND = 250;

  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Sessions.State UNREAD = new Sessions.State(List.of(), 0);

  private final Roster roster;
  private final Sessions sessions;

  /** What has gone unread the longest comes first. */
  private final Map<Roster.Entry, ReportedConnection> described = new LinkedHashMap<>();

  private int connected;

  Survey(Roster roster, Sessions sessions) {
    this.roster = roster;
    this.sessions = sessions;
  }

  void advance() throws InterruptedException {
    Set<Roster.Entry> present = new HashSet<>(roster.entries());
    connected = present.size();
    described.keySet().retainAll(present);
    Map<Roster.Entry, CompletableFuture<Sessions.State>> readings = new LinkedHashMap<>();
    Stream.concat(
            described.keySet().stream().limit(UNCHANGED_PER_ROUND),
            FairOrder.of(
                    present.stream()
                        .filter(
                            entry -> entry.hasSubscribed.get() || !described.containsKey(entry)),
                    entry -> entry.client)
                .stream()
                .limit(CHANGED_PER_ROUND))
        .forEach(entry -> readings.computeIfAbsent(entry, this::read));

    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (Map.Entry<Roster.Entry, CompletableFuture<Sessions.State>> reading : readings.entrySet()) {
      Roster.Entry entry = reading.getKey();
      try {
        Sessions.State state =
            reading.getValue().get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        described.remove(entry);
        described.put(entry, describe(entry, state));
      } catch (ExecutionException | TimeoutException busy) {
        // It is connected all the same, and a later round fills in the rest.
        described.putIfAbsent(entry, describe(entry, UNREAD));
      }
    }
  }

  Collection<ReportedConnection> connections() {
    return described.values();
  }

  int connected() {
    return connected;
  }

  private CompletableFuture<Sessions.State> read(Roster.Entry entry) {
    entry.hasSubscribed.set(false);
    return sessions.read(entry.clientId);
  }

  private static ReportedConnection describe(Roster.Entry entry, Sessions.State state) {
    return new ReportedConnection(
        entry.id,
        entry.client,
        entry.clientId,
        entry.address,
        entry.since,
        entry.proof,
        state.subscriptions(),
        state.subscriptions().size(),
        state.queued());
  }
}
