package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns one run of a source's events into batches, and keeps their sequence, watermark and horizon.
 * An event that is refused leaves no trace. Not thread-safe.
 */
public final class BatchWriter {
  /** Above every event time. As a watermark, it ends the source. */
  public static final long END = 1L << 48;

  private static final int MAX_COLUMNS = 64;
  private static final int MAX_EVENTS = 0xFFFF;
  private static final int RUN_SIZE = 16;
  private static final int HEADER_SIZE = 4 + RUN_SIZE + 3 * Long.BYTES + 2 + 1;
  private static final long UNKNOWN = -1;

  /** What a source knows of the events that it sent before this run. */
  public enum Past {
    /** There are none, as when it reads a file from its start. */
    NONE,
    /** There may be some, up to its first event's time plus the lateness. */
    UNKNOWN
  }

  private final byte[] run = Entropy.bytes(RUN_SIZE);
  private final List<ColumnBuffer> columns;
  private final ColumnBuffer times;
  private final long latenessMillis;
  private final int headersSize;
  private final int rowSize;
  private int events;
  private long sequence;
  private long watermark;
  private long sentWatermark;
  private long horizon;
  private long nextHorizon;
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
    latenessMillis = lateness.toMillis();
    headersSize = HEADER_SIZE + this.columns.stream().mapToInt(ColumnBuffer::headerSize).sum();
    rowSize = this.columns.stream().mapToInt(ColumnBuffer::greatestWidth).sum();
    horizon = past == Past.NONE ? 0 : UNKNOWN;
  }

  /**
   * Adds an event, with a value for each column in order: a {@code String} for a text, a whole
   * number or a {@code BigDecimal} for a number, and an {@code Instant} or its milliseconds for a
   * timestamp.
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
    if (isFull() || sentWatermark == END) {
      throw new IllegalStateException("the batch is full, or the source has ended");
    }
    long time = checked(times.number(events));
    events++;
    if (time < sentWatermark) {
      lateEvents++;
    }
    nextHorizon = Math.max(nextHorizon, time + 1);
    noteTime(time);
  }

  /** Moves the watermark as an event of this time would. A source that is idle calls this. */
  public void advanceTo(long timeMillis) throws FormatException {
    noteTime(checked(timeMillis));
  }

  public int events() {
    return events;
  }

  /** Whether the batch must be taken before the next event. */
  public boolean isFull() {
    return events == MAX_EVENTS || headersSize + (events + 1) * rowSize > Content.MAX_PAYLOAD_SIZE;
  }

  /** Whether a batch would say anything: an event, or a higher watermark. */
  public boolean hasNews() {
    return events > 0 || watermark > sentWatermark;
  }

  public long watermark() {
    return watermark;
  }

  /** Returns how many events were below the watermark of an earlier batch. Queries drop those. */
  public long lateEvents() {
    return lateEvents;
  }

  /** Returns the next batch, with the events since the last. */
  public byte[] take() {
    ByteBuffer batch = ByteBuffer.allocate(headersSize + events * rowSize);
    batch.put(
        WireWriter.object(ObjectType.BATCH)
            .bytes(run)
            .u64(++sequence)
            .u64(watermark)
            .u64(horizon == UNKNOWN ? END : horizon)
            .u16(events)
            .u8(events == 0 ? 0 : columns.size())
            .toByteArray());
    if (events > 0) {
      columns.forEach(column -> column.write(batch, events));
      horizon = Math.max(horizon, nextHorizon);
    }
    events = 0;
    sentWatermark = watermark;
    return Arrays.copyOf(batch.array(), batch.position());
  }

  /** Returns the last batch, which tells queries not to wait for this source any more. */
  public byte[] finish() {
    watermark = END;
    return take();
  }

  private void noteTime(long time) {
    if (horizon == UNKNOWN) {
      // Unless this event is late, nothing earlier was further ahead of it than the lateness.
      horizon = Math.min(END, time + latenessMillis + 1);
    }
    watermark = Math.max(watermark, time - latenessMillis);
  }

  private static long checked(long time) throws FormatException {
    if (time < 0 || time >= END) {
      throw new FormatException("an event's time must lie between the years 1970 and 10889");
    }
    return time;
  }
}
