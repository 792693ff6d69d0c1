package dev.propolis.engine;

import dev.propolis.engine.internal.ta.StreamTa;
import java.time.Duration;
import java.util.List;

/** Closes windows as their sources pass them, and gives up on sources that stay away. */
final class Watermarks implements Closer {
  /** A look at every source costs more than the few messages that a round may have. */
  private static final long MILLIS_BETWEEN_LOOKS = 50;

  private final Windows windows;
  private final Merger merger;
  private final RunClock clock;
  private final QueryEngine.Host host;
  private final List<Worker> workers;
  private final Roster roster;
  private final Absence absence;
  private boolean someHavePassed = true;
  private long lookedAt;

  Watermarks(
      Windows windows,
      Merger merger,
      RunClock clock,
      QueryEngine.Host host,
      List<Worker> workers,
      Roster roster,
      Absence absence) {
    this.windows = windows;
    this.merger = merger;
    this.clock = clock;
    this.host = host;
    this.workers = workers;
    this.roster = roster;
    this.absence = absence;
  }

  /** Until a source has passed the next window, only the clock or a jam can end it. */
  @Override
  public boolean closeDue(boolean patient) throws EngineException {
    if (!someHavePassed
        && Math.abs(clock.now() - lookedAt) < MILLIS_BETWEEN_LOOKS
        && workers.stream().noneMatch(worker -> worker.hasCrossed() || worker.isJammed())) {
      return false;
    }
    boolean closed = closeAll(patient);
    lookedAt = clock.now();
    someHavePassed = roster.someHavePassed(merger.next());
    return closed;
  }

  private boolean closeAll(boolean patient) throws EngineException {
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
    return someHavePassed
        && windows.minSources() > 0
        && roster.closable(merger.next(), false, mayLeaveOut()) >= merger.next();
  }

  private boolean mayLeaveOut() {
    return !absence.isWaitingForReturns(clock.now());
  }
}
