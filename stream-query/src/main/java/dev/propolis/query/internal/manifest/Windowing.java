package dev.propolis.query.internal.manifest;

/** Window {@code w} holds {@code size} milliseconds from {@code w * hop} on. */
public record Windowing(long size, long hop) {
  /** The watermark that ends a source. As a window's number it means none. */
  public static final long END = 1L << 48;

  public long start(long window) {
    return window * hop;
  }

  public long end(long window) {
    return window * hop + size;
  }

  public long last() {
    return (END - 1) / hop;
  }

  public boolean passed(long watermark, long window) {
    return watermark == END || watermark >= end(window);
  }

  /** Returns the first window that the watermark has not passed. */
  public long firstAhead(long watermark) {
    return watermark == END ? END : watermark < size ? 0 : (watermark - size) / hop + 1;
  }

  /** Returns the first window that starts at that time or later. */
  public long firstFrom(long time) {
    return (time + hop - 1) / hop;
  }
}
