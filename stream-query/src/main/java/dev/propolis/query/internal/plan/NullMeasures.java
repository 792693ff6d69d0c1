package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives GROUP BY its meaning in SQL: aggregates skip NULLs, and all but counts are NULL over
 * nothing.
 */
final class NullMeasures {
  private final Nulls.Lowered input;
  private final List<Scalar> keys = new ArrayList<>();
  private final List<Measure> measures = new ArrayList<>();

  /** Of values that can be NULL. Each is a relation of its own, which is joined to the groups. */
  private final List<Relation> medians = new ArrayList<>();

  private NullMeasures(Nulls.Lowered input) {
    this.input = input;
  }

  static Nulls.Lowered lower(Relation.Aggregate groups, Nulls.Lowered input) {
    return new NullMeasures(input).lower(groups);
  }

  private Nulls.Lowered lower(Relation.Aggregate groups) {
    // Some places are known only once all measures are.
    List<Supplier<Flagged>> columns = new ArrayList<>();
    for (Scalar each : groups.keys()) {
      Flagged key = input.lower(each);
      Scalar isNull =
          key.canBeNull() ? new Scalar.Field(keys.size(), ColumnType.INT) : Flagged.FALSE;
      keys.addAll(key.columns(key.canBeNull()));
      Flagged column = new Flagged(new Scalar.Field(keys.size() - 1, each.type()), isNull);
      columns.add(() -> column);
    }
    groups
        .measures()
        .forEach(measure -> columns.add(lower(measure, input.lower(measure.argument()))));
    if (keys.isEmpty() && measures.isEmpty()) {
      count(Flagged.TRUE);
    }
    Relation rows = new Relation.Aggregate(input.rows(), keys, measures);
    for (Relation median : medians) {
      rows = new Relation.Join(rows, median, keysOf(rows), keysOf(median));
    }
    return Nulls.project(
        keys.isEmpty() ? new Relation.OneRow(rows) : rows,
        columns.stream().map(Supplier::get).toList());
  }

  private Supplier<Flagged> lower(Measure measure, Flagged argument) {
    Statistic statistic = measure.statistic();
    if (statistic == Statistic.COUNT || statistic == Statistic.COUNT_DISTINCT) {
      Scalar count =
          statistic == Statistic.COUNT
              ? add(statistic, argument.value(), measure.type())
              : countDistinct(argument);
      return () -> new Flagged(count, Flagged.FALSE);
    } else if (!argument.canBeNull()) {
      Scalar value = add(statistic, argument.value(), measure.type());
      return () ->
          new Flagged(
              value,
              keys.isEmpty()
                  ? new Scalar.Field(widthAfter(medians.size()), ColumnType.INT)
                  : Flagged.FALSE);
    }
    Scalar isNull = Flagged.isZero(count(argument.isPresent()));
    if (statistic == Statistic.MEDIAN) {
      medians.add(median(argument, measure.type()));
      int number = medians.size();
      return () -> new Flagged(new Scalar.Field(widthAfter(number) - 1, measure.type()), isNull);
    }
    long neutral =
        statistic == Statistic.MIN
            ? Long.MAX_VALUE
            : statistic == Statistic.MAX ? Long.MIN_VALUE : 0;
    Scalar value = add(statistic, argument.or(neutral), measure.type());
    return () -> new Flagged(value, isNull);
  }

  /** NULLs pass as zeros, which are one value too many unless the group has a true zero. */
  private Scalar countDistinct(Flagged argument) {
    Scalar all = add(Statistic.COUNT_DISTINCT, argument.or(0), ColumnType.BIGINT);
    if (!argument.canBeNull()) {
      return all;
    }
    Scalar zeros = count(Flagged.and(argument.isPresent(), Flagged.isZero(argument.value())));
    Scalar extra =
        Flagged.and(Flagged.not(Flagged.isZero(count(argument.isNull()))), Flagged.isZero(zeros));
    return Flagged.apply(Operator.SUBTRACT, ColumnType.BIGINT, List.of(all, extra));
  }

  /** A group with only NULLs gets one zero, or the join would lose it. */
  private Relation median(Flagged argument, ColumnType type) {
    Relation counted =
        new Relation.Aggregate(
            input.rows(),
            keys,
            List.of(new Measure(Statistic.COUNT, argument.isPresent(), ColumnType.BIGINT)));
    Relation values =
        new Relation.Union(
            row(input.where(argument.isPresent()), keys, argument.value()),
            row(
                new Relation.Filter(counted, Flagged.isZero(counted.fields().get(keys.size()))),
                keysOf(counted),
                Flagged.zero(argument.value().type())));
    return new Relation.Aggregate(
        values,
        keysOf(values),
        List.of(new Measure(Statistic.MEDIAN, values.fields().get(keys.size()), type)));
  }

  private static Relation row(Relation rows, List<Scalar> keys, Scalar value) {
    return new Relation.Project(rows, Stream.concat(keys.stream(), Stream.of(value)).toList());
  }

  private List<Scalar> keysOf(Relation rows) {
    return rows.fields().subList(0, keys.size());
  }

  private int widthAfter(int joinedMedians) {
    return keys.size() + measures.size() + joinedMedians * (keys.size() + 1);
  }

  private Scalar count(Scalar condition) {
    return add(Statistic.COUNT, condition, ColumnType.BIGINT);
  }

  private Scalar add(Statistic statistic, Scalar argument, ColumnType type) {
    Measure measure = new Measure(statistic, argument, type);
    if (!measures.contains(measure)) {
      measures.add(measure);
    }
    return new Scalar.Field(keys.size() + measures.indexOf(measure), type);
  }
}
