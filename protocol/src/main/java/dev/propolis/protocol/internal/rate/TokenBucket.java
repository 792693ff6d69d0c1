package dev.propolis.protocol.internal.rate;

import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Allows a few uses at once, and from then on one in each interval. Not thread-safe. */
public final class TokenBucket {
  private final long intervalNanos;
  private final int burst;
  private final LongSupplier nanos;
  private long fullAtNanos;

  public TokenBucket(int burst, Duration interval, LongSupplier nanos) {
    this.burst = burst;
    this.nanos = nanos;
    intervalNanos = interval.toNanos();
    fullAtNanos = nanos.getAsLong();
  }

  public TokenBucket(int burst, Duration interval, Clock clock) {
    this(burst, interval, () -> TimeUnit.MILLISECONDS.toNanos(clock.millis()));
  }

  public boolean isEmpty() {
    return Math.max(0, fullAtNanos - nanos.getAsLong()) + intervalNanos > burst * intervalNanos;
  }

  public boolean take() {
    long now = nanos.getAsLong();
    long owed = Math.max(0, fullAtNanos - now) + intervalNanos;
    if (owed > burst * intervalNanos) {
      return false;
    }
    fullAtNanos = now + owed;
    return true;
  }
}
