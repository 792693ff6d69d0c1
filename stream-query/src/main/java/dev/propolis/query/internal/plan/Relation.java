package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Program;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows that an operator gives for one window. */
public sealed interface Relation {
  List<ColumnType> types();

  /** A stream's events: its declared columns, and then the source. */
  record Scan(DeclaredStream stream) implements Relation {
    public List<Column> columns() {
      return Stream.concat(stream.columns().stream(), Stream.of(Program.Field.SOURCE.column()))
          .toList();
    }

    @Override
    public List<ColumnType> types() {
      return columns().stream().map(Column::type).toList();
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
   */
  record Aggregate(Relation input, List<Scalar> keys, List<Measure> measures) implements Relation {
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
      return Stream.concat(input.types().stream(), Stream.of(ColumnType.INT)).toList();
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

  /** What is computed over a group. A count is the sum of its argument. */
  record Measure(Statistic statistic, Scalar argument, ColumnType type) {}

  /** An average is a sum over a count, and so is not among these. */
  enum Statistic {
    COUNT,
    SUM,
    MIN,
    MAX,
    MEDIAN,
    COUNT_DISTINCT
  }

  /** Returns a field for each column. */
  default List<Scalar> fields() {
    List<ColumnType> types = types();
    return IntStream.range(0, types.size())
        .<Scalar>mapToObj(i -> new Scalar.Field(i, types.get(i)))
        .toList();
  }
}
