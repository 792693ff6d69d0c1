package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one run of a source's events into batches, and keeps their sequence, watermark and horizon.
 * An event that is refused leaves no trace. Not thread-safe.
 */
public final class BatchWriter {
  /** Above every event time. As a watermark, it ends the source. */
  public static final long END = 1L << 48;

  /** An event that is further ahead of its batch than this many milliseconds is bad. */
  public static final long MAX_LEAD = 120_000;

  private static final long OLDEST_HEARTBEAT = 30_000;
  private static final int MAX_COLUMNS = 64;
  private static final int MAX_EVENTS = 0xFFFF;
  private static final int MAX_HEADER_SIZE = 4 + 2 * SourcePosition.RUN_SIZE + 6 * Long.BYTES + 4;
  private static final int STOPS = 1;
  private static final int FOLLOWS = 2;
  private static final long NONE = -1;

  /** What a source knows of the events that it sent before this run. */
  public enum Past {
    /** There are none, as when it reads a file from its start. */
    NONE,
    /** There may be some, up to its first event's time plus the lateness. */
    UNKNOWN
  }

  private final byte[] run = Entropy.bytes(SourcePosition.RUN_SIZE);
  private final List<ColumnBuffer> columns;
  private final ColumnBuffer times;
  private final Progress progress;
  private final int headersSize;
  private final int rowSize;
  private int events;
  private long sequence;
  private @Nullable SourcePosition previous;
  private boolean ended;
  // These three are of the batch that is being filled.
  private long oldest = END;
  private long newest = NONE;
  private long advancedTo = NONE;
  private long lateEvents;

  /**
   * Starts a run.
   *
   * @param lateness how far the watermark stays behind the highest event time
   * @throws IllegalArgumentException if the columns or the lateness are not valid
   */
  public BatchWriter(List<Column> columns, String timeColumn, Duration lateness, Past past) {
    List<String> names = columns.stream().map(Column::name).toList();
    if (names.size() > MAX_COLUMNS || Set.copyOf(names).size() < names.size()) {
      throw new IllegalArgumentException(
          "a stream has at most " + MAX_COLUMNS + " columns, each with a name of its own");
    }
    int time = names.indexOf(timeColumn);
    if (time < 0 || !columns.get(time).type().equals(ColumnType.TIMESTAMP)) {
      throw new IllegalArgumentException("the time column must be one of the TIMESTAMP columns");
    }
    if (lateness.isNegative() || lateness.compareTo(Duration.ofMillis(END)) >= 0) {
      throw new IllegalArgumentException("the lateness is negative or too large");
    }
    this.columns = columns.stream().map(ColumnBuffer::new).toList();
    times = this.columns.get(time);
    progress = new Progress(lateness.toMillis(), past == Past.UNKNOWN);
    headersSize = MAX_HEADER_SIZE + this.columns.stream().mapToInt(ColumnBuffer::headerSize).sum();
    rowSize = this.columns.stream().mapToInt(ColumnBuffer::greatestWidth).sum();
  }

  /** Says anew, before the first batch, what has gone before. */
  public void startAfter(Past past) {
    progress.setPast(past == Past.UNKNOWN, 0, 0);
  }

  /** Has the run, before its first batch, follow on from one that has stopped. */
  public void startAfter(SourcePosition position) {
    previous = position;
    progress.setPast(false, position.watermark(), position.horizon());
  }

  /**
   * Adds an event, with a value for each column in order: a {@code String} for a text, a whole
   * number or a {@code BigDecimal} for a number, and an {@code Instant} or its milliseconds for a
   * timestamp, a {@code Double} or a {@code Boolean} for those types, and null for NULL.
   */
  public void add(@Nullable Object... values) throws FormatException {
    if (values.length != columns.size()) {
      throw new FormatException(
          "the event has "
              + values.length
              + " values, and the stream "
              + columns.size()
              + " columns");
    }
    for (int column = 0; column < values.length; column++) {
      columns.get(column).set(events, values[column]);
    }
    endEvent();
  }

  /** Sets a value of the next event. A decimal is given times 10^scale, a time in milliseconds. */
  public void setNumber(int column, long unscaled) throws FormatException {
    columns.get(column).setNumber(events, unscaled);
  }

  public void setText(int column, String text) throws FormatException {
    columns.get(column).setText(events, text);
  }

  /** Adds the event whose values have all been set. */
  public void endEvent() throws FormatException {
    if (isFull() || ended) {
      throw new IllegalStateException("the batch is full, or the source has ended");
    }
    if (times.isNull(events)) {
      throw new FormatException("an event needs a time");
    }
    long time = checked(times.number(events));
    events++;
    if (time < progress.watermark()) {
      lateEvents++;
    }
    oldest = Math.min(oldest, time);
    newest = Math.max(newest, time);
  }

