package dev.propolis.client.internal.support;

import java.time.Duration;
import java.util.function.LongSupplier;

/** Allows a few uses at once, and from then on one in each interval. Not thread-safe. */
public final class Ration {
  private final long intervalNanos;
  private final int burst;
  private final LongSupplier nanos;
  private long fullAtNanos;

  public Ration(int burst, Duration interval, LongSupplier nanos) {
    this.burst = burst;
    this.nanos = nanos;
    intervalNanos = interval.toNanos();
    fullAtNanos = nanos.getAsLong();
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
