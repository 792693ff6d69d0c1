package dev.propolis.engine;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.internal.manifest.Windowing;

/**
 * A query's windows, and when it may close one without all of its sources.
 *
 * @param minSources 0 if no source may be left out
 */
record Windows(Windowing windowing, int minSources, long silence) {
  static final long END = BatchWriter.END;

  long start(long window) {
    return windowing.start(window);
  }

  long last() {
    return windowing.last();
  }

  /**
   * Returns the highest window that the watermark has passed, which is negative if there is none.
   */
  long passedBy(long watermark) {
    return watermark == END ? last() : windowing.lastEndedBy(watermark);
  }

  /** Returns the highest window that the watermark has passed by the silence. */
  long longPassedBy(long watermark) {
    return passedBy(watermark == END ? END : watermark - silence);
  }
}
