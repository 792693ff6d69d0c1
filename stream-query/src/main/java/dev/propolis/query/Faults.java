package dev.propolis.query;

import java.util.function.LongBinaryOperator;

/** A source's totals of what did not count. As in the TA, each stops at its highest value. */
record Faults(long late, long future, long outOfRange, long unusable, long rejected) {
  static final Faults NONE = new Faults(0, 0, 0, 0, 0);
  private static final long HIGHEST = 0xFFFF_FFFFL;
  private static final long HIGHEST_OUT_OF_RANGE = 0x3FFF_FFFFL;

  /** The log has both kinds of bad event in one field. */
  static Faults logged(long late, long bad, long unusable, long rejected) {
    return new Faults(late, bad & HIGHEST, bad >>> Integer.SIZE, unusable, rejected);
  }

  Faults plus(Faults more) {
    Faults sum = combine(more, (a, b) -> Math.min(HIGHEST, a + b));
    return new Faults(
        sum.late,
        sum.future,
        Math.min(HIGHEST_OUT_OF_RANGE, sum.outOfRange),
        sum.unusable,
        sum.rejected);
  }

  Faults beyond(Faults earlier) {
    return combine(earlier, (a, b) -> Math.max(0, a - b));
  }

  private Faults combine(Faults other, LongBinaryOperator operator) {
    return new Faults(
        operator.applyAsLong(late, other.late),
        operator.applyAsLong(future, other.future),
        operator.applyAsLong(outOfRange, other.outOfRange),
        operator.applyAsLong(unusable, other.unusable),
        operator.applyAsLong(rejected, other.rejected));
  }
}
