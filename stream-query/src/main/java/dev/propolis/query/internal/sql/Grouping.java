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
  private final Optional<Relation.Session> session;
  private boolean inAlias;

  Grouping(
      Table input,
      List<Scalar> keys,
      Optional<Relation.Session> session,
      Function<NameContext, Optional<ExpressionContext>> aliases) {
    this.input = input;
    this.keys = keys;
    this.session = session;
    this.aliases = aliases;
    rows = Expressions.overRows(input, "in GROUP BY");
    if (session.isPresent()) {
      Scalar time = input.hidden(null, Message.TIME).get(0);
      measures.add(new Measure(Statistic.MIN, time, time.type()));
      measures.add(new Measure(Statistic.MAX, time, time.type()));
    }
  }

  @Override
  public Optional<Scalar> key(ExpressionContext expression) {
    if (expression instanceof ReferenceContext || Aggregates.areIn(expression)) {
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
    return Syntax.key(at.name()).equals("ewma")
        ? movingAverage(at)
        : new Aggregates(at, input, measure -> add(at, measure)).value();
  }

  @Override
  public Scalar message(CallContext call) {
    Message.resolve(input, call);
    throw new Refusal(
        call, Syntax.function(call) + "() must be in GROUP BY or inside an aggregate");
  }

  @Override
  public Scalar lag(CallContext call) {
    throw new Refusal(
        call,
        "LAG beside GROUP BY is not supported; use a stage for each. It sees no earlier window");
  }

  /** Returns the groups. Call it, and {@link #place}, once every clause has been read. */
  Relation relation() {
    Relation result =
        new Relation.Aggregate(input.relation(), keys, List.copyOf(measures), session);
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

  private Scalar add(CallContext at, Measure measure) {
    if (measure.statistic().holdsValues()) {
      refuseInSession(at);
    }
    return new Scalar.Field(keys.size() + indexIn(measures, measure), measure.type());
  }

  private void refuseInSession(CallContext at) {
    if (session.isPresent()) {
      throw new Refusal(
          at,
          Syntax.function(at)
              + (at.DISTINCT() == null ? "" : "(DISTINCT)")
              + " is not supported with SESSIONWINDOW");
    }
  }

  private Scalar movingAverage(CallContext at) {
    refuseInSession(at);
    Expressions.requirePlain(at);
    List<ExpressionContext> arguments = Expressions.arguments(at, 2, 2);
    String text = arguments.get(1).getText();
    if (!text.matches("1(\\.0?)?|0?\\.[0-9]{1," + MAX_WEIGHT_PLACES + "}")
        || new BigDecimal(text).signum() == 0) {
      throw new Refusal(
          arguments.get(1),
          "EWMA's weight is above 0 and at most 1, with up to " + MAX_WEIGHT_PLACES + " places");
    }
    Scalar value = new Expressions(this).value(arguments.get(0));
    if (!value.is(ColumnType.Kind.DOUBLE)) {
      value = Typing.round(at, value, Math.max(value.type().scale(), Typing.QUOTIENT_SCALE));
    }
    return new Scalar.Field(
        ~indexIn(averages, new Average(value, new BigDecimal(text))), value.type());
  }

  private Optional<Scalar> keyFor(Scalar value) {
    return keys.contains(value)
        ? Optional.of(new Scalar.Field(keys.indexOf(value), value.type()))
        : Optional.empty();
  }

  /** Adds the item unless it is there. */
  static <T> int indexIn(List<T> list, T item) {
    if (!list.contains(item)) {
      list.add(item);
    }
    return list.indexOf(item);
  }
}
