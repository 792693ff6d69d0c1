package dev.propolis.engine;

import java.time.Duration;

/**
 * Says when the audit log is to be flushed, and when with a checkpoint for consumers to start at.
 */
final class Cadence {
  private static final Duration SHORTEST_CHECKPOINT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration FLUSH_INTERVAL = Duration.ofSeconds(2);

  /** A checkpoint has a record for each source, so a large fleet's come less often. */
  private static final Duration INTERVAL_PER_SOURCE = Duration.ofMillis(5);

  private long flushedAt = System.nanoTime();
  private long checkpointAt = flushedAt;
  private boolean hadBatch;
  private boolean resting = true;

  boolean isFlushDue() {
    return System.nanoTime() - flushedAt >= FLUSH_INTERVAL.toNanos();
  }

  boolean isCheckpointDue(int sources) {
    return System.nanoTime() - checkpointAt
        >= Math.max(
            SHORTEST_CHECKPOINT_INTERVAL.toNanos(), INTERVAL_PER_SOURCE.toNanos() * sources);
  }

  /**
   * Notes a batch, and returns whether it is the first after a rest. A checkpoint before that one
   * lets a consumer that has only just subscribed verify all that follows.
   */
  boolean onBatch() {
    boolean first = resting;
    resting = false;
    hadBatch = true;
    return first;
  }

  void onFlushed(boolean checkpoint) {
    flushedAt = System.nanoTime();
    if (checkpoint) {
      checkpointAt = flushedAt;
      resting = !hadBatch;
      hadBatch = false;
    }
  }
}
