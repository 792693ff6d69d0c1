package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.plan.Scalar.Operator;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import java.util.List;
import java.util.function.BinaryOperator;

/** The functions of a single row's values. */
final class Functions {
  private static final int MAX_VALUES = 32;
  private static final String NAMES =
      "ABS, CEIL, COALESCE, EPOCH_MS, FLOOR, GREATEST, IF, LAG, LEAST, MOD, NULLIF, POWER, ROUND, SENT_AT, SOURCE, SQRT and TOPIC, and the aggregates ARG_MAX, ARG_MIN, AVG, BOOL_AND, BOOL_OR, COUNT, COUNT_IF, EWMA, FIRST, LAST, MAX, MEDIAN, MIN, QUANTILE_CONT, QUANTILE_DISC, STDDEV, SUM and VARIANCE";

  private final CallContext at;
  private final Expressions expressions;

  private Functions(CallContext at, Expressions expressions) {
    this.at = at;
    this.expressions = expressions;
  }

  static Scalar call(CallContext at, Expressions expressions) {
    return new Functions(at, expressions).call(Syntax.key(at.name()));
  }

  private Scalar call(String name) {
    return switch (name) {
      case "abs" -> abs(only());
      case "ceil", "ceiling" -> Typing.negate(at, floor(Typing.negate(at, only())));
      case "coalesce", "ifnull" ->
          fold((first, rest) -> Typing.choose(at, Typing.isNull(first), rest, first));
      case "epoch_ms" -> epochMillis(only());
      case "floor" -> floor(only());
      case "greatest" -> fold((first, rest) -> extreme(">", first, rest));
      case "if" -> choose(Expressions.arguments(at, 3, 3));
      case "least" -> fold((first, rest) -> extreme("<", first, rest));
      case "mod" -> ofTwo((a, b) -> Typing.arithmetic(at, "%", a, b));
      case "nullif" ->
          ofTwo((a, b) -> Typing.choose(at, Typing.compare(at, "=", a, b), Typing.NULL, a));
      case "pow", "power" ->
          ofTwo(
              (a, b) ->
                  Typing.apply(
                      Operator.POWER,
                      ColumnType.DOUBLE,
                      Casts.toDouble(at, a),
                      Casts.toDouble(at, b)));
      case "round" -> round(Expressions.arguments(at, 1, 2));
      case "sqrt" -> Typing.apply(Operator.SQRT, ColumnType.DOUBLE, Casts.toDouble(at, only()));
      default -> throw new Refusal(at, unknown(name));
    };
  }

  private String unknown(String name) {
    return switch (name) {
      case "cast" -> "write CAST(value AS type)";
      case "rank", "row_number" ->
          Syntax.function(at)
              + " is supported only as QUALIFY "
              + Syntax.function(at)
              + "() OVER (...) <= k";
      case "window_start", "window_end" ->
          Syntax.function(at) + "() is not supported; every result has the column window_start";
      case "now", "tstamp" ->
          Syntax.function(at) + "() is not supported; SENT_AT() is the message's time";
      case "meta", "mqtt" -> Syntax.function(at) + " is not supported; use TOPIC() or SOURCE()";
      default ->
          Windows.isWindow(at)
              ? "a window belongs in GROUP BY"
              : "the function " + Syntax.function(at) + " is not supported; there are " + NAMES;
    };
  }

  private Scalar only() {
    return expressions.value(Expressions.arguments(at, 1, 1).get(0));
  }

  private Scalar ofTwo(BinaryOperator<Scalar> function) {
    List<ExpressionContext> arguments = Expressions.arguments(at, 2, 2);
    return function.apply(expressions.value(arguments.get(0)), expressions.value(arguments.get(1)));
  }

  /** Combines each argument with the outcome of those after it. */
  private Scalar fold(BinaryOperator<Scalar> combine) {
    List<Scalar> values =
        Expressions.arguments(at, 1, MAX_VALUES).stream().map(expressions::value).toList();
    Scalar rest = values.get(values.size() - 1);
    for (int i = values.size() - 2; i >= 0; i--) {
      rest = Expressions.bounded(at, combine.apply(values.get(i), rest));
    }
    return rest;
  }

  private Scalar abs(Scalar value) {
    return Typing.choose(
        at, Typing.compare(at, "<", value, Literals.integer(0)), Typing.negate(at, value), value);
  }

  private Scalar choose(List<ExpressionContext> arguments) {
    return Typing.choose(
        at,
        expressions.condition(arguments.get(0)),
        expressions.value(arguments.get(1)),
        expressions.value(arguments.get(2)));
  }

  /** As in DuckDB, a NULL is skipped. */
  private Scalar extreme(String sign, Scalar a, Scalar b) {
    return Typing.choose(at, Typing.or(Typing.isNull(b), Typing.compare(at, sign, a, b)), a, b);
  }

  private Scalar epochMillis(Scalar value) {
    return value.is(Kind.TIMESTAMP)
        ? Typing.apply(Operator.RETYPE, ColumnType.BIGINT, value)
        : Typing.apply(
            Operator.RETYPE, ColumnType.TIMESTAMP, Casts.cast(at, value, ColumnType.BIGINT));
  }

  private Scalar floor(Scalar value) {
    int scale = Typing.numeric(at, value).type().scale();
    if (value.is(Kind.DOUBLE)) {
      return Typing.apply(Operator.FLOOR, ColumnType.DOUBLE, value);
    }
    return scale == 0
        ? value
        : Typing.apply(Operator.FLOOR, ColumnType.BIGINT, value, Literals.power(scale));
  }

  private Scalar round(List<ExpressionContext> arguments) {
    int scale =
        arguments.size() == 1
            ? 0
            : Syntax.integer(arguments.get(1), 0, ColumnType.MAX_DIGITS, "the number of places");
    Scalar value = expressions.value(arguments.get(0));
    return value.is(Kind.DOUBLE)
        ? Typing.arithmetic(at, "/", Casts.units(at, value, scale), Literals.power(scale))
        : Typing.round(at, value, scale);
  }
}
