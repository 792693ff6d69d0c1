package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.ArithmeticContext;
import dev.propolis.query.internal.sql.SqlParser.BetweenContext;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.CastContext;
import dev.propolis.query.internal.sql.SqlParser.ChoiceContext;
import dev.propolis.query.internal.sql.SqlParser.ComparisonContext;
import dev.propolis.query.internal.sql.SqlParser.DistinctionContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.InversionContext;
import dev.propolis.query.internal.sql.SqlParser.LikeContext;
import dev.propolis.query.internal.sql.SqlParser.LogicContext;
import dev.propolis.query.internal.sql.SqlParser.MembershipContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.NegationContext;
import dev.propolis.query.internal.sql.SqlParser.NestedContext;
import dev.propolis.query.internal.sql.SqlParser.NullContext;
import dev.propolis.query.internal.sql.SqlParser.NumberContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import dev.propolis.query.internal.sql.SqlParser.TestContext;
import dev.propolis.query.internal.sql.SqlParser.TextContext;
import dev.propolis.query.internal.sql.SqlParser.TimeContext;
import dev.propolis.query.internal.sql.SqlParser.TruthContext;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Types the expressions of one clause. A condition is a value of the type BOOLEAN. */
final class Expressions {
  static final int MAX_TERMS = 200;

  /** What names, aggregates and LAG mean in a clause. */
  interface Scope {
    Scalar column(@Nullable NameContext table, NameContext column);

    Scalar aggregate(CallContext call);

    /** Returns one of {@link Message#FUNCTIONS}. */
    Scalar message(CallContext call);

    Scalar lag(CallContext call);

    /** Returns the group's key that the whole expression spells, if there is one. */
    default Optional<Scalar> key(ExpressionContext expression) {
      return Optional.empty();
    }
  }

  private final Scope scope;

  Expressions(Scope scope) {
    this.scope = scope;
  }

  /** Returns the expressions over single rows. {@code place} says where, to refuse an aggregate. */
  static Expressions overRows(Table table, String place) {
    boolean filters = place.equals("in WHERE");
    return new Expressions(
        new Scope() {
          @Override
          public Scalar column(@Nullable NameContext qualifier, NameContext column) {
            return table.resolve(qualifier, column);
          }

          @Override
          public Scalar aggregate(CallContext call) {
            throw new Refusal(
                call, "an aggregate cannot stand " + place + (filters ? "; use HAVING" : ""));
          }

          @Override
          public Scalar message(CallContext call) {
            return Message.resolve(table, call);
          }

          @Override
          public Scalar lag(CallContext call) {
            throw new Refusal(call, "LAG cannot stand " + place + (filters ? "; use QUALIFY" : ""));
          }
        });
  }

  static List<ExpressionContext> arguments(CallContext call, int least, int most) {
    int count = call.expression().size();
    if (call.DISTINCT() != null) {
      throw new Refusal(call, Syntax.function(call) + " does not take DISTINCT");
    } else if (count < least || count > most) {
      throw new Refusal(
          call,
          Syntax.function(call)
              + " takes "
              + (least == most ? "" : least + (least + 1 == most ? " or " : " to "))
              + most
              + (most == 1 ? " argument" : " arguments"));
    }
    return call.expression();
  }

  /** Refuses the clauses that only aggregates and LAG can have. */
  static void requirePlain(CallContext call) {
    refuse(call, call.over(), "OVER");
    requireUnordered(call);
    refuse(call, call.filter(), "FILTER");
  }

  static void requireUnordered(CallContext call) {
    refuse(call, call.ordering(), "ORDER BY");
    refuse(call, call.within(), "WITHIN GROUP");
  }

  static void refuse(CallContext call, @Nullable ParserRuleContext clause, String name) {
    if (clause != null) {
      throw new Refusal(clause, Syntax.function(call) + " with " + name + " is not supported");
    }
  }

  /** ABS, BETWEEN and IN repeat their operand, so a short text can stand for a huge expression. */
  static Scalar bounded(ParserRuleContext at, Scalar scalar) {
    if (scalar.terms() > MAX_TERMS) {
      throw new Refusal(at, "the expression has more than " + MAX_TERMS + " terms");
    }
    return scalar;
  }

  Scalar value(ExpressionContext at) {
    return bounded(at, scope.key(at).orElseGet(() -> compute(at)));
  }

  Scalar condition(ExpressionContext at) {
    Scalar value = value(at);
    if (value instanceof Scalar.Null) {
      return new Scalar.Null(ColumnType.BOOLEAN);
    } else if (!value.is(Kind.BOOLEAN)) {
      throw new Refusal(at, "this needs a condition, such as a comparison");
    }
    return value;
  }

