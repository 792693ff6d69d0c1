package dev.propolis.query.internal.replay;

import java.util.function.LongBinaryOperator;

/** A source's totals of what did not count. As in the TA, each stops at the highest u32. */
record Faults(long late, long future, long unusable, long rejected) {
  static final Faults NONE = new Faults(0, 0, 0, 0);
  private static final long HIGHEST = 0xFFFF_FFFFL;

  Faults plus(Faults more) {
    return combine(more, (a, b) -> Math.min(HIGHEST, a + b));
  }

  Faults beyond(Faults earlier) {
    return combine(earlier, (a, b) -> Math.max(0, a - b));
  }

  private Faults combine(Faults other, LongBinaryOperator operator) {
    return new Faults(
        operator.applyAsLong(late, other.late),
        operator.applyAsLong(future, other.future),
        operator.applyAsLong(unusable, other.unusable),
        operator.applyAsLong(rejected, other.rejected));
  }
}
