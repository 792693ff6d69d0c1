package dev.propolis.query.internal.plan;

import java.util.stream.Stream;

/** Places a condition where it leaves a join the fewest rows to hold and to pair. */
public final class Conditions {
  private Conditions() {}

  /** Returns the rows of {@code input} for which {@code condition} holds. */
  public static Relation apply(Relation input, Scalar condition) {
    if (!isJoin(input)) {
      return new Relation.Filter(input, condition);
    } else if (mayDivideByZero(condition)) {
      // It must not see the rows that the join or an earlier condition takes out.
      return condition instanceof Scalar.Apply both && both.operator() == Scalar.Operator.AND
          ? apply(apply(input, both.operands().get(0)), both.operands().get(1))
          : new Relation.Filter(input, condition);
    } else if (input instanceof Relation.Filter filter) {
      return new Relation.Filter(apply(filter.input(), condition), filter.condition());
    }
    Relation.Join join = (Relation.Join) input;
    int split = join.left().types().size();
    if (isLeft(condition, split)) {
      return new Relation.Join(
          apply(join.left(), condition), join.right(), join.leftKeys(), join.rightKeys());
    } else if (isRight(condition, split)) {
      return new Relation.Join(
          join.left(),
          apply(join.right(), shift(condition, split)),
          join.leftKeys(),
          join.rightKeys());
    } else if (condition instanceof Scalar.Apply both) {
      Scalar first = both.operands().get(0);
      Scalar last = both.operands().get(both.operands().size() - 1);
      if (both.operator() == Scalar.Operator.AND) {
        return apply(apply(join, first), last);
      } else if (both.operator() == Scalar.Operator.EQUAL
          && isLeft(first, split)
          && isRight(last, split)) {
        return withKey(join, first, shift(last, split));
      } else if (both.operator() == Scalar.Operator.EQUAL
          && isLeft(last, split)
          && isRight(first, split)) {
        return withKey(join, last, shift(first, split));
      }
    }
    return new Relation.Filter(join, condition);
  }

  private static boolean isJoin(Relation relation) {
    return relation instanceof Relation.Filter filter
        ? isJoin(filter.input())
        : relation instanceof Relation.Join;
  }

  private static boolean mayDivideByZero(Scalar scalar) {
    if (!(scalar instanceof Scalar.Apply apply)) {
      return false;
    }
    boolean divides =
        apply.operator() == Scalar.Operator.DIVIDE || apply.operator() == Scalar.Operator.REMAINDER;
    return (divides
            && !(apply.operands().get(1) instanceof Scalar.Constant divisor
                && divisor.unscaled() != 0))
        || apply.operands().stream().anyMatch(Conditions::mayDivideByZero);
  }

  private static Relation withKey(Relation.Join join, Scalar left, Scalar right) {
    return new Relation.Join(
        join.left(),
        join.right(),
        Stream.concat(join.leftKeys().stream(), Stream.of(left)).toList(),
        Stream.concat(join.rightKeys().stream(), Stream.of(right)).toList());
  }

  private static boolean isLeft(Scalar scalar, int split) {
    return scalar.fields().allMatch(field -> field < split);
  }

  private static boolean isRight(Scalar scalar, int split) {
    return scalar.fields().allMatch(field -> field >= split);
  }

  private static Scalar shift(Scalar scalar, int split) {
    return scalar.replace(field -> new Scalar.Field(field.index() - split, field.type()));
  }
}
