package dev.propolis.client.internal.replay;

import java.time.Duration;
import java.time.Instant;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows a time up to which an honest broker has nothing left in the session's queue. Nothing else
 * tells a backlog from what a publisher sends, and dates back, after its credential has ended.
 */
public final class CatchUp {
  /** The extension takes a record for a minute after its token's end, and clocks differ. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private static final Duration QUIET = Duration.ofSeconds(30);

  /** The MQTT client hands a message over on another thread than the answer that follows it. */
  private static final Duration HANDOVER = Duration.ofSeconds(5);

  private final LongSupplier nanos;
  private Instant caughtUpTo = Instant.EPOCH;
  private int unacknowledged;
  private long busyAtNanos;
  private @Nullable Instant quietAt;
  private long quietAtNanos;

  public CatchUp(LongSupplier nanos) {
    this.nanos = nanos;
    busyAtNanos = nanos.getAsLong();
  }

  public synchronized void onConnected() {
    onBusy();
  }

  /** QoS 0 passes the queue, so it says nothing of that. It can still wait for our handlers. */
  public synchronized void onArrived(boolean fromQueue) {
    if (fromQueue) {
      onBusy();
    }
    unacknowledged++;
  }

  public synchronized void onAcknowledged(boolean fromQueue) {
    if (fromQueue) {
      onBusy();
    }
    unacknowledged--;
  }

  /** The broker has answered. Had it a backlog, it would have been sending that too. */
  public synchronized void onAnswered(Instant now) {
    confirmQuiet();
    if (unacknowledged == 0 && nanos.getAsLong() - busyAtNanos > QUIET.toNanos()) {
      quietAt = now;
      quietAtNanos = nanos.getAsLong();
    }
  }

  /** A message has left the queue that cannot have entered it before this time. */
  public synchronized void onDequeued(Instant queuedAfter) {
    if (queuedAfter.isAfter(caughtUpTo)) {
      caughtUpTo = queuedAfter;
    }
  }

  /** Whether all that was sent by this time has come. */
  public synchronized boolean isPast(Instant time) {
    confirmQuiet();
    return caughtUpTo.minus(GRACE).isAfter(time);
  }

  private void onBusy() {
    confirmQuiet();
    quietAt = null;
    busyAtNanos = nanos.getAsLong();
  }

  private void confirmQuiet() {
    if (quietAt != null && nanos.getAsLong() - quietAtNanos > HANDOVER.toNanos()) {
      onDequeued(quietAt);
    }
  }
}
