package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.math.BigDecimal;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;

/** The rules of types and scales. Each method refuses at {@code at} what they do not allow. */
final class Typing {
  static final Scalar NULL = new Scalar.Null(ColumnType.INT);
  static final int QUOTIENT_SCALE = 6;

  private Typing() {}

  static Scalar negate(ParserRuleContext at, Scalar value) {
    return arithmetic(at, "-", Literals.integer(0), value);
  }

  static Scalar arithmetic(ParserRuleContext at, String sign, Scalar left, Scalar right) {
    if (sign.equals("-") && isTime(left) && isTime(right)) {
      return apply(Operator.SUBTRACT, ColumnType.BIGINT, left, right);
    }
    int leftScale = numeric(at, left).type().scale();
    int rightScale = numeric(at, right).type().scale();
    int scale = Math.max(leftScale, rightScale);
    Operator operator =
        switch (sign) {
          case "+" -> Operator.ADD;
          case "-" -> Operator.SUBTRACT;
          case "*" -> Operator.MULTIPLY;
          case "/" -> Operator.DIVIDE;
          default -> Operator.REMAINDER;
        };
    if (left.is(Kind.DOUBLE) || right.is(Kind.DOUBLE)) {
      return apply(
          operator, ColumnType.DOUBLE, Casts.toDouble(at, left), Casts.toDouble(at, right));
    }
    return switch (operator) {
      case MULTIPLY -> apply(operator, wide(at, leftScale + rightScale), left, right);
      case DIVIDE -> quotient(at, left, right, Math.max(leftScale, QUOTIENT_SCALE));
      default ->
          apply(operator, wide(at, scale), rescale(at, left, scale), rescale(at, right, scale));
    };
  }

  /** Of an exact number. */
  static Scalar round(ParserRuleContext at, Scalar value, int scale) {
    int dropped = numeric(at, value).type().scale() - scale;
    return dropped <= 0
        ? rescale(at, value, scale)
        : apply(
            Operator.DIVIDE, wide(at, scale), value, Literals.power(dropped), Literals.power(0));
  }

  static Scalar compare(ParserRuleContext at, String sign, Scalar first, Scalar second) {
    Scalar left = Casts.counting(like(at, first, second));
    Scalar right = Casts.counting(like(at, second, first));
    ColumnType common = common(at, left.type(), right.type());
    Scalar a = suit(at, left, common);
    Scalar b = suit(at, right, common);
    return switch (sign) {
      case "=", "==" -> apply(Operator.EQUAL, ColumnType.BOOLEAN, a, b);
      case "<>", "!=" -> not(apply(Operator.EQUAL, ColumnType.BOOLEAN, a, b));
      case "<" -> apply(Operator.LESS, ColumnType.BOOLEAN, a, b);
      case ">" -> apply(Operator.LESS, ColumnType.BOOLEAN, b, a);
      case "<=" -> not(apply(Operator.LESS, ColumnType.BOOLEAN, b, a));
      default -> not(apply(Operator.LESS, ColumnType.BOOLEAN, a, b));
    };
  }

  static Scalar not(Scalar condition) {
    return apply(Operator.NOT, ColumnType.BOOLEAN, condition);
  }

  static Scalar isNull(Scalar value) {
    return apply(Operator.IS_NULL, ColumnType.BOOLEAN, value);
  }

  static Scalar isTrue(ParserRuleContext at, Scalar condition) {
    return choose(at, condition, Scalar.truth(true), Scalar.truth(false));
  }

  static Scalar and(Scalar first, Scalar second) {
    return apply(Operator.AND, ColumnType.BOOLEAN, first, second);
  }

  static Scalar or(Scalar first, Scalar second) {
    return apply(Operator.OR, ColumnType.BOOLEAN, first, second);
  }

  static Scalar choose(ParserRuleContext at, Scalar condition, Scalar first, Scalar second) {
    Scalar then = like(at, first, second);
    Scalar otherwise = like(at, second, first);
    ColumnType type = common(at, then.type(), otherwise.type());
    return then instanceof Scalar.Null && otherwise instanceof Scalar.Null
        ? new Scalar.Null(type)
        : apply(Operator.CHOOSE, type, condition, suit(at, then, type), suit(at, otherwise, type));
  }

