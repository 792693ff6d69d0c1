package dev.propolis.protocol.internal.stream;

import static dev.propolis.protocol.internal.stream.BatchWriter.END;

/** How far one run of a source has come in event time. Not thread-safe. */
final class Progress {
  private static final long NONE = -1;

  final long lateness;
  private boolean pastIsUnknown;
  private long horizon;
  private long watermark;
  private long firstTime = NONE;

  Progress(long lateness, boolean pastIsUnknown) {
    this.lateness = lateness;
    this.pastIsUnknown = pastIsUnknown;
  }

  long watermark() {
    return watermark;
  }

  /** Returns a time above all that may have been sent, the watermarks included. */
  long horizon() {
    if (!pastIsUnknown) {
      return horizon;
    }
    // Unless the first event is late, nothing earlier was further ahead of it than the lateness.
    return firstTime == NONE ? END : Math.max(horizon, Math.min(END, firstTime + lateness + 1));
  }

  void setPast(boolean unknown, long earlierWatermark, long earlierHorizon) {
    pastIsUnknown = unknown;
    watermark = earlierWatermark;
    horizon = earlierHorizon;
  }

  /** Notes the first time that the run speaks of. */
  void begin(long time) {
    firstTime = firstTime == NONE ? time : firstTime;
  }

  void advanceTo(long time) {
    watermark = Math.max(watermark, time - lateness);
  }

  /** A later batch that follows a gap could otherwise have late events that the TA takes. */
  void onSent(long newestEvent) {
    horizon = Math.max(horizon, Math.max(newestEvent + 1, watermark));
  }
}
