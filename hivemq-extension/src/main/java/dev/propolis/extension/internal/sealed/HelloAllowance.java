package dev.propolis.extension.internal.sealed;

import java.time.Clock;

/** Limits a connection's later hellos, each of which costs the relay three signature checks. */
final class HelloAllowance {
  private static final int BURST = 4;
  private static final long INTERVAL_MILLIS = 1000;

  private final Clock clock;
  private long paidUntilMillis;

  HelloAllowance(Clock clock) {
    this.clock = clock;
  }

  boolean take() {
    long now = clock.millis();
    long next = Math.max(paidUntilMillis, now) + INTERVAL_MILLIS;
    if (next - now > BURST * INTERVAL_MILLIS) {
      return false;
    }
    paidUntilMillis = next;
    return true;
  }
}
