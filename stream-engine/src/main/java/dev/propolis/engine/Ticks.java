package dev.propolis.engine;

import java.time.Duration;

/** Closes the windows of a query that has none of its own, by the clock and at its pace. */
record Ticks(Windows windows, Merger merger, RunClock clock, QueryEngine.Host host)
    implements Closer {
  /** While it catches up after a restart, the ticks that it has missed let the rows out faster. */
  @Override
  public boolean closeDue(boolean patient) throws EngineException {
    long next = merger.next();
    long due =
        Math.min(
            windows.passedBy(clock.now()), host.isBehind() && next > 0 ? next : windows.last());
    if (due < next || merger.holdsReferences()) {
      return false;
    }
    merger.closeUpTo(due, false);
    return true;
  }

  @Override
  public Duration delay() {
    return Duration.ofMillis(Math.max(0, clock.now() - windows.start(merger.next())));
  }

  @Override
  public long millisUntilDue() {
    return windows.windowing().end(merger.next()) - clock.now();
  }

  @Override
  public boolean waitsFromPatience() {
    return false;
  }
}
