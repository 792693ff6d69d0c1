package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.OrderingContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;

/** Puts one call of an aggregate together from the measures of its group. */
final class Aggregates {
  static final Set<String> NAMES =
      Set.of(
          "arg_max",
          "arg_min",
          "avg",
          "bool_and",
          "bool_or",
          "count",
          "count_if",
          "ewma",
          "first",
          "last",
          "max",
          "max_by",
          "mean",
          "median",
          "min",
          "min_by",
          "percentile_cont",
          "percentile_disc",
          "quantile",
          "quantile_cont",
          "quantile_disc",
          "stddev",
          "stddev_pop",
          "stddev_samp",
          "sum",
          "var_pop",
          "var_samp",
          "variance");

  private static final int FRACTION_PLACES = 9;

  private final CallContext at;
  private final Table input;
  private final Expressions rows;
  private final Function<Measure, Scalar> measures;

  /** The condition on the rows that count. */
  private final Scalar filter;

  /** {@code measures} gives the group's column for a measure. */
  Aggregates(CallContext at, Table input, Function<Measure, Scalar> measures) {
    this.at = at;
    this.input = input;
    this.measures = measures;
    rows = Expressions.overRows(input, "inside another; use a stage for each");
    filter = at.filter() == null ? Scalar.truth(true) : rows.condition(at.filter().expression());
  }

  static boolean areIn(ParserRuleContext rule) {
    return Syntax.calls(rule)
        .anyMatch(call -> call.over() == null && NAMES.contains(Syntax.key(call.name())));
  }

  Scalar value() {
    String name = Syntax.key(at.name());
    if (name.equals("first") || name.equals("last")) {
      return firstOrLast(name.equals("first"));
    } else if (name.startsWith("percentile") || name.startsWith("quantile")) {
      return quantile(name.endsWith("cont"));
    }
    Expressions.requireUnordered(at);
    return switch (name) {
      case "count" -> count();
      case "count_if" -> sum(Casts.counting(filtered(rows.condition(only()))));
      case "sum" -> sum(Casts.counting(argument()));
      case "avg", "mean" -> average(Casts.counting(argument()));
      case "min" -> extreme(Statistic.MIN, argument());
      case "max" -> extreme(Statistic.MAX, argument());
      case "bool_and" -> extreme(Statistic.MIN, filtered(rows.condition(only())));
      case "bool_or" -> extreme(Statistic.MAX, filtered(rows.condition(only())));
      case "arg_min", "min_by" -> atExtreme(Statistic.FIRST);
      case "arg_max", "max_by" -> atExtreme(Statistic.LAST);
      case "median" -> median(argument());
      case "variance", "var_samp" -> variance(1);
      case "var_pop" -> variance(0);
      case "stddev", "stddev_samp" ->
          Typing.apply(Scalar.Operator.SQRT, ColumnType.DOUBLE, variance(1));
      case "stddev_pop" -> Typing.apply(Scalar.Operator.SQRT, ColumnType.DOUBLE, variance(0));
      default -> throw new IllegalStateException(name + " is not made of measures");
    };
  }

  private ExpressionContext only() {
    return Expressions.arguments(at, 1, 1).get(0);
  }

  private Scalar argument() {
    return filtered(rows.value(only()));
  }

  private Scalar filtered(Scalar value) {
    return at.filter() == null ? value : Typing.choose(at, filter, value, Typing.NULL);
  }

  private Scalar count() {
    if (at.star != null || (at.expression().isEmpty() && at.DISTINCT() == null)) {
      return measure(Statistic.COUNT, filter, ColumnType.BIGINT);
    } else if (at.expression().size() != 1) {
      throw new Refusal(at, "COUNT takes *, a value, or DISTINCT and a value");
    }
    Scalar value = filtered(rows.value(at.expression(0)));
    return at.DISTINCT() == null
        ? countOf(value)
        : measure(Statistic.COUNT_DISTINCT, value, ColumnType.BIGINT);
  }

  private Scalar countOf(Scalar value) {
    return measure(Statistic.COUNT, Typing.not(Typing.isNull(value)), ColumnType.BIGINT);
  }

  private Scalar sum(Scalar value) {
    int scale = Typing.numeric(at, value).type().scale();
    return measure(
        Statistic.SUM, value, value.is(Kind.DOUBLE) ? ColumnType.DOUBLE : Typing.wide(at, scale));
  }

  private Scalar average(Scalar value) {
    return Typing.arithmetic(at, "/", sum(value), countOf(value));
  }

  private Scalar extreme(Statistic statistic, Scalar value) {
    return measure(statistic, value, value.type());
  }

