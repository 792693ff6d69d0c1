package dev.propolis.query;

import java.util.Comparator;

/**
 * A watermark's arrival in the TA.
 *
 * @param time by the TEE's clock
 * @param sentAt when its source sent it, or {@link #UNKNOWN}
 */
record Mark(long watermark, long time, long sentAt) {
  static final long UNKNOWN = -1;
  static final Comparator<Mark> BY_TIME =
      Comparator.comparingLong(Mark::time).thenComparingLong(Mark::sentAt);

  /** Returns a moment at which something other than a watermark let a window close. */
  static Mark at(long time) {
    return new Mark(0, time, UNKNOWN);
  }
}
