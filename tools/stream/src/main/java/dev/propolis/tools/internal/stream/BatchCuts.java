package dev.propolis.tools.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.internal.manifest.Windowing;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Says where one batch of a file's events must end, and the next begin. */
final class BatchCuts {
  private static final int MAX_HOPS = 64;

  /** The rows of a query with no window wait in the TA, which has room for only so many. */
  private static final int MAX_PACED_EVENTS = 2000;

  /** Whether an event of the second time can share a batch that began at the first. */
  private interface Rule {
    boolean joins(long first, long time);
  }

  private final int timeIndex;
  private final int maxEvents;
  private final Rule rule;
  private long first;
  private long latest;
  private int events;

  private BatchCuts(Query query, StreamDeclaration stream, Rule rule) {
    timeIndex = stream.timeIndex();
    maxEvents = query.isPaced() ? MAX_PACED_EVENTS : Integer.MAX_VALUE;
    this.rule = rule;
  }

  /** Keeps a batch of sparse events from opening more windows than the TA has room for. */
  static BatchCuts bySpan(Query query, StreamDeclaration stream) {
    long maxSpan = query.isPaced() ? Long.MAX_VALUE : MAX_HOPS * query.windowHop().toMillis();
    return new BatchCuts(query, stream, (first, time) -> time - first <= maxSpan);
  }

  /** For events that take their batch's time, of which the query sees only the windows. */
  static BatchCuts byWindow(Query query, StreamDeclaration stream, Windowing windows) {
    return new BatchCuts(
        query,
        stream,
        (first, time) ->
            windows.latestAt(first) == windows.latestAt(time)
                && windows.lastEndedBy(first) == windows.lastEndedBy(time));
  }

  /** For a query that reads each batch's time. */
  static BatchCuts byTime(Query query, StreamDeclaration stream) {
    return new BatchCuts(query, stream, (first, time) -> first == time);
  }

  /** Whether the events so far must be sent before this one. Call it once for each. */
  boolean before(@Nullable Object[] event) {
    latest = ((Instant) requireNonNull(event[timeIndex])).toEpochMilli();
    boolean cut = events > 0 && (events == maxEvents || !rule.joins(first, latest));
    if (cut || events == 0) {
      first = latest;
      events = 0;
    }
    events++;
    return cut;
  }

  /** Returns the time of the last event that {@link #before} has seen. */
  long latest() {
    return latest;
  }
}
