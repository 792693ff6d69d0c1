package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Gives GROUP BY its meaning in SQL: aggregates skip NULLs, and all but counts are NULL over
 * nothing.
 */
final class NullMeasures {
  private final Nulls.Lowered input;
  private final List<Scalar> keys = new ArrayList<>();
  private final List<Measure> measures = new ArrayList<>();

  private NullMeasures(Nulls.Lowered input) {
    this.input = input;
  }

  static Nulls.Lowered lower(Relation.Aggregate groups, Nulls.Lowered input) {
    return new NullMeasures(input).lower(groups);
  }

  private Nulls.Lowered lower(Relation.Aggregate groups) {
    List<Flagged> columns = new ArrayList<>();
    for (Scalar each : groups.keys()) {
      Flagged key = input.lower(each);
      Scalar isNull =
          key.canBeNull() ? new Scalar.Field(keys.size(), ColumnType.BOOLEAN) : Flagged.FALSE;
      keys.addAll(key.columns());
      columns.add(Flagged.zeroed(new Scalar.Field(keys.size() - 1, each.type()), isNull));
    }
    groups.measures().forEach(measure -> columns.add(lower(measure)));
    if (keys.isEmpty() && measures.isEmpty()) {
      count(Flagged.TRUE);
    }
    Relation rows = new Relation.Aggregate(input.rows(), keys, measures, groups.session());
    if (!keys.isEmpty() || groups.session().isPresent()) {
      return Nulls.project(rows, columns);
    }
    Scalar isEmpty = new Scalar.Field(measures.size(), ColumnType.BOOLEAN);
    for (int i = 0; i < columns.size(); i++) {
      Statistic statistic = groups.measures().get(i).statistic();
      if (statistic != Statistic.COUNT && statistic != Statistic.COUNT_DISTINCT) {
        columns.set(i, columns.get(i).nullIf(isEmpty));
      }
    }
    return Nulls.project(new Relation.OneRow(rows), columns);
  }

  private Flagged lower(Measure measure) {
    Statistic statistic = measure.statistic();
    Flagged value = input.lower(measure.value());
    return switch (statistic) {
      case COUNT -> new Flagged(count(value.holds()), Flagged.FALSE);
      case COUNT_DISTINCT -> new Flagged(add(measure, value.columns()), Flagged.FALSE);
      case SUM -> Flagged.zeroed(add(measure, List.of(value.orZero())), noneOf(value));
      case SCATTER ->
          Flagged.zeroed(add(measure, List.of(value.isPresent(), value.orZero())), noneOf(value));
      case MEDIAN, QUANTILE_CONT, QUANTILE_DISC ->
          new Flagged(add(measure, value.columns()), noneOf(value));
      case MIN, MAX -> {
        boolean least = statistic == Statistic.MIN;
        yield value.value().is(ColumnType.Kind.VARCHAR)
            ? extreme(
                least, value.isPresent(), List.of(), new Flagged(value.value(), Flagged.FALSE))
            : new Flagged(
                add(measure, List.of(value.or(least ? Long.MAX_VALUE : Long.MIN_VALUE))),
                noneOf(value));
      }
      case FIRST, LAST -> {
        List<Flagged> all = measure.arguments().stream().map(input::lower).toList();
        yield extreme(
            statistic == Statistic.FIRST,
            all.get(0).holds(),
            all.subList(1, all.size() - 1),
            value);
      }
    };
  }

  /** The rows that do not count get a leading word that puts them behind all that do. */
  private Flagged extreme(boolean least, Scalar counts, List<Flagged> order, Flagged value) {
    Statistic statistic = least ? Statistic.MIN : Statistic.MAX;
    boolean skips = !counts.equals(Flagged.TRUE);
    List<Scalar> row = new ArrayList<>();
    if (skips) {
      row.add(least ? Flagged.not(counts) : counts);
    }
    order.forEach(key -> row.addAll(key.columns()));
    row.addAll(value.columns());
    IntFunction<Scalar> part =
        place -> add(new Measure(statistic, row, place, row.get(place).type()));
    Flagged found =
        Flagged.zeroed(
            part.apply(row.size() - 1),
            value.canBeNull() ? part.apply(row.size() - 2) : Flagged.FALSE);
    return skips ? found.nullIf(least ? part.apply(0) : Flagged.not(part.apply(0))) : found;
  }

  /** Returns the condition that the group has only NULLs. */
  private Scalar noneOf(Flagged value) {
    return value.canBeNull() ? Flagged.isZero(count(value.isPresent())) : Flagged.FALSE;
  }

  private Scalar count(Scalar condition) {
    return add(new Measure(Statistic.COUNT, condition, ColumnType.BIGINT));
  }

  private Scalar add(Measure original, List<Scalar> arguments) {
    return add(new Measure(original.statistic(), arguments, original.parameter(), original.type()));
  }

  private Scalar add(Measure measure) {
    if (!measures.contains(measure)) {
      measures.add(measure);
    }
    return new Scalar.Field(keys.size() + measures.indexOf(measure), measure.type());
  }
}
