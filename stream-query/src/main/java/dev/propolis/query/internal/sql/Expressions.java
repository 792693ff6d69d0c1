package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.ArithmeticContext;
import dev.propolis.query.internal.sql.SqlParser.BetweenContext;
import dev.propolis.query.internal.sql.SqlParser.BoundContext;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ChoiceContext;
import dev.propolis.query.internal.sql.SqlParser.ComparisonContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.InversionContext;
import dev.propolis.query.internal.sql.SqlParser.LogicContext;
import dev.propolis.query.internal.sql.SqlParser.MembershipContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.NegationContext;
import dev.propolis.query.internal.sql.SqlParser.NestedContext;
import dev.propolis.query.internal.sql.SqlParser.NullContext;
import dev.propolis.query.internal.sql.SqlParser.NullTestContext;
import dev.propolis.query.internal.sql.SqlParser.NumberContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import dev.propolis.query.internal.sql.SqlParser.TextContext;
import dev.propolis.query.internal.sql.SqlParser.TimeContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Types the expressions of one clause. A condition is not a value, nor a value a condition. */
final class Expressions {
  static final int MAX_TERMS = 200;

  /** What names and aggregates mean in a clause. */
  interface Scope {
    Scalar column(@Nullable NameContext table, NameContext column);

    Scalar aggregate(CallContext call);

    Scalar source(CallContext call);

    /** Returns the group's key that the whole expression spells, if there is one. */
    default Optional<Scalar> key(ExpressionContext expression) {
      return Optional.empty();
    }
  }

  private static final Set<String> AGGREGATES =
      Set.of("count", "sum", "avg", "min", "max", "median", "ewma");

  private final Scope scope;

  Expressions(Scope scope) {
    this.scope = scope;
  }

  /** Returns the expressions over single rows. {@code place} says where, to refuse an aggregate. */
  static Expressions overRows(Table table, String place) {
    return new Expressions(
        new Scope() {
          @Override
          public Scalar column(@Nullable NameContext qualifier, NameContext column) {
            return table.resolve(qualifier, column);
          }

          @Override
          public Scalar aggregate(CallContext call) {
            throw new Refusal(call, "an aggregate cannot stand " + place);
          }

          @Override
          public Scalar source(CallContext call) {
            return table.source(call);
          }
        });
  }

  static boolean hasAggregate(ParserRuleContext rule) {
    return (rule instanceof CallContext call && AGGREGATES.contains(Syntax.key(call.name())))
        || rule.getRuleContexts(ParserRuleContext.class).stream()
            .anyMatch(Expressions::hasAggregate);
  }

  static List<ExpressionContext> arguments(CallContext call, int least, int most) {
    int count = call.expression().size();
    if (count < least || count > most || call.DISTINCT() != null) {
      throw new Refusal(
          call,
          Syntax.name(call.name()).toUpperCase(Locale.ROOT)
              + (call.DISTINCT() != null
                  ? " does not take DISTINCT"
                  : " takes "
                      + (least == most ? "" : least + " or ")
                      + most
                      + (most == 1 ? " argument" : " arguments")));
    }
    return call.expression();
  }

  Scalar value(ExpressionContext at) {
    return bounded(at, scope.key(at).orElseGet(() -> compute(at)));
  }

  Scalar condition(ExpressionContext at) {
    return bounded(at, decide(at));
  }

  private Scalar compute(ExpressionContext at) {
    if (at instanceof NumberContext) {
      return Typing.number(at, at.getText());
    } else if (at instanceof TextContext) {
      return Typing.text(at, Syntax.unquote(at.getText()));
    } else if (at instanceof TimeContext time) {
      return Typing.time(at, Syntax.unquote(time.STRING().getText()));
    } else if (at instanceof ReferenceContext reference) {
      return scope.column(reference.qualifier, reference.column);
    } else if (at instanceof NestedContext nested) {
      return value(nested.expression());
    } else if (at instanceof CallContext call) {
      return call(call);
    } else if (at instanceof ChoiceContext choice) {
      return choice(choice);
    } else if (at instanceof NegationContext negation) {
      return negation.expression() instanceof NumberContext
          ? Typing.number(at, at.getText())
          : negate(at, value(negation.expression()));
    } else if (at instanceof ArithmeticContext sum) {
      return Typing.arithmetic(
          at, sum.operator.getText(), value(sum.expression(0)), value(sum.expression(1)));
    } else if (at instanceof NullContext) {
      return Typing.NULL;
    }
    throw new Refusal(at, "a condition is not a value; use CASE WHEN ... THEN 1 ELSE 0 END");
  }

