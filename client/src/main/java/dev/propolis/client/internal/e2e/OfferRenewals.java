package dev.propolis.client.internal.e2e;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.OfferAuthority;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.rate.TokenBucket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Asks the authorization server about the offers that a publisher cannot judge by their grants, one
 * request at a time.
 */
final class OfferRenewals {
  private final Roster roster;
  private final Events events;
  private final Backoff backoff = new Backoff();
  // A broker's notices must not use up the requests that the server allows us.
  private final TokenBucket pace = new TokenBucket(5, Duration.ofMillis(500), System::nanoTime);
  private CompletableFuture<Void> round = CompletableFuture.completedFuture(null);

  OfferRenewals(Roster roster, Events events) {
    this.roster = roster;
    this.events = events;
  }

  /**
   * Starts a round unless one is running. The result completes when it is worth looking again, and
   * never fails.
   */
  synchronized CompletableFuture<Void> start(Credentials credentials) {
    if (round.isDone()) {
      round =
          CompletableFuture.supplyAsync(() -> ask(credentials), Threads.POOL)
              .thenCompose(
                  pause ->
                      pause.isZero()
                          ? CompletableFuture.completedFuture(null)
                          : CompletableFuture.runAsync(() -> {}, Threads.after(pause)));
    }
    return round;
  }

  /** Returns how long to wait before the next round. */
  private Duration ask(Credentials credentials) {
    OfferAuthority authority = credentials.peers().authority();
    try {
      for (List<Recipient> open = roster.worthAsking(credentials, events);
          authority != null && !open.isEmpty();
          open = roster.worthAsking(credentials, events)) {
        if (!pace.take()) {
          return Duration.ofMillis(500);
        }
        List<OfferRenewal> renewals = authority.renew(open.stream().map(Recipient::offer).toList());
        for (int i = 0; i < renewals.size(); i++) {
          roster.renew(open.get(i), renewals.get(i), credentials, events);
        }
        backoff.reset();
      }
      return Duration.ZERO;
    } catch (RuntimeException e) {
      events.report(
          ClientEvent.Kind.KEY_EXCHANGE_FAILED,
          Failures.during(
              "cannot have subscribers' offers renewed, and their topics wait once they lapse",
              Failures.translate(e)));
      return backoff.next();
    }
  }
}
