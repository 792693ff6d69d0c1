package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Program;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows that an operator gives for one window. */
public sealed interface Relation {
  List<ColumnType> types();

  /** A stream's events, with a column for each of its fields. */
  record Scan(DeclaredStream stream) implements Relation {
    @Override
    public List<ColumnType> types() {
      return stream.fields().stream().map(field -> field.column().type()).toList();
    }
  }

  /** What {@link Nulls} makes of a scan: a field that can be NULL has its flag before it. */
  record Events(DeclaredStream stream) implements Relation {
    @Override
    public List<ColumnType> types() {
      return stream.fields().stream().flatMap(field -> typesOf(field).stream()).toList();
    }

    /** Returns the place among the stream's fields of the one that a column comes from. */
    int fieldOf(int column) {
      int field = -1;
      for (int end = 0; end <= column; end += typesOf(stream.fields().get(field)).size()) {
        field++;
      }
      return field;
    }

    static List<ColumnType> typesOf(Program.Field field) {
      ColumnType type = field.column().type();
      return field.nullable() ? List.of(ColumnType.BOOLEAN, type) : List.of(type);
    }
  }

  /** The rows for which a condition holds. */
  record Filter(Relation input, Scalar condition) implements Relation {
    @Override
    public List<ColumnType> types() {
      return input.types();
    }
  }

  /** A row of these values for each row. */
  record Project(Relation input, List<Scalar> values) implements Relation {
    @Override
    public List<ColumnType> types() {
      return values.stream().map(Scalar::type).toList();
    }
  }

  /**
   * A row for each group: its keys, then its measures. Without keys there is always one in SQL, for
   * which {@link Nulls} adds a {@link OneRow}.
   *
   * @param session if there is one, the groups are the sessions that end in the window. The first
   *     two measures are then the least and the greatest time
   */
  record Aggregate(
      Relation input, List<Scalar> keys, List<Measure> measures, Optional<Session> session)
      implements Relation {
    /** Returns one of each set of equal rows. */
    public static Aggregate distinct(Relation rows) {
      return new Aggregate(rows, rows.fields(), List.of(), Optional.empty());
    }

    @Override
    public List<ColumnType> types() {
      return Stream.concat(keys.stream().map(Scalar::type), measures.stream().map(Measure::type))
          .toList();
    }
  }

  /** The input's one row and then 0, or if it has none, zeros and then 1. */
  record OneRow(Relation input) implements Relation {
    @Override
    public List<ColumnType> types() {
      return Stream.concat(input.types().stream(), Stream.of(ColumnType.BOOLEAN)).toList();
    }
  }

  /** Each pair of rows with equal keys: the left's columns, then the right's. */
  record Join(Relation left, Relation right, List<Scalar> leftKeys, List<Scalar> rightKeys)
      implements Relation {
    @Override
    public List<ColumnType> types() {
      return Stream.concat(left.types().stream(), right.types().stream()).toList();
    }
  }

  /** The join's rows and then false, and each left row without a partner, any values and true. */
  record LeftJoin(Join pairs) implements Relation {
    @Override
    public List<ColumnType> types() {
      return Stream.concat(pairs.types().stream(), Stream.of(ColumnType.BOOLEAN)).toList();
    }
  }

  /**
   * Each row, then these values of the row {@code offset} before it among those with its keys, then
   * whether there is no such row.
   *
   * @param remembers whether the rows of earlier windows count
   */
  record Lag(
      Relation input,
      List<Integer> keys,
      List<Order> order,
      List<Integer> values,
      int offset,
      boolean remembers)
      implements Relation {
    @Override
    public List<ColumnType> types() {
      List<ColumnType> types = new ArrayList<>(input.types());
      values.forEach(column -> types.add(types.get(column)));
      types.add(ColumnType.BOOLEAN);
      return types;
    }
  }

  /** Each row, then the table's row for these keys, or NULLs. */
  record Lookup(Relation input, List<Scalar> keys, LookupTable table) implements Relation {
    @Override
    public List<ColumnType> types() {
      return Stream.concat(
              input.types().stream(), table.fields().stream().map(field -> field.column().type()))
          .toList();
    }
  }

  /**
   * What {@link Nulls} makes of a lookup: its last column says that there is no row, as where
   * {@code hasKeys} is false.
   */
  record Probe(Relation input, Scalar hasKeys, List<Scalar> keys, LookupTable table)
      implements Relation {
    @Override
    public List<ColumnType> types() {
      List<ColumnType> types = new ArrayList<>(input.types());
      table.fields().forEach(field -> types.addAll(Events.typesOf(field)));
      types.add(ColumnType.BOOLEAN);
      return types;
    }
  }

  /** The rows of both, which have the same types. */
  record Union(Relation first, Relation second) implements Relation {
    @Override
    public List<ColumnType> types() {
      return first.types();
    }
  }

  /**
   * The first rows of each group of equal keys; with {@code ties}, also those level with the last.
   */
  record Top(Relation input, List<Integer> keys, List<Order> order, int count, boolean ties)
      implements Relation {
    @Override
    public List<ColumnType> types() {
      return input.types();
    }
  }

  /** The rows in order. */
  record Sort(Relation input, List<Order> order) implements Relation {
    @Override
    public List<ColumnType> types() {
      return input.types();
    }
  }

  /**
   * Each row, then the moving average of {@code value} over the windows that had its keys, which
   * are its first columns and are unique.
   */
  record Smooth(Relation input, int keys, Scalar value, BigDecimal weight) implements Relation {
    @Override
    public List<ColumnType> types() {
      return Stream.concat(input.types().stream(), Stream.of(value.type())).toList();
    }
  }

  /** A column to sort by. */
  record Order(int column, boolean descending) {}

  /** A session's gap and its longest duration, in milliseconds. The latter is 0 if it has none. */
  record Session(long gap, long longest) {}

  /**
   * What is computed over a group.
   *
   * @param parameter a quantile's fraction in billionths, or which argument an extreme gives
   */
  record Measure(Statistic statistic, List<Scalar> arguments, int parameter, ColumnType type) {
    public static final int BILLION = 1_000_000_000;

    public Measure(Statistic statistic, Scalar argument, ColumnType type) {
      this(statistic, List.of(argument), 0, type);
    }

    /** Returns the last argument, which is the value. Any others say which values count. */
    Scalar value() {
      return arguments.get(arguments.size() - 1);
    }
  }

  /** An average is a sum over a count, and so is not among these. */
  enum Statistic {
    /** Of the rows for which the argument holds. */
    COUNT,
    SUM,
    /** The count times the sum of the squares, less the square of the sum. Of doubles. */
    SCATTER,
    /** With several arguments, each breaks the ties of those before it. */
    MIN,
    MAX,
    /**
     * The last argument, NULL or not, of the row that is least in the others, among those for which
     * the first holds. {@link Nulls} makes a MIN of it.
     */
    FIRST,
    LAST,
    /** Of exact numbers, with one more decimal place. */
    MEDIAN,
    /** Of doubles. */
    QUANTILE_CONT,
    QUANTILE_DISC,
    COUNT_DISTINCT;

    /** Whether it needs all of a group's values at once. */
    public boolean holdsValues() {
      return this == MEDIAN
          || this == QUANTILE_CONT
          || this == QUANTILE_DISC
          || this == COUNT_DISTINCT;
    }
  }

  /** Returns a field for each column. */
  default List<Scalar> fields() {
    List<ColumnType> types = types();
    return IntStream.range(0, types.size())
        .<Scalar>mapToObj(i -> new Scalar.Field(i, types.get(i)))
        .toList();
  }
}
