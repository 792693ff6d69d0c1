package dev.propolis.as.internal.activity;

import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.ActivityDatabase;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.policy.Names;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.stereotype.Service;

/** Takes brokers' reports. Each lands under the audience that has logged in, and nowhere else. */
@Service
final class ReportIntake {
  private static final Duration SWEEP_PERIOD = Duration.ofMinutes(1);

  private final ActivityDatabase database;
  private final ConnectionStore connections;
  private final RefusalStore refusals;
  private final KnownNames names;
  private final Clock clock;
  private final Set<String> busy = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Instant> nextSweep = new AtomicReference<>(Instant.EPOCH);

  ReportIntake(
      ActivityDatabase database,
      ConnectionStore connections,
      RefusalStore refusals,
      KnownNames names,
      Clock clock) {
    this.database = database;
    this.connections = connections;
    this.refusals = refusals;
    this.names = names;
    this.clock = clock;
  }

  /** Returns false if the report builds on what the server does not have. */
  boolean take(String audience, ActivityReport report) {
    // Requests that wait for the broker's row would each hold one of the pool's connections.
    if (!busy.add(audience)) {
      throw Refusal.tooManyRequests(
          "This broker's last report is still being stored.", Duration.ZERO);
    }
    try {
      Instant now = clock.instant();
      sweepIfDue(now);
      Set<String> itsClients =
          names.knownTo(audience, report.connections().stream().map(ReportedConnection::client));
      List<NotedRefusal> noted = withClients(audience, report.refusals());
      return database.writeFor(audience, () -> store(audience, report, itsClients, noted, now));
    } finally {
      busy.remove(audience);
    }
  }

  private boolean store(
      String audience,
      ActivityReport report,
      Set<String> itsClients,
      List<NotedRefusal> noted,
      Instant now) {
    if (report.sequence() == 0) {
      connections.forget(audience);
    }
    ConnectionStore.Standing standing = connections.standingOf(audience, now);
    if (report.sequence() > 0) {
      if (!standing.word().reporting() || !standing.run().equals(Optional.of(report.run()))) {
        return false;
      } else if (report.sequence() <= standing.lastReport()) {
        // The broker had given up on it, and has said it all again since.
        return true;
      }
    }
    connections.apply(standing, report, itsClients, now);
    refusals.add(audience, noted, now);
    return true;
  }

  /**
   * A client that has never had a token is unknown to the broker, and is the likeliest to be
   * refused.
   */
  private List<NotedRefusal> withClients(String audience, List<ReportedRefusal> reported) {
    Set<String> registered = names.registered(reported.stream().map(ReportIntake::claimedName));
    return reported.stream()
        .map(
            each ->
                new NotedRefusal(
                    RefusalSource.BROKER,
                    audience,
                    registered.contains(claimedName(each)) ? claimedName(each) : "",
                    "",
                    each))
        .toList();
  }

  private static String claimedName(ReportedRefusal refusal) {
    return refusal.client().isEmpty() ? Names.principalOf(refusal.clientId()) : refusal.client();
  }

  /** Listings leave these rows out at once. This only frees their room. */
  private void sweepIfDue(Instant now) {
    Instant due = requireNonNull(nextSweep.get());
    if (now.isBefore(due) || !nextSweep.compareAndSet(due, now.plus(SWEEP_PERIOD))) {
      return;
    }
    refusals.forgetOld(now);
    connections
        .standings(now)
        .forEach(
            (audience, standing) -> {
              if (standing.run().isPresent() && !standing.word().reporting()) {
                database.writeFor(
                    audience,
                    () ->
                        connections.standingOf(audience, now).word().reporting()
                            ? 0
                            : connections.forget(audience));
              }
            });
  }
}
