package dev.propolis.client.internal.support;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Growing delays with jitter, so that a fleet does not come back all at once. */
public final class Backoff {
  /**
   * Each delay is from half of its ceiling to all of it. The ceiling doubles from first to longest.
   */
  public record Delays(Duration first, Duration longest) {
    public static final Delays USUAL = new Delays(Duration.ofMillis(250), Duration.ofSeconds(30));

    public Delays {
      Failures.checkedWait("the first delay", first);
      Failures.checkedWait("the longest delay", longest);
      if (first.compareTo(longest) > 0) {
        throw Failures.invalid("the first delay cannot be longer than the longest");
      }
    }
  }

  private final Delays delays;
  private long ceilingMillis;

  public Backoff() {
    this(Delays.USUAL);
  }

  public Backoff(Delays delays) {
    this.delays = delays;
    ceilingMillis = delays.first().toMillis();
  }

  public synchronized Duration next() {
    long delay = ThreadLocalRandom.current().nextLong((ceilingMillis + 1) / 2, ceilingMillis + 1);
    ceilingMillis = Math.min(2 * ceilingMillis, delays.longest().toMillis());
    return Duration.ofMillis(delay);
  }

  public synchronized void reset() {
    ceilingMillis = delays.first().toMillis();
  }
}
