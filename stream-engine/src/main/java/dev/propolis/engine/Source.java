package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the control plane knows of a source. It mirrors "What a worker tracks" in the formats. */
final class Source {
  /** A sealed batch that waits for the TA. */
  @SuppressWarnings("ArrayRecordComponent") // It only carries the array, and is never compared.
  record Sealed(
      String topic,
      byte[] envelope,
      long submittedAtNanos,
      long queuedAt,
      CompletableFuture<Void> done) {}

  final long id;
  final int stream;
  final String principal;
  final TopicFilter filter;
  final int worker;
  final long from;
  final Deque<Sealed> queue = new ArrayDeque<>(0);
  long until = Windows.END;
  long watermark;
  long reach;

  /** Its watermark before it ended, which is as far as it has really come. */
  long progress;

  /** That of its own, which may be longer than the query's. */
  long lateness;

  boolean ended;
  boolean stopped;

  /** By the run's clock. */
  long heardAt;

  /** Why its last input that was bad did not count, and when that came. */
  @Nullable String fault;

  long faultAt;

  /** It had come to {@code sampledProgress} at {@code sampledAt}. See {@link Absence}. */
  long sampledProgress;

  long sampledAt;
  long catchingUpUntil;

  Source(long id, int stream, String principal, TopicFilter filter, int worker, long from) {
    this.id = id;
    this.stream = stream;
    this.principal = principal;
    this.filter = filter;
    this.worker = worker;
    this.from = from;
  }

  boolean isDropped() {
    return until != Windows.END;
  }

  void onIngested(Answer.Ingested batch) {
    watermark = batch.watermark();
    lateness = batch.lateness();
    ended = batch.ended();
    stopped = batch.stopped();
    progress = ended ? progress : watermark;
  }

  void onSegment(long window) {
    reach = Math.max(reach, window + 1);
    until = Math.max(until, reach);
  }
}
