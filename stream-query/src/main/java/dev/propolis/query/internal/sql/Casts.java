package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.antlr.v4.runtime.ParserRuleContext;

/** Changes a value's type, and rounds as DuckDB does. */
final class Casts {
  private Casts() {}

  static Scalar cast(ParserRuleContext at, Scalar value, ColumnType type) {
    if (value instanceof Scalar.Null) {
      return new Scalar.Null(type);
    } else if (value.type().equals(type)
        || (value.is(Kind.VARCHAR) && type.kind() == Kind.VARCHAR)) {
      return value;
    } else if (value instanceof Scalar.Text text && type.kind() == Kind.TIMESTAMP) {
      return Literals.time(at, text.value());
    } else if (value.is(Kind.VARCHAR) || type.kind() == Kind.VARCHAR) {
      throw new Refusal(
          at,
          "CAST to or from a text is not supported; declare the column with the type that you need");
    } else if (value.is(Kind.TIMESTAMP) || type.kind() == Kind.TIMESTAMP) {
      throw new Refusal(at, "CAST to or from a TIMESTAMP is not supported; use EPOCH_MS");
    }
    Scalar number = counting(value);
    return switch (type.kind()) {
      case BOOLEAN -> Typing.compare(at, "<>", number, Literals.integer(0));
      case DOUBLE -> toDouble(at, number);
      case BIGINT -> Typing.apply(Operator.RETYPE, type, whole(at, number));
      case INT -> within(whole(at, number), type, Integer.MIN_VALUE, Integer.MAX_VALUE);
      default -> decimal(at, number, type);
    };
  }

  /** Returns a BOOLEAN as 1 or 0, and any other value as it is. */
  static Scalar counting(Scalar value) {
    return value.is(Kind.BOOLEAN) ? Typing.apply(Operator.RETYPE, ColumnType.INT, value) : value;
  }

  static Scalar toDouble(ParserRuleContext at, Scalar value) {
    int scale = Typing.numeric(at, value).type().scale();
    if (value.is(Kind.DOUBLE)) {
      return value;
    } else if (value instanceof Scalar.Null) {
      return new Scalar.Null(ColumnType.DOUBLE);
    } else if (value instanceof Scalar.Constant constant) {
      return Literals.ofDouble(BigDecimal.valueOf(constant.unscaled(), scale).doubleValue());
    }
    Scalar units = Typing.apply(Operator.TO_DOUBLE, ColumnType.DOUBLE, value);
    return scale == 0 ? units : Typing.arithmetic(at, "/", units, Literals.power(scale));
  }

  /** Returns how many units of that decimal place a double has, as a whole double. */
  static Scalar units(ParserRuleContext at, Scalar value, int scale) {
    return Typing.apply(
        Operator.ROUND,
        ColumnType.DOUBLE,
        Typing.arithmetic(at, "*", value, Literals.power(scale)));
  }

  private static Scalar whole(ParserRuleContext at, Scalar number) {
    return number.is(Kind.DOUBLE)
        ? Typing.apply(Operator.TO_INTEGER, ColumnType.BIGINT, number)
        : Typing.round(at, number, 0);
  }

  private static Scalar decimal(ParserRuleContext at, Scalar number, ColumnType type) {
    long most = BigInteger.TEN.pow(type.size()).longValueExact() - 1;
    return within(
        number.is(Kind.DOUBLE)
            ? whole(at, units(at, number, type.scale()))
            : Typing.round(at, number, type.scale()),
        type,
        -most,
        most);
  }

  private static Scalar within(Scalar units, ColumnType type, long least, long most) {
    return Typing.apply(
        Operator.WITHIN, type, units, Literals.integer(least), Literals.integer(most));
  }
}
