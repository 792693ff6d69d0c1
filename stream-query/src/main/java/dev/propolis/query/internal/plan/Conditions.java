package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Places a condition where it leaves a join the fewest rows to hold and to pair. */
public final class Conditions {
  private Conditions() {}

  /** Returns the rows of {@code input} for which {@code condition} holds. */
  public static Relation apply(Relation input, Scalar condition) {
    if (!isJoin(input)) {
      return new Relation.Filter(input, condition);
    } else if (mayFail(condition)) {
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

  /**
   * Returns each pair for which the condition holds, and each left row that is in no such pair
   * beside NULLs.
   */
  public static Relation leftJoin(Relation left, Relation right, Scalar condition) {
    // Any part of the condition that is only about the left side shows as a filter over this.
    Relation whole = new Relation.Project(left, left.fields());
    Relation.Join all = new Relation.Join(whole, right, List.of(), List.of());
    if (apply(all, condition) instanceof Relation.Join pairs
        && pairs.left() instanceof Relation.Project) {
      return new Relation.Project(new Relation.LeftJoin(pairs), pairs.fields());
    }
    // Partners are found for each distinct set of the left values that the condition reads.
    int split = left.types().size();
    List<Integer> read =
        condition.fields().filter(field -> field < split).distinct().boxed().toList();
    List<Scalar> values =
        Stream.concat(read.stream().map(left.fields()::get), Stream.of(Flagged.TRUE)).toList();
    Relation distinct = Relation.Aggregate.distinct(new Relation.Project(left, values));
    Relation found =
        apply(
            new Relation.Join(distinct, right, List.of(), List.of()),
            condition.replace(
                field ->
                    new Scalar.Field(
                        field.index() < split
                            ? read.indexOf(field.index())
                            : field.index() - split + values.size(),
                        field.type())));
    Relation.Join pairs =
        new Relation.Join(
            left,
            found,
            matchingNulls(values),
            matchingNulls(found.fields().subList(0, values.size())));
    List<Scalar> columns = new ArrayList<>(pairs.fields());
    columns.subList(split, split + values.size()).clear();
    return new Relation.Project(new Relation.LeftJoin(pairs), columns);
  }

  /** Returns keys by which a NULL among the values equals a NULL. */
  private static List<Scalar> matchingNulls(List<Scalar> values) {
    List<Scalar> keys = new ArrayList<>();
    for (Scalar value : values) {
      Scalar isNull = new Scalar.Apply(Scalar.Operator.IS_NULL, List.of(value), ColumnType.BOOLEAN);
      keys.add(isNull);
      keys.add(
          new Scalar.Apply(
              Scalar.Operator.CHOOSE,
              List.of(isNull, Scalar.zero(value.type()), value),
              value.type()));
    }
    return keys;
  }

  private static boolean isJoin(Relation relation) {
    return relation instanceof Relation.Filter filter
        ? isJoin(filter.input())
        : relation instanceof Relation.Join;
  }

  private static boolean mayFail(Scalar scalar) {
    if (!(scalar instanceof Scalar.Apply apply)) {
      return false;
    }
    boolean divides =
        apply.operator() == Scalar.Operator.DIVIDE || apply.operator() == Scalar.Operator.REMAINDER;
    boolean byConstant =
        divides
            && apply.operands().get(1) instanceof Scalar.Constant divisor
            && divisor.unscaled() != 0;
    return (apply.operator().isPartial() && !byConstant)
        || apply.operands().stream().anyMatch(Conditions::mayFail);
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
