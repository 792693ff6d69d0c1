package dev.propolis.extension.internal.broker;

import java.time.Clock;
import java.time.Duration;

/** Limits how often a connection may ask for something costly. Not thread-safe. */
public final class Allowance {
  private final int burst;
  private final long intervalMillis;
  private final Clock clock;
  private long paidUntilMillis;

  /** Allows {@code burst} uses at once, and from then on one in each interval. */
  public Allowance(int burst, Duration interval, Clock clock) {
    this.burst = burst;
    this.clock = clock;
    intervalMillis = interval.toMillis();
  }

  public boolean take() {
    long now = clock.millis();
    long next = Math.max(paidUntilMillis, now) + intervalMillis;
    if (next - now > burst * intervalMillis) {
      return false;
    }
    paidUntilMillis = next;
    return true;
  }
}
