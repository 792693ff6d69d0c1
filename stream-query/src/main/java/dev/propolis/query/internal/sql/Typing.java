package dev.propolis.query.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;

/** The rules of types and scales. Each method refuses at {@code at} what they do not allow. */
final class Typing {
  static final Scalar NULL = new Scalar.Null(ColumnType.INT);
  static final int QUOTIENT_SCALE = 6;

  private Typing() {}

  static Scalar number(ParserRuleContext at, String text) {
    BigDecimal value = text.length() > 40 ? null : new BigDecimal(text);
    if (value == null || value.unscaledValue().bitLength() >= Long.SIZE) {
      throw new Refusal(at, "the number does not fit 64 bits");
    }
    long unscaled = value.unscaledValue().longValue();
    return new Scalar.Constant(
        unscaled,
        value.scale() == 0 && unscaled == (int) unscaled
            ? ColumnType.INT
            : wide(at, value.scale()));
  }

  static Scalar integer(long value) {
    return new Scalar.Constant(value, ColumnType.BIGINT);
  }

  static Scalar text(ParserRuleContext at, String value) {
    int size = value.getBytes(UTF_8).length;
    if (size > ColumnType.MAX_TEXT_BYTES || value.indexOf(0) >= 0) {
      throw new Refusal(
          at, "a text has at most " + ColumnType.MAX_TEXT_BYTES + " bytes, and no U+0000");
    }
    return new Scalar.Text(value, ColumnType.varchar(Math.max(size, 1)));
  }

  static Scalar time(ParserRuleContext at, String value) {
    String iso = value.replace(' ', 'T');
    try {
      Instant time = Instant.parse(iso.matches(".*(Z|[+-][0-9]{2}:[0-9]{2})") ? iso : iso + "Z");
      if (!time.equals(Instant.ofEpochMilli(time.toEpochMilli()))) {
        throw new Refusal(at, "a time has whole milliseconds");
      }
      return new Scalar.Constant(time.toEpochMilli(), ColumnType.TIMESTAMP);
    } catch (DateTimeException | ArithmeticException e) {
      throw new Refusal(at, "a time is written as TIMESTAMP '2013-01-31 23:59:00'");
    }
  }

  static Scalar arithmetic(ParserRuleContext at, String sign, Scalar left, Scalar right) {
    if (sign.equals("-") && isTime(left) && isTime(right)) {
      return apply(Operator.SUBTRACT, ColumnType.BIGINT, left, right);
    }
    int leftScale = numeric(at, left).type().scale();
    int rightScale = numeric(at, right).type().scale();
    int scale = Math.max(leftScale, rightScale);
    return switch (sign) {
      case "*" -> apply(Operator.MULTIPLY, wide(at, leftScale + rightScale), left, right);
      case "/" -> quotient(at, left, right, Math.max(leftScale, QUOTIENT_SCALE));
      default ->
          apply(
              sign.equals("+")
                  ? Operator.ADD
                  : sign.equals("-") ? Operator.SUBTRACT : Operator.REMAINDER,
              wide(at, scale),
              rescale(at, left, scale),
              rescale(at, right, scale));
    };
  }

  static Scalar round(ParserRuleContext at, Scalar value, int scale) {
    int dropped = numeric(at, value).type().scale() - scale;
    return dropped <= 0
        ? rescale(at, value, scale)
        : apply(Operator.DIVIDE, wide(at, scale), value, power(dropped), power(0));
  }

  static Scalar compare(ParserRuleContext at, String sign, Scalar first, Scalar second) {
    Scalar left = like(first, second);
    Scalar right = like(second, first);
    ColumnType common = common(at, left.type(), right.type());
    Scalar a = rescale(at, left, common.scale());
    Scalar b = rescale(at, right, common.scale());
    return switch (sign) {
      case "=" -> apply(Operator.EQUAL, ColumnType.INT, a, b);
      case "<>", "!=" -> not(apply(Operator.EQUAL, ColumnType.INT, a, b));
      case "<" -> apply(Operator.LESS, ColumnType.INT, a, b);
      case ">" -> apply(Operator.LESS, ColumnType.INT, b, a);
      case "<=" -> not(apply(Operator.LESS, ColumnType.INT, b, a));
      default -> not(apply(Operator.LESS, ColumnType.INT, a, b));
    };
  }

  static Scalar not(Scalar condition) {
    return apply(Operator.NOT, ColumnType.INT, condition);
  }

  static Scalar isNull(Scalar value) {
    return apply(Operator.IS_NULL, ColumnType.INT, value);
  }

  static Scalar and(Scalar first, Scalar second) {
    return apply(Operator.AND, ColumnType.INT, first, second);
  }

  static Scalar or(Scalar first, Scalar second) {
    return apply(Operator.OR, ColumnType.INT, first, second);
  }

  static Scalar choose(ParserRuleContext at, Scalar condition, Scalar first, Scalar second) {
    Scalar then = like(first, second);
    Scalar otherwise = like(second, first);
    ColumnType type = common(at, then.type(), otherwise.type());
    if (type.kind() == Kind.VARCHAR) {
      throw new Refusal(at, "CASE and COALESCE give a number or a time, not a text");
    }
    return apply(
        Operator.CHOOSE,
        type,
        condition,
        rescale(at, then, type.scale()),
        rescale(at, otherwise, type.scale()));
  }

  /** Returns the type that holds the values of both. */
  static ColumnType common(ParserRuleContext at, ColumnType first, ColumnType second) {
    if (first.equals(second)) {
      return first;
    } else if (isNumber(first) && isNumber(second)) {
      return wide(at, Math.max(first.scale(), second.scale()));
    } else if (first.kind() == second.kind()) {
      return first.size() > second.size() ? first : second;
    }
    throw new Refusal(at, first + " and " + second + " do not go together");
  }

  /** Returns the value in a type that {@link #common} gave for it. */
  static Scalar convert(ParserRuleContext at, Scalar value, ColumnType type) {
    Scalar scaled = rescale(at, value, type.scale());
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

  /** A NULL has the type of what it stands beside. */
  private static Scalar like(Scalar value, Scalar other) {
    return value instanceof Scalar.Null ? new Scalar.Null(other.type()) : value;
  }

  private static Scalar quotient(ParserRuleContext at, Scalar dividend, Scalar divisor, int scale) {
    int shift = wide(at, scale - dividend.type().scale() + divisor.type().scale()).scale();
    return apply(Operator.DIVIDE, wide(at, scale), dividend, divisor, power(shift));
  }

  private static Scalar rescale(ParserRuleContext at, Scalar value, int scale) {
    int added = scale - value.type().scale();
    if (added == 0) {
      return value;
    } else if (value instanceof Scalar.Constant constant) {
      return number(
          at,
          BigDecimal.valueOf(constant.unscaled(), constant.type().scale())
              .setScale(scale)
              .toPlainString());
    }
    return apply(Operator.MULTIPLY, wide(at, scale), value, power(added));
  }

  private static Scalar power(int exponent) {
    return integer(BigInteger.TEN.pow(exponent).longValueExact());
  }

  private static Scalar apply(Operator operator, ColumnType type, Scalar... operands) {
    return new Scalar.Apply(operator, List.of(operands), type);
  }

  private static boolean isTime(Scalar value) {
    return value.type().kind() == Kind.TIMESTAMP;
  }

  private static boolean isNumber(ColumnType type) {
    return type.kind() != Kind.TIMESTAMP && type.kind() != Kind.VARCHAR;
  }
}
