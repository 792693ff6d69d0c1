package dev.propolis.query.internal.manifest;

import java.time.ZoneId;

/**
 * Window {@code w} holds {@code size} milliseconds of the zone's time, from {@code w * hop} on.
 *
 * @param pacedRows 0, or for a query with no window the rows that each of its ticks has room for. A
 *     tick is a window that takes whatever events have arrived
 */
public record Windowing(long size, long hop, Zone zone, int pacedRows) {
  /** The watermark that ends a source. As a window's number it means none. */
  public static final long END = 1L << 48;

  private static final long HOUR = 3_600_000;

  public static Windowing of(long size, long hop) {
    return new Windowing(size, hop, Zone.UTC, 0);
  }

  /** Windows that hop by an hour or less keep their length when the clocks change. */
  public static Windowing local(long size, long hop, ZoneId zone) {
    return new Windowing(
        size,
        hop,
        Zone.of(zone, offset -> hop > HOUR ? offset : Math.floorMod(offset, (int) hop)),
        0);
  }

  public static Windowing paced(long paceMillis, int rows) {
    return new Windowing(paceMillis, paceMillis, Zone.UTC, rows);
  }

  public boolean isPaced() {
    return pacedRows > 0;
  }

  public long start(long window) {
    return zone.reaching(window * hop);
  }

  public long end(long window) {
    return zone.reaching(window * hop + size);
  }

  public long last() {
    return latestAt(END - 1);
  }

  /** Returns the last window that has started by that time. */
  public long latestAt(long time) {
    return zone.clock(time) / hop;
  }

  public boolean passed(long watermark, long window) {
    return watermark == END || watermark >= end(window);
  }

  /** Returns the last window that ends by that time, which is negative if there is none. */
  public long lastEndedBy(long time) {
    return Math.floorDiv((time < 0 ? time : zone.clock(time)) - size, hop);
  }

  /** Returns the first window that the watermark has not passed. */
  public long firstAhead(long watermark) {
    return watermark == END ? END : Math.max(0, lastEndedBy(watermark) + 1);
  }

  /**
   * Returns the window from which a membership applies. Ticks take a source as soon as it is known.
   */
  public long boundary(Membership membership, long next) {
    return isPaced() ? next : Math.max(next, firstFrom(membership.from()));
  }

  /** Returns the first window that starts at that time or later. */
  public long firstFrom(long time) {
    return time <= 0 ? 0 : latestAt(time - 1) + 1;
  }
}
