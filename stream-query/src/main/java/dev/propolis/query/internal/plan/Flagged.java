package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A value that may be NULL, as two that never are. A condition is flagged where SQL calls it
 * unknown.
 *
 * @param value means nothing where {@code isNull} holds, unless it is {@code zeroed} there
 * @param failure that a condition is false, where that is shorter to say than through the flag
 */
record Flagged(Scalar value, Scalar isNull, boolean zeroed, @Nullable Scalar failure) {
  static final Scalar FALSE = Scalar.truth(false);
  static final Scalar TRUE = Scalar.truth(true);
  private static final int MAX_TERMS = 1000;

  Flagged(Scalar value, Scalar isNull) {
    this(value, isNull, false, null);
  }

  static Flagged zeroed(Scalar value, Scalar isNull) {
    return new Flagged(value, isNull, true, null);
  }

  /** Lowers an expression, given what each of its fields has become. */
  static Flagged of(Scalar scalar, Function<Scalar.Field, Flagged> fields) {
    if (scalar instanceof Scalar.Field field) {
      return fields.apply(field);
    } else if (scalar instanceof Scalar.Null) {
      return zeroed(Scalar.zero(scalar.type()), TRUE);
    } else if (scalar instanceof Scalar.Apply apply) {
      return of(apply, apply.operands().stream().map(each -> of(each, fields)).toList());
    }
    return new Flagged(scalar, FALSE);
  }

  private static Flagged of(Scalar.Apply apply, List<Flagged> operands) {
    Flagged first = operands.get(0);
    Flagged last = operands.get(operands.size() - 1);
    Operator operator = apply.operator();
    // Operands that are NULL together need none of the logic of three values.
    boolean together = first.isNull.equals(last.isNull);
    if (operator == Operator.IS_NULL) {
      return new Flagged(first.isNull, FALSE);
    } else if (operator == Operator.CHOOSE) {
      return choice(first.holds(), operands.get(1), last, apply.type());
    } else if (operator == Operator.AND && !together) {
      return condition(and(first.holds(), last.holds()), or(first.fails(), last.fails()));
    } else if (operator == Operator.OR && !together) {
      return condition(or(first.holds(), last.holds()), and(first.fails(), last.fails()));
    } else if (operator == Operator.NOT) {
      return first.failure == null
          ? new Flagged(not(first.value), first.isNull)
          : condition(first.failure, first.value);
    }
    Flagged plain =
        new Flagged(
            apply(operator, apply.type(), operands.stream().map(Flagged::value).toList()),
            operands.stream().map(Flagged::isNull).reduce(FALSE, Flagged::or));
    // The choice keeps what stands in the place of a NULL from failing the window.
    return operator.isPartial() ? zeroed(plain.orZero(), plain.isNull) : plain;
  }

  private static Flagged choice(
      Scalar condition, Flagged then, Flagged otherwise, ColumnType type) {
    return new Flagged(
        choose(condition, then.value, otherwise.value, type),
        condition.equals(otherwise.isNull)
            ? and(condition, then.isNull)
            : choose(condition, then.isNull, otherwise.isNull, ColumnType.BOOLEAN),
        then.isZeroWhereNull() && otherwise.isZeroWhereNull(),
        null);
  }

  private static Flagged condition(Scalar holds, Scalar fails) {
    return new Flagged(holds, not(or(holds, fails)), true, fails);
  }

  boolean canBeNull() {
    return !isNull.equals(FALSE);
  }

  /** Returns the condition that this one is true. */
  Scalar holds() {
    return zeroed ? value : and(isPresent(), value);
  }

  Scalar isPresent() {
    return not(isNull);
  }

  /** Returns the value, with this word in the place of NULL. */
  Scalar or(long substitute) {
    return choose(isNull, new Scalar.Constant(substitute, value.type()), value, value.type());
  }

  Scalar orZero() {
    return zeroed ? value : choose(isNull, Scalar.zero(value.type()), value, value.type());
  }

  /** Returns this, but NULL also where the condition holds. */
  Flagged nullIf(Scalar condition) {
    return condition.equals(FALSE) ? this : new Flagged(value, or(isNull, condition));
  }

  /** Returns its columns in a row. All NULLs have the same, so that they group together. */
  List<Scalar> columns(boolean withFlag) {
    return withFlag ? List.of(isNull, orZero()) : List.of(value);
  }

  List<Scalar> columns() {
    return columns(canBeNull());
  }

  static Scalar not(Scalar condition) {
    return condition.equals(FALSE)
        ? TRUE
        : condition.equals(TRUE)
            ? FALSE
            : apply(Operator.NOT, ColumnType.BOOLEAN, List.of(condition));
  }

  static Scalar and(Scalar first, Scalar second) {
    return first.equals(FALSE) || second.equals(TRUE)
        ? first
        : first.equals(TRUE) || second.equals(FALSE)
            ? second
            : apply(Operator.AND, ColumnType.BOOLEAN, List.of(first, second));
  }

  static Scalar isZero(Scalar number) {
    return apply(Operator.EQUAL, ColumnType.BOOLEAN, List.of(number, Scalar.zero(number.type())));
  }

  private static Scalar apply(Operator operator, ColumnType type, List<Scalar> operands) {
    Scalar result = new Scalar.Apply(operator, operands, type);
    // A flag repeats the conditions in its value, so nesting can double an expression again and
    // again.
    if (result.terms() > MAX_TERMS) {
      throw new IllegalArgumentException(
          "an expression over values that can be NULL grows beyond " + MAX_TERMS + " terms");
    }
    return result;
  }

  private boolean isZeroWhereNull() {
    return zeroed || !canBeNull();
  }

  private Scalar fails() {
    return failure != null ? failure : and(isPresent(), not(value));
  }

  private static Scalar or(Scalar first, Scalar second) {
    return second.equals(FALSE) || first.equals(second)
        ? first
        : first.equals(FALSE)
            ? second
            : apply(Operator.OR, ColumnType.BOOLEAN, List.of(first, second));
  }

  private static Scalar choose(Scalar condition, Scalar then, Scalar otherwise, ColumnType type) {
    if (then.type().equals(type) && (condition.equals(TRUE) || then.equals(otherwise))) {
      return then;
    }
    return condition.equals(FALSE) && otherwise.type().equals(type)
        ? otherwise
        : apply(Operator.CHOOSE, type, List.of(condition, then, otherwise));
  }
}
