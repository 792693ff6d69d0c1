package dev.propolis.engine;

import dev.propolis.engine.internal.ta.StreamTa;
import java.time.Duration;
import java.util.List;

/** Closes windows as their sources pass them, and gives up on sources that stay away. */
record Watermarks(
    Windows windows,
    Merger merger,
    RunClock clock,
    QueryEngine.Host host,
    List<Worker> workers,
    Roster roster,
    Absence absence)
    implements Closer {
  @Override
  public boolean closeDue(boolean patient) throws EngineException {
    long before = merger.next();
    long unfinished = workers.stream().mapToLong(Worker::firstUnfinishedWindow).min().orElseThrow();
    boolean behind = host.isBehind();
    // A source that has been dropped is not awaited, though its last batches may be among those to
    // come.
    long ready = Math.min(unfinished - 1, behind ? roster.passedByDropped() : windows.last());
    while (true) {
      boolean jammed = workers.stream().anyMatch(Worker::isJammed);
      long overdue = absence.overdue(roster.members(merger.next()), clock.now());
      if (jammed) {
        overdue =
            Math.min(merger.next() + StreamTa.MAX_OPEN_WINDOWS / 2, absence.allowed(clock.now()));
      }
      long limit = Math.min(ready, roster.closable(merger.next(), patient, mayLeaveOut()));
      boolean givingUp = limit < merger.next();
      if (givingUp) {
        limit =
            behind && !jammed
                ? -1
                : Math.min(Math.min(ready, overdue), roster.sameMembersTo(merger.next()));
      }
      if (limit < merger.next()) {
        return merger.next() > before;
      }
      merger.closeUpTo(limit, givingUp);
    }
  }

  @Override
  public Duration delay() {
    return Duration.ofNanos(
        workers.stream().mapToLong(Worker::nanosSinceCrossing).min().orElseThrow());
  }

  @Override
  public long millisUntilDue() {
    return Long.MAX_VALUE;
  }

  /** A source that floods the query keeps its worker busy, and must not be awaited for ever. */
  @Override
  public boolean waitsFromPatience() {
    return windows.minSources() > 0
        && roster.closable(merger.next(), false, mayLeaveOut()) >= merger.next();
  }

  private boolean mayLeaveOut() {
    return !absence.isWaitingForReturns(clock.now());
  }
}
