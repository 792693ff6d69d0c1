package dev.propolis.client.internal.credentials;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.activity.RefusalTally;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Tells the authorization server what the client's own grant has refused. No packet leaves for it,
 * so the operator could see it nowhere else. A report that fails is dropped.
 */
public final class OwnRefusals {
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final TokenSource server;
  private final Supplier<Instant> clock;
  private final RefusalTally tally =
      new RefusalTally(
          ReportedRefusal.MAX_PER_CLIENT_REPORT, 2 * ReportedRefusal.MAX_PER_CLIENT_REPORT);
  private CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);
  private boolean isPausing;
  private boolean hasStopped;

  /** {@code clock} gives the server's time. */
  public OwnRefusals(TokenSource server, Supplier<Instant> clock) {
    this.server = server;
    this.clock = clock;
  }

  public void onPublish(String topic, PropolisException failure) {
    note("publish_refused", topic, failure);
  }

  public void onSubscribe(String filter, PropolisException failure) {
    note("subscribe_refused", filter, failure);
  }

  public void onConnect(PropolisException failure) {
    note("connect_refused", "", failure);
  }

  /** Sends what is left at once. Completes when all has been sent or has failed. */
  public synchronized CompletableFuture<Void> stop() {
    send();
    hasStopped = true;
    return sent.copy();
  }

  private void note(String event, String topic, PropolisException failure) {
    // The other kinds are faults of the call, and no matter of policy.
    if (failure.kind() == PropolisException.Kind.REFUSED
        || failure.kind() == PropolisException.Kind.PROTECTION_UNAVAILABLE) {
      tally.note(
          event,
          "",
          "",
          topic,
          failure.reason().orElse(failure.kind().name().toLowerCase(Locale.ROOT)),
          String.valueOf(failure.getMessage()),
          clock.get());
      sendUnlessPausing();
    }
  }

  private synchronized void sendUnlessPausing() {
    if (!isPausing && !hasStopped && !tally.isEmpty()) {
      isPausing = true;
      send();
      var unused = sent.thenRunAsync(this::endPause, Threads.after(PAUSE));
    }
  }

  private synchronized void endPause() {
    isPausing = false;
    sendUnlessPausing();
  }

  private void send() {
    List<ReportedRefusal> refusals = tally.take(ReportedRefusal.MAX_PER_CLIENT_REPORT);
    if (!refusals.isEmpty()) {
      sent =
          sent.thenRunAsync(
                  () ->
                      server.call(
                          ReportedRefusal.CLIENT_PATH,
                          ReportedRefusal.toClientReport(refusals),
                          "a report",
                          json -> json),
                  Threads.POOL)
              .exceptionally(failure -> null);
    }
  }
}