  /** Moves the watermark as an event of this time would. A source that is idle calls this. */
  public void advanceTo(long timeMillis) throws FormatException {
    advancedTo = Math.max(advancedTo, checked(timeMillis));
  }

  public int events() {
    return events;
  }

  /** Whether the batch must be taken before the next event. */
  public boolean isFull() {
    return events == MAX_EVENTS || greatestSize(events + 1) > Content.MAX_QUERIED_PAYLOAD_SIZE;
  }

  /** Whether a batch would say anything: an event, or a higher watermark. */
  public boolean hasNews() {
    return events > 0 || advancedTo - progress.lateness > progress.watermark();
  }

  /** Returns the watermark of the last batch. */
  public long watermark() {
    return ended ? END : progress.watermark();
  }

  /** Returns the oldest time that the next batch speaks of, if there is one. */
  public OptionalLong oldestTime() {
    return events > 0
        ? OptionalLong.of(oldest)
        : advancedTo == NONE ? OptionalLong.empty() : OptionalLong.of(advancedTo);
  }

  /** Returns where the batches so far have left the source. There must be one. */
  public SourcePosition position() {
    return new SourcePosition(
        Bytes.copyOf(run), sequence, progress.watermark(), progress.horizon(), ended);
  }

  /** Returns how many events were below the watermark of an earlier batch. */
  public long lateEvents() {
    return lateEvents;
  }

  /** As {@link #take(long)}, for a table, in which no time is the future. */
  public byte[] take() {
    return take(END);
  }

  /** Returns the next batch, with the events since the last. */
  public byte[] take(long now) {
    return write(now, 0);
  }

  /** Returns the last batch of a run that a later one may follow. */
  public byte[] stop(long now) {
    return write(now, STOPS);
  }

  /** As {@link #finish(long)}, for a table. */
  public byte[] finish() {
    return finish(END);
  }

  /** Returns the last batch, which ends every window that has begun. */
  public byte[] finish(long now) {
    ended = true;
    byte[] last = write(now, STOPS);
    // Without this batch, a later run's events would count in the windows that it has ended.
    progress.onSent(Math.min(now + MAX_LEAD, END - 1));
    return last;
  }

  private byte[] write(long now, int flags) {
    long newestEvent = newestUpTo(now + MAX_LEAD);
    if (events > 0) {
      progress.begin(times.number(0) > now + MAX_LEAD ? now : times.number(0));
      // A clock that is a little ahead must not make later events late.
      progress.advanceTo(Math.min(newestEvent, now));
    }
    if (advancedTo != NONE) {
      long time = advancedTo > now + MAX_LEAD ? now : advancedTo;
      // A heartbeat stays behind the present, and an earlier run may have come up to that.
      progress.begin(time < now && time > now - OLDEST_HEARTBEAT ? now : time);
      progress.advanceTo(time);
    }
    SourcePosition follows = sequence == 0 ? previous : null;
    WireWriter header =
        WireWriter.object(ObjectType.BATCH)
            .bytes(run)
            .u64(++sequence)
            .u64(watermark())
            .u64(progress.horizon())
            .u64(now)
            .u64(progress.lateness)
            .u8(flags | (follows == null ? 0 : FOLLOWS));
    if (follows != null) {
      header.bytes(follows.run().toByteArray()).u64(follows.sequence());
    }
    ByteBuffer batch = ByteBuffer.allocate(greatestSize(events));
    batch.put(header.u16(events).u8(events == 0 ? 0 : columns.size()).toByteArray());
    if (events > 0) {
      columns.forEach(column -> column.write(batch, events, !column.equals(times)));
    }
    progress.onSent(newestEvent);
    events = 0;
    oldest = END;
    newest = NONE;
    advancedTo = NONE;
    return Arrays.copyOf(batch.array(), batch.position());
  }

  /** Every column but the time may have NULLs. */
  private int greatestSize(int rows) {
    return headersSize + rows * rowSize + (columns.size() - 1) * ColumnBuffer.bitmapSize(rows);
  }

  private long newestUpTo(long limit) {
    return newest <= limit
        ? newest
        : IntStream.range(0, events)
            .mapToLong(times::number)
            .filter(time -> time <= limit)
            .max()
            .orElse(NONE);
  }

  private static long checked(long time) throws FormatException {
    if (time < 0 || time >= END) {
      throw new FormatException("an event's time must lie between the years 1970 and 10889");
    }
    return time;
  }
}
