package dev.propolis.query.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.LikeContext;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import org.antlr.v4.runtime.ParserRuleContext;

/** Reads the constants of a query. */
final class Literals {
  private static final int MAX_NUMBER_LENGTH = 40;

  private Literals() {}

  /** As in DuckDB, a number with an exponent is a DOUBLE, and any other is exact. */
  static Scalar number(ParserRuleContext at, String text) {
    if (Syntax.key(text).contains("e")) {
      double value = Double.parseDouble(text);
      if (Double.isInfinite(value)) {
        throw new Refusal(at, "the number does not fit a DOUBLE");
      }
      return ofDouble(value);
    }
    BigDecimal value = text.length() > MAX_NUMBER_LENGTH ? null : new BigDecimal(text);
    if (value == null || value.unscaledValue().bitLength() >= Long.SIZE) {
      throw new Refusal(at, "the number does not fit 64 bits; with an exponent it is a DOUBLE");
    }
    long unscaled = value.unscaledValue().longValue();
    return new Scalar.Constant(
        unscaled,
        value.scale() == 0 && unscaled == (int) unscaled
            ? ColumnType.INT
            : Typing.wide(at, value.scale()));
  }

  static Scalar integer(long value) {
    return new Scalar.Constant(value, ColumnType.BIGINT);
  }

  static Scalar ofDouble(double value) {
    return new Scalar.Constant(Cells.ofDouble(value), ColumnType.DOUBLE);
  }

  static Scalar power(int exponent) {
    return integer(BigInteger.TEN.pow(exponent).longValueExact());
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
    String iso = value.contains(":") ? value.replace(' ', 'T') : value + "T00:00:00";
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

  /** Returns the pattern with a backslash as its escape, whatever the query has chosen. */
  static Scalar pattern(LikeContext like) {

    String escape = like.escape == null ? "" : Syntax.unquote(like.escape.getText());
    if (escape.length() > 1) {
      throw new Refusal(like.escape, "ESCAPE takes one character");
    }
    String written = Syntax.unquote(like.pattern.getText());
    StringBuilder pattern = new StringBuilder();
    boolean escaped = false;
    for (int i = 0; i < written.length(); i++) {
      char next = written.charAt(i);
      if (!escaped && escape.indexOf(next) >= 0) {
        escaped = true;
      } else {
        pattern.append(escaped || next == '\\' ? "\\" : "").append(next);
        escaped = false;
      }
    }
    if (escaped) {
      throw new Refusal(like.pattern, "a pattern cannot end with its escape character");
    }
    return new Scalar.Text(pattern.toString(), text(like, written).type());
  }
}