  private Scalar compute(ExpressionContext at) {
    if (at instanceof NumberContext) {
      return Literals.number(at, at.getText());
    } else if (at instanceof TextContext) {
      return Literals.text(at, Syntax.unquote(at.getText()));
    } else if (at instanceof TimeContext time) {
      return Literals.time(at, Syntax.unquote(time.STRING().getText()));
    } else if (at instanceof TruthContext truth) {
      return Scalar.truth(truth.TRUE() != null);
    } else if (at instanceof NullContext) {
      return Typing.NULL;
    } else if (at instanceof ReferenceContext reference) {
      return scope.column(reference.qualifier, reference.column);
    } else if (at instanceof NestedContext nested) {
      return value(nested.expression());
    } else if (at instanceof CallContext call) {
      return call(call);
    } else if (at instanceof CastContext cast) {
      return Casts.cast(at, value(cast.expression()), Declarations.type(cast.type()));
    } else if (at instanceof ChoiceContext choice) {
      return choice(choice);
    } else if (at instanceof NegationContext negation) {
      return negation.expression() instanceof NumberContext
          ? Literals.number(at, at.getText())
          : Typing.negate(at, value(negation.expression()));
    } else if (at instanceof ArithmeticContext sum) {
      return Typing.arithmetic(
          at, sum.operator.getText(), value(sum.expression(0)), value(sum.expression(1)));
    }
    return decide(at);
  }

  private Scalar decide(ExpressionContext at) {
    if (at instanceof InversionContext inversion) {
      return Typing.not(condition(inversion.expression()));
    } else if (at instanceof LogicContext logic) {
      Scalar left = condition(logic.expression(0));
      Scalar right = condition(logic.expression(1));
      return logic.AND() != null ? Typing.and(left, right) : Typing.or(left, right);
    } else if (at instanceof ComparisonContext test) {
      return Typing.compare(
          at, test.operator.getText(), value(test.expression(0)), value(test.expression(1)));
    }
    // Each of the others has its NOT as a child.
    return at.getToken(SqlLexer.NOT, 0) == null ? affirm(at) : Typing.not(affirm(at));
  }

  private Scalar affirm(ExpressionContext at) {
    if (at instanceof TestContext test) {
      if (test.NULL() != null) {
        return Typing.isNull(value(test.expression()));
      }
      Scalar condition = condition(test.expression());
      return Typing.isTrue(at, test.TRUE() != null ? condition : Typing.not(condition));
    } else if (at instanceof DistinctionContext test) {
      Scalar left = value(test.expression(0));
      Scalar right = value(test.expression(1));
      return Typing.not(
          Typing.or(
              Typing.isTrue(at, Typing.compare(at, "=", left, right)),
              Typing.and(Typing.isNull(left), Typing.isNull(right))));
    } else if (at instanceof BetweenContext range) {
      Scalar value = value(range.expression(0));
      return Typing.and(
          Typing.compare(at, ">=", value, value(range.expression(1))),
          Typing.compare(at, "<=", value, value(range.expression(2))));
    } else if (at instanceof MembershipContext list) {
      Scalar value = value(list.expression(0));
      return list.expression().stream()
          .skip(1)
          .map(item -> Typing.compare(item, "=", value, value(item)))
          .reduce((some, next) -> bounded(at, Typing.or(some, next)))
          .orElseThrow();
    }
    LikeContext like = (LikeContext) at;
    Scalar text = value(like.expression());
    if (!text.is(Kind.VARCHAR)) {
      throw new Refusal(at, "LIKE needs a text, not " + text.type());
    }
    return Typing.apply(Scalar.Operator.LIKE, ColumnType.BOOLEAN, text, Literals.pattern(like));
  }

  private Scalar choice(ChoiceContext at) {
    Scalar subject = at.subject == null ? null : value(at.subject);
    Scalar result = at.otherwise == null ? Typing.NULL : value(at.otherwise);
    for (int i = at.conditions.size() - 1; i >= 0; i--) {
      ExpressionContext when = at.conditions.get(i);
      Scalar condition =
          subject == null ? condition(when) : Typing.compare(when, "=", subject, value(when));
      result = bounded(at, Typing.choose(at, condition, value(at.values.get(i)), result));
    }
    return result;
  }

  private Scalar call(CallContext at) {
    String name = Syntax.key(at.name());
    if (Aggregates.NAMES.contains(name)) {
      refuse(at, at.over(), "OVER");
      return scope.aggregate(at);
    } else if (name.equals("lag")) {
      return scope.lag(at);
    }
    Scalar value = Message.FUNCTIONS.contains(name) ? scope.message(at) : Functions.call(at, this);
    requirePlain(at);
    return value;
  }
}