  /** A sample has {@code lost} degrees of freedom fewer than values. */
  private Scalar variance(int lost) {
    Scalar value = Casts.toDouble(at, argument());
    Scalar count = countOf(value);
    Scalar freedom = Typing.arithmetic(at, "-", count, Literals.integer(lost));
    return Typing.choose(
        at,
        Typing.compare(at, ">", freedom, Literals.integer(0)),
        Typing.arithmetic(
            at,
            "/",
            measure(Statistic.SCATTER, value, ColumnType.DOUBLE),
            Typing.arithmetic(at, "*", Casts.toDouble(at, count), freedom)),
        Typing.NULL);
  }

  private Scalar median(Scalar value) {
    int scale = Typing.numeric(at, value).type().scale();
    return value.is(Kind.DOUBLE)
        ? quantile(Statistic.QUANTILE_CONT, value, Measure.BILLION / 2, ColumnType.DOUBLE)
        : quantile(Statistic.MEDIAN, value, Measure.BILLION / 2, Typing.wide(at, scale + 1));
  }

  /** Takes both QUANTILE_CONT(value, fraction) and PERCENTILE_CONT(fraction) WITHIN GROUP. */
  private Scalar quantile(boolean continuous) {
    Expressions.refuse(at, at.ordering(), "ORDER BY");
    OrderingContext within = at.within() == null ? null : at.within().ordering();
    if (within != null && within.DESC() != null) {
      throw new Refusal(
          within,
          Syntax.function(at) + " with DESC is not supported; subtract the fraction from 1");
    }
    int count = within == null ? 2 : 1;
    ExpressionContext fraction = Expressions.arguments(at, count, count).get(count - 1);
    if (!fraction.getText().matches("0|1(\\.0*)?|0?\\.[0-9]{1," + FRACTION_PLACES + "}")) {
      throw new Refusal(
          fraction, "a fraction is from 0 to 1, with up to " + FRACTION_PLACES + " places");
    }
    int billionths =
        new BigDecimal(fraction.getText()).movePointRight(FRACTION_PLACES).intValueExact();
    Scalar value = filtered(rows.value(within == null ? at.expression(0) : within.expression()));
    if (continuous) {
      return quantile(
          Statistic.QUANTILE_CONT, Casts.toDouble(at, value), billionths, ColumnType.DOUBLE);
    }
    return quantile(
        Statistic.QUANTILE_DISC,
        value.is(Kind.TIMESTAMP) ? value : Typing.numeric(at, value),
        billionths,
        value.type());
  }

  private Scalar quantile(Statistic statistic, Scalar value, int billionths, ColumnType type) {
    return measures.apply(new Measure(statistic, List.of(value), billionths, type));
  }

  private Scalar firstOrLast(boolean first) {
    Expressions.refuse(at, at.within(), "WITHIN GROUP");
    Scalar value = rows.value(only());
    if (at.ordering() == null) {
      if (Message.order(input, Message.TIME).isEmpty()) {
        throw new Refusal(
            at,
            "these rows are not single events, so write "
                + Syntax.function(at)
                + "(value ORDER BY column)");
      }
      return pick(first ? Statistic.FIRST : Statistic.LAST, filter, List.of(), value);
    }
    Scalar key = rows.value(at.ordering().expression());
    // NULL sorts last in both directions.
    return at.ordering().DESC() == null
        ? pick(first ? Statistic.FIRST : Statistic.LAST, filter, List.of(key), value)
        : pick(
            first ? Statistic.LAST : Statistic.FIRST,
            filter,
            List.of(Typing.not(Typing.isNull(key)), key),
            value);
  }

  private Scalar atExtreme(Statistic statistic) {
    List<Scalar> both = Expressions.arguments(at, 2, 2).stream().map(rows::value).toList();
    Scalar present = Typing.not(Typing.or(Typing.isNull(both.get(0)), Typing.isNull(both.get(1))));
    return pick(statistic, Typing.and(filter, present), List.of(both.get(1)), both.get(0));
  }

  /** The order of the events breaks ties, where the rows have one. */
  private Scalar pick(Statistic statistic, Scalar counts, List<Scalar> order, Scalar value) {
    List<Scalar> arguments = new ArrayList<>(List.of(counts));
    arguments.addAll(order);
    arguments.addAll(Message.order(input, Message.TIME));
    arguments.add(value);
    return measures.apply(new Measure(statistic, arguments, 0, value.type()));
  }

  private Scalar measure(Statistic statistic, Scalar argument, ColumnType type) {
    return measures.apply(new Measure(statistic, argument, type));
  }
}
