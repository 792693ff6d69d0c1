package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/** A time zone as a table, since the TA has no other. Its last offset lasts for ever. */
public record Zone(List<Period> periods) {
  public static final Zone UTC = new Zone(List.of());

  private static final Instant TABLE_END = Instant.parse("2100-01-01T00:00:00Z");
  private static final int PERIOD_SIZE = Long.BYTES + Integer.BYTES;

  /** From that time on, local time is ahead by {@code offset}. Both are milliseconds. */
  public record Period(long from, int offset) {}

  public static Zone of(ZoneId id) {
    return of(id, offset -> offset);
  }

  static Zone of(ZoneId id, IntUnaryOperator adjust) {
    List<Period> periods = new ArrayList<>();
    for (Instant from = Instant.EPOCH; from.isBefore(TABLE_END); ) {
      int offset = adjust.applyAsInt(id.getRules().getOffset(from).getTotalSeconds() * 1000);
      if (periods.isEmpty() || periods.get(periods.size() - 1).offset != offset) {
        periods.add(new Period(from.toEpochMilli(), offset));
      }
      ZoneOffsetTransition next = id.getRules().nextTransition(from);
      from = next == null ? TABLE_END : next.getInstant();
    }
    return periods.equals(List.of(new Period(0, 0))) ? UTC : new Zone(List.copyOf(periods));
  }

  public boolean isUtc() {
    return periods.isEmpty();
  }

  /** Returns the latest local time that clocks have shown. It stands still while they repeat. */
  long clock(long time) {
    if (isUtc()) {
      return time;
    }
    int period = firstPeriod(each -> until(each) > time);
    long before = period == 0 ? 0 : until(period - 1) - 1 + periods.get(period - 1).offset;
    return Math.max(before, time + periods.get(period).offset);
  }

  /** Returns the first time at which {@link #clock} has reached a local time. */
  long reaching(long local) {
    if (isUtc() || local == 0) {
      return local;
    }
    Period period =
        periods.get(firstPeriod(each -> until(each) + periods.get(each).offset > local));
    return Math.max(period.from, local - period.offset);
  }

  private long until(int period) {
    return periods.get(period + 1).from;
  }

  /** The last period has no end, and is never tested. */
  private int firstPeriod(IntPredicate isFarEnough) {
    int low = 0;
    for (int high = periods.size() - 1; low < high; ) {
      int middle = (low + high) / 2;
      if (isFarEnough.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  void write(WireWriter writer) {
    ByteBuffer table = ByteBuffer.allocate(periods.size() * PERIOD_SIZE);
    periods.forEach(period -> table.putLong(period.from).putInt(period.offset));
    writer.bytes16(table.array());
  }

  static Zone read(WireReader reader) throws FormatException {
    ByteBuffer table = ByteBuffer.wrap(reader.bytes16());
    List<Period> periods = new ArrayList<>();
    while (table.remaining() >= PERIOD_SIZE) {
      periods.add(new Period(table.getLong(), table.getInt()));
    }
    if (table.hasRemaining()) {
      throw reader.malformed("a time zone is cut short");
    }
    return new Zone(List.copyOf(periods));
  }
}
