package dev.propolis.query;

import java.util.Comparator;

/**
 * A watermark's arrival in the TA.
 *
 * @param time by the TEE's clock
 * @param sentAt when its source sent it, or {@link #UNKNOWN}
 */
record Arrival(long watermark, long time, long sentAt) {
  static final long UNKNOWN = -1;
  static final Comparator<Arrival> BY_TIME =
      Comparator.comparingLong(Arrival::time).thenComparingLong(Arrival::sentAt);

  /** Returns a moment at which something other than a watermark let a window close. */
  static Arrival at(long time) {
    return new Arrival(0, time, UNKNOWN);
  }
}
