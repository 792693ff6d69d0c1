package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The scope of an aggregating SELECT. It collects the measures that its clauses ask for. */
final class Grouping implements Expressions.Scope {
  private static final int MAX_WEIGHT_PLACES = 6;

  private record Average(Scalar value, BigDecimal weight) {}

  private final Table input;
  private final Expressions rows;
  private final List<Scalar> keys;
  private final Function<NameContext, Optional<ExpressionContext>> aliases;
  private final List<Measure> measures = new ArrayList<>();
  private final List<Average> averages = new ArrayList<>();
  private boolean inAlias;

  Grouping(
      Table input, List<Scalar> keys, Function<NameContext, Optional<ExpressionContext>> aliases) {
    this.input = input;
    this.keys = keys;
    this.aliases = aliases;
    rows = Expressions.overRows(input, "inside another; use a stage for each");
  }

  @Override
  public Optional<Scalar> key(ExpressionContext expression) {
    if (expression instanceof ReferenceContext || Expressions.hasAggregate(expression)) {
      return Optional.empty();
    }
    try {
      return keyFor(rows.value(expression));
    } catch (Refusal e) {
      // It may hold an alias. If it is wrong, it is refused again when its parts are read.
      return Optional.empty();
    }
  }

  @Override
  public Scalar column(@Nullable NameContext table, NameContext column) {
    Optional<Scalar> key =
        input.find(table, column).isEmpty()
            ? Optional.empty()
            : keyFor(input.resolve(table, column));
    Optional<ExpressionContext> alias =
        table == null && !inAlias ? aliases.apply(column) : Optional.empty();
    if (key.isPresent()) {
      return key.get();
    } else if (alias.isPresent()) {
      inAlias = true;
      Scalar value = new Expressions(this).value(alias.get());
      inAlias = false;
      return value;
    }
    input.resolve(table, column);
    throw new Refusal(column, Syntax.name(column) + " must be in GROUP BY or inside an aggregate");
  }

  @Override
  public Scalar aggregate(CallContext at) {
    String name = Syntax.key(at.name());
    if (name.equals("ewma")) {
      return movingAverage(at);
    } else if (name.equals("count")) {
      return count(at);
    }
    Scalar value = rows.value(Expressions.arguments(at, 1, 1).get(0));
    if (name.equals("min") || name.equals("max")) {
      if (value.type().kind() == ColumnType.Kind.VARCHAR) {
        throw new Refusal(
            at, "MIN and MAX take a number or a time; for a text, use ORDER BY and LIMIT");
      }
      return measure(name.equals("min") ? Statistic.MIN : Statistic.MAX, value, value.type());
    }
    int scale = Typing.numeric(at, value).type().scale();
    if (name.equals("median")) {
      return measure(Statistic.MEDIAN, value, Typing.wide(at, scale + 1));
    }
    Scalar sum = measure(Statistic.SUM, value, Typing.wide(at, scale));
    return name.equals("sum") ? sum : Typing.arithmetic(at, "/", sum, countOf(at, value));
  }

  @Override
  public Scalar source(CallContext call) {
    input.source(call);
    throw new Refusal(call, "SOURCE() must be in GROUP BY or inside an aggregate");
  }

  /** Returns the groups. Call it, and {@link #place}, once every clause has been read. */
  Relation relation() {
    Relation result = new Relation.Aggregate(input.relation(), keys, List.copyOf(measures));
    for (Average average : averages) {
      result = new Relation.Smooth(result, keys.size(), place(average.value), average.weight);
    }
    return result;
  }

  /** Moving averages follow the measures, and so have a negative place until those are counted. */
  Scalar place(Scalar scalar) {
    return scalar.replace(
        field ->
            field.index() >= 0
                ? field
                : new Scalar.Field(keys.size() + measures.size() + ~field.index(), field.type()));
  }

  private Scalar count(CallContext at) {
    if (at.star != null) {
      return rowCount();
    } else if (at.expression().size() != 1) {
      throw new Refusal(at, "COUNT takes *, a value, or DISTINCT and a value");
    }
    Scalar value = rows.value(at.expression(0));
    return at.DISTINCT() == null
        ? countOf(at, value)
        : measure(Statistic.COUNT_DISTINCT, value, ColumnType.BIGINT);
  }

  private Scalar movingAverage(CallContext at) {
    List<ExpressionContext> arguments = Expressions.arguments(at, 2, 2);
    String text = arguments.get(1).getText();
    if (!text.matches("1(\\.0?)?|0?\\.[0-9]{1," + MAX_WEIGHT_PLACES + "}")
        || new BigDecimal(text).signum() == 0) {
      throw new Refusal(
          arguments.get(1),
          "EWMA's weight is above 0 and at most 1, with up to " + MAX_WEIGHT_PLACES + " places");
    }
    Scalar value = new Expressions(this).value(arguments.get(0));
    value = Typing.round(at, value, Math.max(value.type().scale(), Typing.QUOTIENT_SCALE));
    return new Scalar.Field(
        ~indexIn(averages, new Average(value, new BigDecimal(text))), value.type());
  }

  private Scalar countOf(CallContext at, Scalar value) {
    return measure(
        Statistic.COUNT,
        Typing.choose(at, Typing.isNull(value), Typing.integer(0), Typing.integer(1)),
        ColumnType.BIGINT);
  }

  private Scalar rowCount() {
    return measure(Statistic.COUNT, Typing.integer(1), ColumnType.BIGINT);
  }

  private Scalar measure(Statistic statistic, Scalar argument, ColumnType type) {
    return new Scalar.Field(
        keys.size() + indexIn(measures, new Measure(statistic, argument, type)), type);
  }

  private Optional<Scalar> keyFor(Scalar value) {
    return keys.contains(value)
        ? Optional.of(new Scalar.Field(keys.indexOf(value), value.type()))
        : Optional.empty();
  }

  private static <T> int indexIn(List<T> list, T item) {
    if (!list.contains(item)) {
      list.add(item);
    }
    return list.indexOf(item);
  }
}
