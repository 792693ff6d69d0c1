package dev.propolis.query;

import java.math.BigDecimal;
import java.time.Instant;

/** A value or condition in a {@link Pipeline}. Names and text in it can never become syntax. */
public final class Expression {
  private final String sql;

  private Expression(String sql) {
    this.sql = sql;
  }

  /** Returns the column of that name. */
  public static Expression column(String name) {
    return new Expression(quoteName(name));
  }

  /** Returns a whole number. */
  public static Expression value(long number) {
    return value(BigDecimal.valueOf(number));
  }

  /** Returns an exact decimal. */
  public static Expression value(BigDecimal number) {
    return new Expression("(" + number.toPlainString() + ")");
  }

  /** Returns a DOUBLE, which must be finite. */
  public static Expression ofDouble(double number) {
    return new Expression("(" + BigDecimal.valueOf(number).toPlainString() + "e0)");
  }

  /** Returns TRUE or FALSE. */
  public static Expression value(boolean truth) {
    return new Expression(truth ? "TRUE" : "FALSE");
  }

  /** Returns the name of the client that sent the event. */
  public static Expression source() {
    return new Expression("SOURCE()");
  }

  /** Returns that level of the event's topic, counting from 1. */
  public static Expression topic(int level) {
    return new Expression("TOPIC(" + level + ")");
  }

  /** Returns the time at which the event's message was sent. */
  public static Expression sentAt() {
    return new Expression("SENT_AT()");
  }

  /** Returns a text. */
  public static Expression value(String text) {
    return new Expression(quoteText(text));
  }

  /** Returns a time. */
  public static Expression value(Instant time) {
    return new Expression("TIMESTAMP " + quoteText(time.toString()));
  }

  /** Returns the number of rows in the group. */
  public static Expression count() {
    return new Expression("COUNT(*)");
  }

  /** Returns the number of different values that this has in the group. */
  public Expression countDistinct() {
    return new Expression("COUNT(DISTINCT " + sql + ")");
  }

  /** Returns the sum over the group. */
  public Expression sum() {
    return call("SUM");
  }

  /** Returns the mean over the group. */
  public Expression avg() {
    return call("AVG");
  }

  /** Returns the least value in the group. */
  public Expression min() {
    return call("MIN");
  }

  /** Returns the greatest value in the group. */
  public Expression max() {
    return call("MAX");
  }

  /** Returns the median over the group. */
  public Expression median() {
    return call("MEDIAN");
  }

  /** Returns the value that this fraction of the group's values lie below, with interpolation. */
  public Expression quantile(BigDecimal fraction) {
    return new Expression("QUANTILE_CONT(" + sql + ", " + fraction.toPlainString() + ")");
  }

  /** Returns the standard deviation of the group, as a sample. */
  public Expression stddev() {
    return call("STDDEV");
  }

  /** Returns the variance of the group, as a sample. */
  public Expression variance() {
    return call("VARIANCE");
  }

  /** Returns the value of the group's earliest event. */
  public Expression first() {
    return call("FIRST");
  }

  /** Returns the value of the group's latest event. */
  public Expression last() {
    return call("LAST");
  }

  /** Returns the value of the same source's previous event. */
  public Expression lag() {
    return call("LAG");
  }

  /**
   * Returns the moving average of this aggregate over the group's windows, in which the newest has
   * that weight.
   */
  public Expression ewma(BigDecimal weight) {
    return new Expression("EWMA(" + sql + ", " + weight.toPlainString() + ")");
  }

  /** Returns this plus {@code other}. */
  public Expression plus(Expression other) {
    return infix("+", other);
  }

  /** Returns this minus {@code other}. */
  public Expression minus(Expression other) {
    return infix("-", other);
  }

  /** Returns this times {@code other}. */
  public Expression times(Expression other) {
    return infix("*", other);
  }

  /** Returns this divided by {@code other}, with a fraction even for integers. */
  public Expression dividedBy(Expression other) {
    return infix("/", other);
  }

  /** Returns the condition that this equals {@code other}. */
  public Expression is(Expression other) {
    return infix("=", other);
  }

  /** Returns the condition that this is less than {@code other}. */
  public Expression below(Expression other) {
    return infix("<", other);
  }

  /** Returns the condition that this is not more than {@code other}. */
  public Expression atMost(Expression other) {
    return infix("<=", other);
  }

  /** Returns the condition that this is more than {@code other}. */
  public Expression above(Expression other) {
    return infix(">", other);
  }

  /** Returns the condition that this is not less than {@code other}. */
  public Expression atLeast(Expression other) {
    return infix(">=", other);
  }

  /** Returns the condition that this is NULL. */
  public Expression isNull() {
    return new Expression("(" + sql + " IS NULL)");
  }

  /** Returns the condition that this text matches a pattern of LIKE. */
  public Expression like(String pattern) {
    return infix("LIKE", value(pattern));
  }

  /** Returns the condition that both hold. */
  public Expression and(Expression other) {
    return infix("AND", other);
  }

  /** Returns the condition that either holds. */
  public Expression or(Expression other) {
    return infix("OR", other);
  }

  /** Returns the condition that this does not hold. */
  public Expression not() {
    return new Expression("(NOT " + sql + ")");
  }

  /** Names the result column that this becomes. Nothing more can be done with it then. */
  public Expression as(String name) {
    return new Expression(sql + " AS " + quoteName(name));
  }

  /** Reverses the order in which this sorts. Nothing more can be done with it then. */
  public Expression descending() {
    return new Expression(sql + " DESC");
  }

  /** Returns the expression in SQL. */
  @Override
  public String toString() {
    return sql;
  }

  static String quoteName(String name) {
    return '"' + oneLine(name).replace("\"", "\"\"") + '"';
  }

  static String quoteText(String text) {
    return "'" + oneLine(text).replace("'", "''") + "'";
  }

  private static String oneLine(String text) {
    if (text.contains("\n") || text.contains("\r")) {
      throw new IllegalArgumentException("a name or text in a query cannot hold a line break");
    }
    return text;
  }

  private Expression call(String function) {
    return new Expression(function + "(" + sql + ")");
  }

  private Expression infix(String operator, Expression other) {
    return new Expression("(" + sql + " " + operator + " " + other.sql + ")");
  }
}
