package dev.propolis.client.internal.queries;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Numbers one run of a client's ordinary messages on a stream's filter. Not thread-safe. */
final class Run {
  private final TopicFilter filter;
  private final RunRecords records;
  private final Bytes id;
  private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
  private final CompletableFuture<SourceHistory> history;
  private long sequence;
  private long horizon;
  private long madeAt;

  private Run(
      TopicFilter filter, RunRecords records, Bytes id, CompletableFuture<SourceHistory> history) {
    this.filter = filter;
    this.records = records;
    this.id = id;
    this.history = history;
  }

  /** {@code horizon} is above all that this connection has sent on the filter before. */
  static Run start(
      TopicFilter filter, RunRecords records, long horizon, Executor afterLongestWait) {
    Bytes id = newId();
    CompletableFuture<Boolean> outage = new CompletableFuture<>();
    Run run = new Run(filter, records, id, records.start(filter, id, () -> outage.complete(true)));
    run.horizon = horizon;
    afterLongestWait.execute(() -> outage.complete(true));
    var unused =
        CompletableFuture.anyOf(run.history, outage)
            .whenComplete((done, failure) -> run.ready.complete(true));
    return run;
  }

  /** Starts a run, unless the one before has not stopped. */
  static CompletableFuture<Optional<Run>> afterStop(TopicFilter filter, RunRecords records) {
    Bytes id = newId();
    return records
        .startIfStopped(filter, id)
        .thenApply(
            history ->
                history.past() == SourceHistory.Past.UNFINISHED
                    ? Optional.empty()
                    : Optional.of(
                        new Run(filter, records, id, CompletableFuture.completedFuture(history))));
  }

  private static Bytes newId() {
    return Bytes.copyOf(Entropy.bytes(Provenance.RUN_SIZE));
  }

  /** Completes once the past is known, or will not be for now. It never fails. */
  CompletableFuture<?> ready() {
    return ready;
  }

  boolean hasBegun() {
    return sequence > 0;
  }

  /** Returns the time of the last message, or 0. */
  long madeAt() {
    return madeAt;
  }

  /**
   * Takes the next number. None is ever given twice, not even that of a message that the broker
   * says it has refused: its host could keep both, and choose which one counts.
   */
  StreamPosition next(long now, boolean heartbeat, boolean stops) {
    Optional<StreamPosition.Previous> follows = hasBegun() ? Optional.empty() : begin(now);
    madeAt = Math.max(madeAt, now);
    StreamPosition position =
        new StreamPosition(
            filter.toString(), id, ++sequence, horizon, madeAt, stops, heartbeat, follows);
    horizon = Math.max(horizon, madeAt + 1);
    return position;
  }

  /** Tells the server where the run has stopped. If that fails, the next one starts with a gap. */
  CompletableFuture<?> recordStop(long lateness) {
    Optional<SourcePosition> own =
        hasBegun()
            ? Optional.of(
                new SourcePosition(id, sequence, Math.max(0, madeAt - lateness), horizon, false))
            : Optional.empty();
    return history
        .thenCompose(
            before ->
                own.or(() -> unchanged(before))
                    .map(position -> records.stop(filter, id, position).thenRun(() -> {}))
                    .orElseGet(() -> CompletableFuture.completedFuture(null)))
        .exceptionally(failure -> null);
  }

  private static Optional<SourcePosition> unchanged(SourceHistory before) {
    return before.past() == SourceHistory.Past.NONE
        ? Optional.of(SourcePosition.BEFORE_ALL)
        : before.position();
  }

  private Optional<StreamPosition.Previous> begin(long now) {
    SourceHistory before = history.isCompletedExceptionally() ? null : history.getNow(null);
    Optional<SourcePosition> last = before == null ? Optional.empty() : unchanged(before);
    if (before == null || last.isEmpty()) {
      horizon = Math.max(horizon, now + 1);
      return Optional.empty();
    }
    SourcePosition stopped = last.get();
    // A source that has ended is a new one to the queries that have been deployed since.
    if (stopped.sequence() == 0 || (stopped.ended() && before.unread())) {
      return Optional.empty();
    }
    horizon = Math.max(horizon, stopped.horizon());
    madeAt = Math.min(stopped.watermark(), now + Placement.MOST_LEAD);
    return Optional.of(new StreamPosition.Previous(stopped.run(), stopped.sequence()));
  }
}
