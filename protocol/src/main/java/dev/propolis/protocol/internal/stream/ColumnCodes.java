package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.stream.ColumnType;

/** How batches and manifests write types, and a double as a word. */
public final class ColumnCodes {
  /** Added to the code of a column that can be NULL. */
  public static final int NULLABLE = 0x80;

  private ColumnCodes() {}

  public static int of(ColumnType.Kind kind) {
    return switch (kind) {
      case INT -> 1;
      case BIGINT -> 2;
      case DECIMAL -> 3;
      case TIMESTAMP -> 4;
      case VARCHAR -> 5;
      case DOUBLE -> 8;
      case BOOLEAN -> 9;
    };
  }

  /** Returns a word that orders as the number does. Both zeros give the same. */
  public static long wordOf(double value) {
    return flipped(Double.doubleToLongBits(value + 0.0));
  }

  public static double doubleOf(long word) {
    return Double.longBitsToDouble(flipped(word));
  }

  private static long flipped(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }
}
