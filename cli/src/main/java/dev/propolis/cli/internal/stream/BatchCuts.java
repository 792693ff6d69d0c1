package dev.propolis.cli.internal.stream;

import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import java.time.Instant;

/**
 * Says where a file's batches must end. The TA holds an event against the watermark of the batch
 * before, so without a cut the size of batches would decide which events are late.
 */
final class BatchCuts {
  // Keeps a batch of sparse events from opening more windows than the TA has room for.
  private static final int MAX_HOPS = 64;

  private final int timeIndex;
  private final long lateness;
  private final long maxAdvance;
  private long watermark;
  private long sentWatermark;

  BatchCuts(Query query, StreamDeclaration stream) {
    timeIndex = stream.timeIndex();
    lateness = stream.lateness().toMillis();
    maxAdvance = MAX_HOPS * query.windowHop().toMillis();
  }

  /** Whether the events so far must be sent before this one. Call it once for each. */
  boolean before(Object[] event) {
    long time = ((Instant) event[timeIndex]).toEpochMilli();
    boolean cut =
        (time < watermark && time >= sentWatermark) || watermark - sentWatermark > maxAdvance;
    sentWatermark = cut ? watermark : sentWatermark;
    watermark = Math.max(watermark, time - lateness);
    return cut;
  }
}
