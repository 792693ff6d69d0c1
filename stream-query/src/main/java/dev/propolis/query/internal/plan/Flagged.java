package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.util.List;
import java.util.function.Function;

/**
 * A value that may be NULL, as two that never are. A condition is flagged where SQL calls it
 * unknown.
 *
 * @param value means nothing where {@code isNull} holds
 */
record Flagged(Scalar value, Scalar isNull) {
  static final Scalar FALSE = new Scalar.Constant(0, ColumnType.INT);
  static final Scalar TRUE = new Scalar.Constant(1, ColumnType.INT);
  private static final int MAX_TERMS = 1000;

  /** Lowers an expression, given what each of its fields has become. */
  static Flagged of(Scalar scalar, Function<Scalar.Field, Flagged> fields) {
    if (scalar instanceof Scalar.Field field) {
      return fields.apply(field);
    } else if (scalar instanceof Scalar.Null) {
      return new Flagged(zero(scalar.type()), TRUE);
    } else if (scalar instanceof Scalar.Apply apply) {
      return of(apply, apply.operands().stream().map(each -> of(each, fields)).toList());
    }
    return new Flagged(scalar, FALSE);
  }

  private static Flagged of(Scalar.Apply apply, List<Flagged> operands) {
    Flagged first = operands.get(0);
    Flagged last = operands.get(operands.size() - 1);
    Scalar anyNull = operands.stream().map(Flagged::isNull).reduce(FALSE, Flagged::or);
    Scalar plain =
        apply(apply.operator(), apply.type(), operands.stream().map(Flagged::value).toList());
    return switch (apply.operator()) {
      case IS_NULL -> new Flagged(first.isNull, FALSE);
      case AND ->
          new Flagged(
              and(first.holds(), last.holds()), and(anyNull, not(or(first.fails(), last.fails()))));
      case OR ->
          new Flagged(
              or(first.holds(), last.holds()), and(anyNull, not(or(first.holds(), last.holds()))));
      case CHOOSE ->
          new Flagged(
              choose(first.holds(), operands.get(1).value, last.value, apply.type()),
              choose(first.holds(), operands.get(1).isNull, last.isNull, ColumnType.INT));
      // The choice keeps a NULL from being divided by, or from being divided by zero.
      case DIVIDE, REMAINDER -> new Flagged(new Flagged(plain, anyNull).or(0), anyNull);
      default -> new Flagged(plain, anyNull);
    };
  }

  static Scalar zero(ColumnType type) {
    return type.kind() == ColumnType.Kind.VARCHAR
        ? new Scalar.Text("", type)
        : new Scalar.Constant(0, type);
  }

  boolean canBeNull() {
    return !isNull.equals(FALSE);
  }

  /** Returns the condition that this one is true. */
  Scalar holds() {
    return and(isPresent(), value);
  }

  Scalar isPresent() {
    return not(isNull);
  }

  /** Returns the value, with this number in the place of NULL. */
  Scalar or(long substitute) {
    return canBeNull()
        ? choose(isNull, new Scalar.Constant(substitute, value.type()), value, value.type())
        : value;
  }

  /** Returns its columns in a row. All NULLs have the same, so that they group together. */
  List<Scalar> columns(boolean withFlag) {
    return withFlag ? List.of(isNull, or(0)) : List.of(value);
  }

  static Scalar not(Scalar condition) {
    return condition.equals(FALSE)
        ? TRUE
        : condition.equals(TRUE) ? FALSE : apply(Operator.NOT, ColumnType.INT, List.of(condition));
  }

  static Scalar and(Scalar first, Scalar second) {
    return first.equals(FALSE) || second.equals(TRUE)
        ? first
        : first.equals(TRUE) ? second : apply(Operator.AND, ColumnType.INT, List.of(first, second));
  }

  static Scalar isZero(Scalar number) {
    return apply(Operator.EQUAL, ColumnType.INT, List.of(number, zero(number.type())));
  }

  static Scalar apply(Operator operator, ColumnType type, List<Scalar> operands) {
    Scalar result = new Scalar.Apply(operator, operands, type);
    // A flag repeats the conditions in its value, so nesting can double an expression again and
    // again.
    if (result.terms() > MAX_TERMS) {
      throw new IllegalArgumentException(
          "an expression over values that can be NULL grows beyond " + MAX_TERMS + " terms");
    }
    return result;
  }

  private Scalar fails() {
    return and(isPresent(), not(value));
  }

  private static Scalar or(Scalar first, Scalar second) {
    return second.equals(FALSE) || first.equals(second)
        ? first
        : first.equals(FALSE) ? second : apply(Operator.OR, ColumnType.INT, List.of(first, second));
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
