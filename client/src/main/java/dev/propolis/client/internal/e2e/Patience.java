package dev.propolis.client.internal.e2e;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * How long a subscriber waits for keys that may not come: a second at a time, and a tenth of its
 * time in the long run, so that messages without a key cannot stall the others. Not thread-safe.
 */
final class Patience {
  private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int SHARE = 10;

  private final LongSupplier nanos;
  private long leftNanos = LONGEST_WAIT_NANOS;
  private long sinceNanos;

  Patience(LongSupplier nanos) {
    this.nanos = nanos;
    sinceNanos = nanos.getAsLong();
  }

  /** Starts a wait, and returns when it must end. */
  long begin() {
    long now = nanos.getAsLong();
    leftNanos = Math.min(LONGEST_WAIT_NANOS, leftNanos + (now - sinceNanos) / SHARE);
    sinceNanos = now;
    return now + leftNanos;
  }

  void end() {
    long now = nanos.getAsLong();
    leftNanos = Math.max(0, leftNanos - (now - sinceNanos));
    sinceNanos = now;
  }
}