  /** Returns the type that holds the values of both. */
  static ColumnType common(ParserRuleContext at, ColumnType first, ColumnType second) {
    if (first.equals(second)) {
      return first;
    } else if (isNumber(first) && isNumber(second)) {
      return first.kind() == Kind.DOUBLE || second.kind() == Kind.DOUBLE
          ? ColumnType.DOUBLE
          : wide(at, Math.max(first.scale(), second.scale()));
    } else if (first.kind() == second.kind()) {
      return first.size() > second.size() ? first : second;
    }
    throw new Refusal(at, first + " and " + second + " do not go together");
  }

  /** Returns the value in a type that {@link #common} gave for it. */
  static Scalar convert(ParserRuleContext at, Scalar value, ColumnType type) {
    Scalar scaled = suit(at, value, type);
    if (scaled instanceof Scalar.Field field) {
      return new Scalar.Field(field.index(), type);
    } else if (scaled instanceof Scalar.Apply apply) {
      return new Scalar.Apply(apply.operator(), apply.operands(), type);
    } else if (scaled instanceof Scalar.Null) {
      return new Scalar.Null(type);
    }
    return scaled instanceof Scalar.Constant constant
        ? new Scalar.Constant(constant.unscaled(), type)
        : new Scalar.Text(((Scalar.Text) scaled).value(), type);
  }

  static Scalar numeric(ParserRuleContext at, Scalar value) {
    if (!isNumber(value.type())) {
      throw new Refusal(at, "this needs a number, not " + value.type());
    }
    return value;
  }

  /** Returns the 64-bit type of that scale. */
  static ColumnType wide(ParserRuleContext at, int scale) {
    if (scale > ColumnType.MAX_DIGITS) {
      throw new Refusal(
          at, "this needs more than " + ColumnType.MAX_DIGITS + " decimal places; use ROUND");
    }
    return scale == 0 ? ColumnType.BIGINT : ColumnType.decimal(ColumnType.MAX_DIGITS, scale);
  }

  /** A bare NULL has the type of what it stands beside, and a text beside a time is a time. */
  private static Scalar like(ParserRuleContext at, Scalar value, Scalar other) {
    if (value instanceof Scalar.Text text && isTime(other)) {
      return Literals.time(at, text.value());
    }
    return value.equals(NULL) ? new Scalar.Null(other.type()) : value;
  }

  /** Returns the value with the word that it has in a type that {@link #common} gave for it. */
  private static Scalar suit(ParserRuleContext at, Scalar value, ColumnType type) {
    return type.kind() == Kind.DOUBLE
        ? Casts.toDouble(at, value)
        : rescale(at, value, type.scale());
  }

  private static Scalar quotient(ParserRuleContext at, Scalar dividend, Scalar divisor, int scale) {
    int shift = wide(at, scale - dividend.type().scale() + divisor.type().scale()).scale();
    return apply(Operator.DIVIDE, wide(at, scale), dividend, divisor, Literals.power(shift));
  }

  private static Scalar rescale(ParserRuleContext at, Scalar value, int scale) {
    int added = scale - value.type().scale();
    if (added == 0) {
      return value;
    } else if (value instanceof Scalar.Constant constant) {
      return Literals.number(
          at,
          BigDecimal.valueOf(constant.unscaled(), constant.type().scale())
              .setScale(scale)
              .toPlainString());
    }
    return apply(Operator.MULTIPLY, wide(at, scale), value, Literals.power(added));
  }

  static Scalar apply(Operator operator, ColumnType type, Scalar... operands) {
    return new Scalar.Apply(operator, List.of(operands), type);
  }

  private static boolean isTime(Scalar value) {
    return value.type().kind() == Kind.TIMESTAMP;
  }

  private static boolean isNumber(ColumnType type) {
    return type.kind() != Kind.TIMESTAMP
        && type.kind() != Kind.VARCHAR
        && type.kind() != Kind.BOOLEAN;
  }
}
