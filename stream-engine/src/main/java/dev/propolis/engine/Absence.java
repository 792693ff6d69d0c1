package dev.propolis.engine;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;

/**
 * Decides when windows stop waiting for a source. The TA enforces only the least wait, since the
 * host could as well withhold the source. All times are the run's.
 */
final class Absence {
  /** The TEE's clock can lag behind ours between two grants. */
  private static final long CLOCK_ERROR = 1000;

  /** A batch that has waited this long has been held up by us. */
  private static final long QUEUED_LONG = 1000;

  /** Clients wait up to this long before they connect again. */
  private static final long TIME_TO_RECONNECT = 30_000;

  /**
   * While nobody's results are held up, a sender that runs from a timer has this long to return.
   */
  private static final long TIME_BETWEEN_RUNS = 600_000;

  /** A source that is alive has been heard from this recently, if only by a heartbeat. */
  private static final long HEARD_LATELY = 10_000;

  /** Its watermark is at most this far behind the present, beyond the lateness. */
  private static final long KEEPING_PACE = 30_000;

  /** A source's own lateness could otherwise hold up the others for as long as it likes. */
  private static final long MOST_OWN_LATENESS = 600_000;

  private record Frontier(long time, long window) {}

  private final Windows windows;
  private final long bound;
  private final long lateness;
  private final boolean isDefault;
  private final Deque<Frontier> frontiers = new ArrayDeque<>();
  private long passedLongAgo = -1;
  private long notBefore;
  private long heardAt;
  private long liveSince;
  private long betweenRunsUntil;
  private boolean live;

  Absence(Windows windows, long bound, long lateness, boolean isDefault) {
    this.windows = windows;
    this.bound = bound;
    this.lateness = lateness;
    this.isDefault = isDefault;
  }

  long bound() {
    return bound;
  }

  /**
   * Whether a source has been at the present, so that windows go by the clock even if all fall
   * silent.
   */
  boolean isLive() {
    return live;
  }

  void onStart(long now) {
    heardAt = now;
  }

  void onResumed(long now, boolean wasLive) {
    live = wasLive;
    notBefore = now + TIME_TO_RECONNECT + bound;
  }

  /** Whether the sources may still be on their way back after a restart. */
  boolean isWaitingForReturns(long now) {
    return now < notBefore;
  }

  /** A source that is gaining on the others is worth waiting for. */
  void onBatch(Source source, long progressBefore, long next, long now) {
    heardAt = now;
    source.heardAt = now;
    if (!live
        && (keepsPace(source, now) || source.progress >= Math.max(1, now - lateness - bound))) {
      live = true;
      liveSince = now;
    }
    long start = windows.start(next);
    if (now - source.sampledAt > bound) {
      source.sampledProgress = progressBefore;
      source.sampledAt = now;
    }
    if (source.progress - Math.max(start, source.sampledProgress) >= (live ? 2 * bound : 1)) {
      source.catchingUpUntil = now + bound;
      source.sampledProgress = source.progress;
      source.sampledAt = now;
    }
  }

  /**
   * Returns the last window that need not wait for those of the members that have not passed it.
   */
  long overdue(Collection<Source> members, long now) {
    long frontier = -1;
    long lastWithEvents = -1;
    long spared = windows.last();
    for (Source source : members) {
      lastWithEvents = Math.max(lastWithEvents, source.reach - 1);
      frontier =
          Math.max(
              frontier,
              Math.max(windows.passedBy(source.progress), source.ended ? source.reach - 1 : -1));
      if (now < source.catchingUpUntil
          || (!source.ended
              && !source.stopped
              && now - source.heardAt < Math.max(bound, HEARD_LATELY)
              && keepsPace(source, now))
          || (!source.queue.isEmpty() && now - source.queue.element().queuedAt() > QUEUED_LONG)) {
        spared = Math.min(spared, windows.passedBy(source.watermark));
      }
    }
    long due =
        Math.max(passedABoundAgo(frontier, now), passedByNobody(members, lastWithEvents, now));
    return isWaitingForReturns(now)
        ? -1
        : Math.min(Math.min(due, spared), windows.passedBy(now - lateness - bound - CLOCK_ERROR));
  }

  /** Returns the last window that the TA would let end without its sources. */
  long allowed(long now) {
    return windows.passedBy(now - bound - CLOCK_ERROR);
  }

  private boolean keepsPace(Source source, long now) {
    long behind = Math.max(lateness, Math.min(source.lateness, MOST_OWN_LATENESS));
    return source.progress > 0 && source.progress >= now - behind - KEEPING_PACE;
  }

  private long passedABoundAgo(long frontier, long now) {
    if (frontier > (frontiers.isEmpty() ? passedLongAgo : frontiers.getLast().window)) {
      frontiers.add(new Frontier(now, frontier));
    }
    while (!frontiers.isEmpty() && now - frontiers.element().time >= bound) {
      passedLongAgo = frontiers.remove().window;
    }
    return passedLongAgo;
  }

  /** Old data may go on at any time of its own, so only the windows that it has begun can end. */
  private long passedByNobody(Collection<Source> members, long lastWithEvents, long now) {
    if (members.stream().allMatch(source -> source.ended)) {
      return -1;
    }
    // One that has started again may need several batches to bring what it has gathered.
    if (isDefault && members.stream().allMatch(source -> source.stopped)) {
      betweenRunsUntil = now + bound;
    }
    long wait = bound + (now < betweenRunsUntil ? TIME_BETWEEN_RUNS : 0);
    // The others get the whole wait, also when the first source arrives with a backlog.
    if (live && now - liveSince >= bound) {
      return windows.passedBy(now - lateness - wait);
    }
    return now - heardAt >= wait ? lastWithEvents : -1;
  }
}