  private Scalar decide(ExpressionContext at) {
    if (at instanceof NestedContext nested) {
      return condition(nested.expression());
    } else if (at instanceof InversionContext inversion) {
      return Typing.not(condition(inversion.expression()));
    } else if (at instanceof LogicContext logic) {
      Scalar left = condition(logic.expression(0));
      Scalar right = condition(logic.expression(1));
      return logic.AND() != null ? Typing.and(left, right) : Typing.or(left, right);
    } else if (at instanceof ComparisonContext test) {
      return Typing.compare(
          at, test.operator.getText(), value(test.expression(0)), value(test.expression(1)));
    } else if (at instanceof NullTestContext test) {
      Scalar isNull = Typing.isNull(value(test.expression()));
      return test.NOT() == null ? isNull : Typing.not(isNull);
    } else if (at instanceof BetweenContext range) {
      Scalar value = value(range.expression());
      Scalar within =
          Typing.and(
              Typing.compare(at, ">=", value, bound(range.bound(0))),
              Typing.compare(at, "<=", value, bound(range.bound(1))));
      return range.NOT() == null ? within : Typing.not(within);
    } else if (at instanceof MembershipContext list) {
      Scalar value = value(list.expression(0));
      Scalar among =
          list.expression().stream()
              .skip(1)
              .map(item -> Typing.compare(item, "=", value, value(item)))
              .reduce((some, next) -> bounded(at, Typing.or(some, next)))
              .orElseThrow();
      return list.NOT() == null ? among : Typing.not(among);
    }
    throw new Refusal(at, "this needs a condition, such as a comparison");
  }

  private Scalar bound(BoundContext at) {
    if (at.expression() != null) {
      return value(at.expression());
    } else if (at.column != null) {
      return scope.column(at.qualifier, at.column);
    } else if (at.STRING() == null) {
      return Typing.number(at, at.getText());
    }
    String text = Syntax.unquote(at.STRING().getText());
    return at.TIMESTAMP() == null ? Typing.text(at, text) : Typing.time(at, text);
  }

  private Scalar choice(ChoiceContext at) {
    Scalar result = at.otherwise == null ? Typing.NULL : value(at.otherwise);
    for (int i = at.conditions.size() - 1; i >= 0; i--) {
      result =
          bounded(
              at,
              Typing.choose(at, condition(at.conditions.get(i)), value(at.values.get(i)), result));
    }
    return result;
  }

  private Scalar call(CallContext at) {
    String name = Syntax.key(at.name());
    if (AGGREGATES.contains(name)) {
      return scope.aggregate(at);
    } else if (name.equals("source")) {
      return scope.source(at);
    } else if (name.equals("coalesce")) {
      return coalesce(at);
    } else if (name.equals("abs")) {
      Scalar value = value(arguments(at, 1, 1).get(0));
      return Typing.choose(
          at, Typing.compare(at, "<", value, Typing.integer(0)), negate(at, value), value);
    } else if (name.equals("round")) {
      List<ExpressionContext> arguments = arguments(at, 1, 2);
      int scale =
          arguments.size() == 1
              ? 0
              : Syntax.integer(arguments.get(1), 0, ColumnType.MAX_DIGITS, "the number of places");
      return Typing.round(at, value(arguments.get(0)), scale);
    }
    throw new Refusal(
        at,
        Windows.isWindow(at)
            ? "a window belongs in GROUP BY"
            : "unknown function "
                + name
                + "; there are ABS, AVG, COALESCE, COUNT, EWMA, MAX, MEDIAN, MIN, ROUND, SOURCE and SUM");
  }

  private Scalar coalesce(CallContext at) {
    if (at.expression().isEmpty() || at.DISTINCT() != null) {
      throw new Refusal(at, "COALESCE takes one or more values");
    }
    return at.expression().stream()
        .map(this::value)
        .reduce((first, next) -> bounded(at, Typing.choose(at, Typing.isNull(first), next, first)))
        .orElseThrow();
  }

  private static Scalar negate(ParserRuleContext at, Scalar value) {
    return Typing.arithmetic(at, "-", Typing.integer(0), value);
  }

  /** ABS, BETWEEN and IN repeat their operand, so a short text can stand for a huge expression. */
  private static Scalar bounded(ParserRuleContext at, Scalar scalar) {
    if (scalar.terms() > MAX_TERMS) {
      throw new Refusal(at, "the expression has more than " + MAX_TERMS + " terms");
    }
    return scalar;
  }
}
