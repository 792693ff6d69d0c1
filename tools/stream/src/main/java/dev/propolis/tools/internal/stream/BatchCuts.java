package dev.propolis.tools.internal.stream;

import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import java.time.Instant;

/** Keeps a batch of sparse events from opening more windows than the TA has room for. */
final class BatchCuts {
  private static final int MAX_HOPS = 64;

  private final int timeIndex;
  private final long maxSpan;
  private long batchStart = -1;

  BatchCuts(Query query, StreamDeclaration stream) {
    timeIndex = stream.timeIndex();
    maxSpan = MAX_HOPS * query.windowHop().toMillis();
  }

  /** Whether the events so far must be sent before this one. Call it once for each. */
  boolean before(Object[] event) {
    long time = ((Instant) event[timeIndex]).toEpochMilli();
    boolean cut = batchStart >= 0 && time - batchStart > maxSpan;
    batchStart = cut || batchStart < 0 ? time : batchStart;
    return cut;
  }
}
