package dev.propolis.client.internal.session;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Decides, when a connection has ended, when the next is tried and under which credentials. */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class Reconnector {

  private static final Duration PATIENCE_WITH_SERVER = Duration.ofSeconds(5);
  private static final Set<RefusalReason> TOKEN_IS_DEAD =
      Set.of(
          RefusalReason.TOKEN_EXPIRED,
          RefusalReason.TOKEN_REVOKED,
          RefusalReason.TOKEN_INACTIVE,
          RefusalReason.CLIENT_REVOKED,
          RefusalReason.CNONCE_STALE);

  /** The next connection, for which all is ready. */
  record Attempt(Credentials credentials, boolean resume) {}

  /** Blocks for what must be done before a CONNECT. */
  interface Preparation {
    void prepare(Credentials credentials, boolean resume);
  }

  private final Keyring keyring;
  private final Renewal renewal;
  private final Preparation preparation;
  private final Events events;
  private final ReconnectSettings settings;
  private final LongSupplier nanos;
  private final Backoff backoff;

  private CompletableFuture<Attempt> next = new CompletableFuture<>();
  private boolean up;
  private boolean lossReported;
  private long upSinceNanos;

  Reconnector(
      Renewal renewal,
      Preparation preparation,
      Events events,
      ReconnectSettings settings,
      LongSupplier nanos) {
    keyring = renewal.keyring();
    this.renewal = renewal;
    this.preparation = preparation;
    this.events = events;
    this.settings = settings;
    backoff = new Backoff(settings.delays());
    this.nanos = nanos;
  }

  synchronized void onConnected() {
    if (lossReported) {
      events.report(new ClientEvent(ClientEvent.Kind.RECONNECTED, null, "the connection is back"));
    }
    if (!up) {
      upSinceNanos = nanos.getAsLong();
    }
    up = true;
    lossReported = false;
  }

  /** Plans the connection that follows one which we have closed, to take up a new token. */
  synchronized CompletableFuture<Attempt> afterHandover() {
    CompletableFuture<Attempt> attempt = new CompletableFuture<>();
    next = attempt;
    Threads.POOL.execute(() -> prepare(attempt, true));
    return attempt;
  }

  /**
   * Plans the connection after a loss or a failed attempt. The future fails if there is to be none.
   *
   * @param unexplained whether the token may be the cause though the broker has not said so
   */
  synchronized CompletableFuture<Attempt> afterLoss(
      PropolisException cause, Credentials presented, boolean unexplained, boolean resume) {
    next = new CompletableFuture<>();
    retry(next, cause, presented, unexplained, resume);
    return next;
  }

  synchronized void stop(PropolisException cause) {
    next.completeExceptionally(cause);
  }

  synchronized Duration nextDelay() {
    // Two clients with one identifier each stay connected for the other's delay. That must not pass
    // for a stable connection, or their delays would start again from the shortest.
    if (up && nanos.getAsLong() - upSinceNanos > 2 * settings.delays().longest().toNanos()) {
      backoff.reset();
    }
    up = false;
    return backoff.next();
  }

  private synchronized void retry(
      CompletableFuture<Attempt> attempt,
      PropolisException cause,
      Credentials presented,
      boolean unexplained,
      boolean resume) {
    if (!settings.afterLoss() || attempt.isDone()) {
      attempt.completeExceptionally(cause);
      return;
    }
    lossReported = true;
    events.report(ClientEvent.Kind.CONNECTION_LOST, cause);
    Threads.after(nextDelay())
        .execute(
            () -> {
              if (Failures.isFor(cause, TOKEN_IS_DEAD)) {
                replace(presented, cause, attempt);
              } else if (unexplained || cause.reasonCode().orElse(0) == Failures.NOT_AUTHORIZED) {
                tryToReplace(presented);
              }
              prepare(attempt, resume);
            });
  }

  /**
   * Waits for another token for as long as it takes. The broker's word alone never stops a client.
   */
  private void replace(
      Credentials dead, PropolisException cause, CompletableFuture<Attempt> attempt) {
    while (keyring.latest() == dead && !attempt.isDone()) {
      try {
        renewal.request().join();
      } catch (CompletionException e) {
        PropolisException failure = Failures.translate(e);
        if (failure.kind() == PropolisException.Kind.TOKEN_REFUSED) {
          attempt.completeExceptionally(
              Failures.reworded(
                  cause, failure.kind(), cause.getMessage() + ", and " + failure.getMessage()));
        }
      }
    }
  }

  /**
   * The old token still gives what the policy has left of it, which is better than no connection.
   */
  private void tryToReplace(Credentials presented) {
    if (keyring.latest() == presented) {
      renewal
          .request()
          .orTimeout(PATIENCE_WITH_SERVER.toMillis(), TimeUnit.MILLISECONDS)
          .exceptionally(reportedByRenewal -> null)
          .join();
    }
  }

  private void prepare(CompletableFuture<Attempt> attempt, boolean resume) {
    Credentials credentials = attempt.isDone() ? null : keyring.awaitLive().orElse(null);
    if (credentials == null) {
      return;
    }
    try {
      preparation.prepare(credentials, resume);
      attempt.complete(new Attempt(credentials, resume));
    } catch (RuntimeException e) {
      PropolisException cause = Failures.translate(e);
      retry(attempt, cause, credentials, Failures.isRefusalInTls(cause), resume);
    }
  }
}
