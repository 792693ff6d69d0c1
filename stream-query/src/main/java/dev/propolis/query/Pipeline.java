package dev.propolis.query;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds a query by connecting operators. It is immutable: each method returns a longer pipeline.
 *
 * <pre>{@code
 * Query prediction =
 *     Pipeline.ingress(plugs)
 *         .window(Duration.ofSeconds(1))
 *         .groupBy("house")
 *         .aggregate(column("value").sum().ewma(new BigDecimal("0.25")).as("predicted"))
 *         .egress();
 * }</pre>
 *
 * <p>The outcome is SQL, which is what gets signed and what a consumer can read.
 */
public final class Pipeline {
  private final List<StreamDeclaration> streams;
  private final String select;

  private Pipeline(List<StreamDeclaration> streams, String select) {
    this.streams = streams;
    this.select = select;
  }

  /** Starts with a stream's events. */
  public static Pipeline ingress(StreamDeclaration stream) {
    return new Pipeline(List.of(stream), "SELECT * FROM " + Expression.quoteName(stream.name()));
  }

  /** Sets tumbling windows, for the whole query. */
  public Pipeline window(Duration size) {
    return window(size, size);
  }

  /** Sets windows of which one starts at each multiple of {@code hop}, for the whole query. */
  public Pipeline window(Duration size, Duration hop) {
    return then(
        "*", " GROUP BY HOPPINGWINDOW(ms, " + size.toMillis() + ", " + hop.toMillis() + ")");
  }

  /** Keeps the rows for which the condition holds. */
  public Pipeline filter(Expression condition) {
    return then("*", " WHERE " + condition);
  }

  /** Replaces each row with these columns. */
  public Pipeline select(Expression... columns) {
    return then(list(columns), "");
  }

  /** Keeps one of each set of equal rows in a window. */
  public Pipeline distinct() {
    return then("DISTINCT *", "");
  }

  /** Groups each window's rows by these columns. With none, the window is one group. */
  public Groups groupBy(String... keys) {
    return new Groups(this, Arrays.stream(keys).map(Expression::column).toArray(Expression[]::new));
  }

  /**
   * Pairs the rows of one window that agree on the keys, or all of them if there is no key. The
   * result has this side's columns, then the other's that are named in {@code taken}.
   */
  public Pipeline join(Pipeline other, List<String> keys, List<String> taken) {
    String columns =
        taken.stream()
            .map(name -> ", b." + Expression.quoteName(name))
            .collect(Collectors.joining());
    String equal =
        keys.stream()
            .map(Expression::quoteName)
            .map(key -> "a." + key + " = b." + key)
            .collect(Collectors.joining(" AND "));
    return with(
        other,
        "SELECT a.*%s FROM (%s) a %s (%s) b%s"
            .formatted(
                columns,
                select,
                keys.isEmpty() ? "CROSS JOIN" : "JOIN",
                other.select,
                keys.isEmpty() ? "" : " ON " + equal));
  }

  /** Adds the other's rows to these. */
  public Pipeline union(Pipeline other) {
    return with(
        other, "SELECT * FROM (" + select + ") UNION ALL SELECT * FROM (" + other.select + ")");
  }

  /** Sorts each window's rows. It has an effect only as the last operator. */
  public Pipeline orderBy(Expression... order) {
    return then("*", " ORDER BY " + list(order));
  }

  /** Ends the pipeline. The place in a refusal is in the text of {@link #toString}. */
  public Query egress() throws QueryException {
    return Query.parse(toString());
  }

  /** Returns the pipeline in SQL. */
  @Override
  public String toString() {
    return streams.stream().map(stream -> stream + "\n").collect(Collectors.joining())
        + select
        + ";\n";
  }

  private Pipeline then(String columns, String clauses) {
    return new Pipeline(streams, "SELECT " + columns + " FROM (" + select + ")\n" + clauses);
  }

  private Pipeline with(Pipeline other, String combined) {
    return new Pipeline(
        Stream.concat(streams.stream(), other.streams.stream()).distinct().toList(), combined);
  }

  private static String list(Expression... expressions) {
    return Arrays.stream(expressions).map(Expression::toString).collect(Collectors.joining(", "));
  }

  /** Groups that await what to make of each. */
  public static final class Groups {
    private final Pipeline rows;
    private final String keys;

    private Groups(Pipeline rows, Expression[] keys) {
      this.rows = rows;
      this.keys = list(keys);
    }

    /** Makes one row of each group: its keys, then these columns. */
    public Pipeline aggregate(Expression... columns) {
      return keys.isEmpty()
          ? rows.select(columns)
          : rows.then(keys + ", " + list(columns), " GROUP BY " + keys);
    }

    /** Keeps the first {@code count} rows of each group, in that order. */
    public Pipeline top(int count, Expression... order) {
      return rows.then(
          "*",
          " QUALIFY ROW_NUMBER() OVER ("
              + (keys.isEmpty() ? "" : "PARTITION BY " + keys + " ")
              + ("ORDER BY " + list(order) + ") <= " + count));
    }
  }
}
