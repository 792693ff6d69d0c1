package dev.propolis.client.stream;

import java.util.OptionalLong;

/**
 * Judges from the ages of a source's events whether it timestamps them live, and so how far its
 * watermark may go while it has none. A source that replays old data, or uploads it in bursts, gets
 * no such help, which would make its next events late. Not thread-safe.
 */
final class Pace {
  private static final long SLACK = 5000;
  private static final long OLDEST_LIVE = 20_000;
  private static final long PERIOD = 60_000;
  private static final long NONE = -1;

  private final long lateness;

  // The greatest ages, beyond the lateness, in the last two periods in which there were events.
  private long age = NONE;
  private long ageBefore = NONE;
  private long periodEnd;
  private long lastOldAt;
  private long quietUntil;

  Pace(long lateness) {
    this.lateness = lateness;
  }

  void onBatch(long oldestTime, long now) {
    long batchAge = Math.max(0, now - oldestTime - lateness);
    if (batchAge > OLDEST_LIVE) {
      lastOldAt = now;
    } else if (now - lastOldAt > SLACK && Math.max(age, ageBefore) > OLDEST_LIVE) {
      // It is no part of the burst or the backlog that was old.
      age = NONE;
      ageBefore = NONE;
    }
    if (now >= periodEnd) {
      ageBefore = age;
      age = NONE;
      periodEnd = now + PERIOD;
    }
    age = Math.max(age, batchAge);
  }

  /** Notes that the queries have come to the present, where a source without events belongs too. */
  void onQueriesLive() {
    age = Math.max(age, 0);
  }

  /** Notes that the application has been kept waiting, and so may have a backlog to add. */
  void onWaited(long since, long now) {
    if (now - since > SLACK / 2) {
      quietUntil = Math.max(quietUntil, now + SLACK);
    }
  }

  /** Gives a source that has been away, as one that runs from cron, time to load its events. */
  void onStart(long earlierWatermark, long now) {
    if (earlierWatermark > 0 && now - earlierWatermark - lateness > OLDEST_LIVE) {
      quietUntil = Math.max(quietUntil, now + PERIOD);
    }
  }

  boolean isUnknown() {
    return age == NONE;
  }

  /** Returns a time that is as good as an event of the source's, if there is one. */
  OptionalLong timeAt(long now) {
    long greatest = Math.max(age, ageBefore);
    return now < quietUntil || greatest == NONE || greatest > OLDEST_LIVE
        ? OptionalLong.empty()
        : OptionalLong.of(now - greatest - SLACK);
  }
}
