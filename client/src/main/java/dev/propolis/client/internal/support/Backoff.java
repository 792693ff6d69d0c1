package dev.propolis.client.internal.support;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Growing delays with jitter, so that a fleet does not come back all at once. */
public final class Backoff {
  public static final Duration LONGEST = Duration.ofSeconds(30);

  private static final long FIRST_MILLIS = 250;

  private long ceilingMillis = FIRST_MILLIS;

  public synchronized Duration next() {
    long delay = ThreadLocalRandom.current().nextLong(ceilingMillis / 2, ceilingMillis);
    ceilingMillis = Math.min(2 * ceilingMillis, LONGEST.toMillis());
    return Duration.ofMillis(delay);
  }

  public synchronized void reset() {
    ceilingMillis = FIRST_MILLIS;
  }
}
