package dev.propolis.client.internal.queries;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The authorization server's record of where each run of ordinary messages starts and stops. */
final class RunRecords {
  /** The connection before ours may have ended a moment ago, and be about to say where. */
  private static final int PATIENT_TRIES = 3;

  private static final Duration PAUSE = Duration.ofMillis(200);

  private final TokenSource server;
  private volatile Supplier<CompletableFuture<Void>> standIns =
      () -> CompletableFuture.completedFuture(null);
  private volatile boolean closed;

  RunRecords(TokenSource server) {
    this.server = server;
  }

  /**
   * Has a start that finds a run unfinished wait until {@code standIns}, which may have that run,
   * have stopped. Any other wait is short, since a crash looks the same and all topics are held.
   */
  void waitFor(Supplier<CompletableFuture<Void>> standIns) {
    this.standIns = standIns;
  }

  /**
   * Records a start, and goes on trying while the server is down: a run of which it has no record
   * could be hidden between two that it has.
   *
   * @param onOutage runs at each failure to reach the server
   */
  CompletableFuture<SourceHistory> start(TopicFilter filter, Bytes run, Runnable onOutage) {
    return start(filter, run, PATIENT_TRIES, onOutage);
  }

  /** Records nothing if the answer is that the run before is unfinished. */
  CompletableFuture<SourceHistory> startIfStopped(TopicFilter filter, Bytes run) {
    return ask(filter, run, true);
  }

  CompletableFuture<?> stop(TopicFilter filter, Bytes run, SourcePosition position) {
    return call(
        SourceHistory.STOP_PATH,
        Map.of(
            "filter",
            filter.toString(),
            "run",
            run.toString(),
            "position",
            Base64Url.encode(position.toByteArray())),
        json -> json);
  }

  /** Ends the retries. */
  void close() {
    closed = true;
  }

  private CompletableFuture<SourceHistory> start(
      TopicFilter filter, Bytes run, int patience, Runnable onOutage) {
    return untilAnswered(() -> ask(filter, run, patience > 0), new Backoff(), onOutage)
        .thenCompose(
            history ->
                patience > 0 && history.past() == SourceHistory.Past.UNFINISHED
                    ? CompletableFuture.allOf(after(PAUSE), standIns.get())
                        .thenCompose(waited -> start(filter, run, patience - 1, onOutage))
                    : CompletableFuture.completedFuture(history));
  }

  private <T> CompletableFuture<T> untilAnswered(
      Supplier<CompletableFuture<T>> request, Backoff backoff, Runnable onOutage) {
    return request
        .get()
        .exceptionallyCompose(
            failure -> {
              onOutage.run();
              return Failures.translate(failure).kind() == PropolisException.Kind.SERVER_UNAVAILABLE
                      && !closed
                  ? after(backoff.next())
                      .thenCompose(waited -> untilAnswered(request, backoff, onOutage))
                  : CompletableFuture.failedFuture(failure);
            });
  }

  private CompletableFuture<SourceHistory> ask(TopicFilter filter, Bytes run, boolean patient) {
    return call(
        SourceHistory.START_PATH,
        Map.of("filter", filter.toString(), "run", run.toString(), "patient", patient),
        SourceHistory::read);
  }

  private static CompletableFuture<Void> after(Duration delay) {
    return CompletableFuture.runAsync(() -> {}, Threads.after(delay));
  }

  private <T> CompletableFuture<T> call(
      String path, Map<String, Object> parameters, JsonMembers.Reader<T> reader) {
    return CompletableFuture.supplyAsync(
        () -> server.call(path, parameters, "the source", reader), Threads.POOL);
  }
}
