package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Program;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Rewrites a plan so that no value in it is NULL, since the TA knows only numbers. A column that
 * can be NULL gets a flag before it, so NULLs sort last. Columns that never are stay as they were.
 */
final class Nulls {
  /**
   * A relation without NULLs.
   *
   * @param nullable the original's columns that have a flag
   */
  record Lowered(Relation rows, Set<Integer> nullable) {
    Flagged lower(Scalar scalar) {
      return Flagged.of(scalar, this::column);
    }

    /** Returns the place in {@code rows} at which an original column starts. */
    int placeOf(int column) {
      return column + (int) nullable.stream().filter(each -> each < column).count();
    }

    IntStream placesOf(int column) {
      return IntStream.range(placeOf(column), placeOf(column + 1));
    }

    List<Integer> placesOf(List<Integer> columns) {
      return columns.stream().flatMapToInt(this::placesOf).boxed().toList();
    }

    Relation where(Scalar condition) {
      return condition.equals(Flagged.TRUE) ? rows : new Relation.Filter(rows, condition);
    }

    private Flagged column(Scalar.Field field) {
      return Flagged.zeroed(
          new Scalar.Field(placeOf(field.index() + 1) - 1, field.type()),
          nullable.contains(field.index())
              ? new Scalar.Field(placeOf(field.index()), ColumnType.BOOLEAN)
              : Flagged.FALSE);
    }
  }

  private final IdentityHashMap<Relation, Lowered> done = new IdentityHashMap<>();

  private Nulls() {}

  static Lowered lower(Relation result) {
    return new Nulls().of(result);
  }

  static Lowered project(Relation input, List<Flagged> values) {
    return project(
        input,
        values,
        IntStream.range(0, values.size())
            .filter(place -> values.get(place).canBeNull())
            .boxed()
            .collect(Collectors.toSet()));
  }

  private static Lowered project(Relation input, List<Flagged> values, Set<Integer> flagged) {
    List<Scalar> columns = new ArrayList<>();
    for (int place = 0; place < values.size(); place++) {
      columns.addAll(values.get(place).columns(flagged.contains(place)));
    }
    return new Lowered(new Relation.Project(input, columns), flagged);
  }

  private Lowered of(Relation relation) {
    Lowered lowered = done.get(relation);
    if (lowered == null) {
      lowered = rewrite(relation);
      done.put(relation, lowered);
    }
    return lowered;
  }

  private Lowered rewrite(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      List<Program.Field> fields = scan.stream().fields();
      return new Lowered(
          new Relation.Events(scan.stream()),
          IntStream.range(0, fields.size())
              .filter(place -> fields.get(place).nullable())
              .boxed()
              .collect(Collectors.toSet()));
    } else if (relation instanceof Relation.Filter filter) {
      Lowered input = of(filter.input());
      return new Lowered(input.where(input.lower(filter.condition()).holds()), input.nullable);
    } else if (relation instanceof Relation.Project project) {
      Lowered input = of(project.input());
      return project(input.rows, project.values().stream().map(input::lower).toList());
    } else if (relation instanceof Relation.Aggregate groups) {
      return NullMeasures.lower(groups, of(groups.input()));
    } else if (relation instanceof Relation.Join join) {
      return join(join, of(join.left()), of(join.right()));
    } else if (relation instanceof Relation.LeftJoin join) {
      return leftJoin(join.pairs(), of(join.pairs().left()), of(join.pairs().right()));
    } else if (relation instanceof Relation.Lookup lookup) {
      return lookup(lookup, of(lookup.input()));
    } else if (relation instanceof Relation.Lag lag) {
      return lag(lag, of(lag.input()));
    } else if (relation instanceof Relation.Union union) {
      return union(union.fields(), of(union.first()), of(union.second()));
    } else if (relation instanceof Relation.Top top) {
      Lowered input = of(top.input());
      List<Integer> keys = input.placesOf(top.keys());
      return new Lowered(
          new Relation.Top(input.rows, keys, order(top.order(), input), top.count(), top.ties()),
          input.nullable);
    } else if (relation instanceof Relation.Sort sort) {
      Lowered input = of(sort.input());
      return new Lowered(new Relation.Sort(input.rows, order(sort.order(), input)), input.nullable);
    } else if (relation instanceof Relation.Smooth smooth) {
      return smooth(smooth, of(smooth.input()));
    }
    throw new IllegalStateException("only this class makes such a relation");
  }

  private static List<Relation.Order> order(List<Relation.Order> order, Lowered input) {
    return order.stream()
        .flatMap(
            by ->
                input
                    .placesOf(by.column())
                    .mapToObj(
                        place ->
                            new Relation.Order(
                                place,
                                by.descending() && place == input.placeOf(by.column() + 1) - 1)))
        .toList();
  }

  /** NULL equals nothing, so a row with such a key has no partner. */
  private static Lowered join(Relation.Join join, Lowered left, Lowered right) {
    List<Flagged> leftKeys = join.leftKeys().stream().map(left::lower).toList();
    List<Flagged> rightKeys = join.rightKeys().stream().map(right::lower).toList();
    return new Lowered(
        new Relation.Join(
            left.where(allPresent(leftKeys)),
            right.where(allPresent(rightKeys)),
            leftKeys.stream().map(Flagged::value).toList(),
            rightKeys.stream().map(Flagged::value).toList()),
        nullableOfPairs(join, left, right));
  }

  /** A left row with a NULL key stays, so one more key keeps it from finding a partner. */
  private static Lowered leftJoin(Relation.Join join, Lowered left, Lowered right) {
    List<Flagged> leftKeys = join.leftKeys().stream().map(left::lower).toList();
    List<Flagged> rightKeys = join.rightKeys().stream().map(right::lower).toList();
    List<Scalar> leftValues = new ArrayList<>(leftKeys.stream().map(Flagged::value).toList());
    List<Scalar> rightValues = new ArrayList<>(rightKeys.stream().map(Flagged::value).toList());
    if (leftKeys.stream().anyMatch(Flagged::canBeNull)) {
      leftValues.add(allPresent(leftKeys));
      rightValues.add(Flagged.TRUE);
    }
    Relation rows =
        new Relation.LeftJoin(
            new Relation.Join(
                left.rows, right.where(allPresent(rightKeys)), leftValues, rightValues));
    List<Flagged> columns =
        nullWhereAlone(
            new Lowered(rows, nullableOfPairs(join, left, right)),
            join,
            join.left().types().size());
    columns.add(new Flagged(rows.fields().get(rows.types().size() - 1), Flagged.FALSE));
    return project(rows, columns);
  }

  private static Lowered lookup(Relation.Lookup lookup, Lowered input) {
    List<Flagged> keys = lookup.keys().stream().map(input::lower).toList();
    Relation rows =
        new Relation.Probe(
            input.rows,
            allPresent(keys),
            keys.stream().map(Flagged::value).toList(),
            lookup.table());
    int split = lookup.input().types().size();
    Set<Integer> nullable = new HashSet<>(input.nullable);
    List<Program.Field> fields = lookup.table().fields();
    IntStream.range(0, fields.size())
        .filter(place -> fields.get(place).nullable())
        .forEach(place -> nullable.add(split + place));
    return project(rows, nullWhereAlone(new Lowered(rows, nullable), lookup, split));
  }

  /**
   * Returns the original's columns. Those from {@code split} on are NULL where the pairs' last
   * holds.
   */
  private static List<Flagged> nullWhereAlone(Lowered pairs, Relation original, int split) {
    Scalar isAlone = pairs.rows.fields().get(pairs.rows.types().size() - 1);
    List<Flagged> columns = new ArrayList<>();
    for (Scalar field : original.fields()) {
      columns.add(pairs.lower(field).nullIf(columns.size() < split ? Flagged.FALSE : isAlone));
    }
    return columns;
  }

  private static Set<Integer> nullableOfPairs(Relation.Join join, Lowered left, Lowered right) {
    int split = join.left().types().size();
    return Stream.concat(
            left.nullable.stream(), right.nullable.stream().map(column -> column + split))
        .collect(Collectors.toSet());
  }

  private static Lowered lag(Relation.Lag lag, Lowered input) {
    Set<Integer> nullable = new HashSet<>(input.nullable);
    for (int i = 0; i < lag.values().size(); i++) {
      if (input.nullable.contains(lag.values().get(i))) {
        nullable.add(lag.input().types().size() + i);
      }
    }
    return new Lowered(
        new Relation.Lag(
            input.rows,
            input.placesOf(lag.keys()),
            order(lag.order(), input),
            input.placesOf(lag.values()),
            lag.offset(),
            lag.remembers()),
        nullable);
  }

  private static Scalar allPresent(List<Flagged> values) {
    return values.stream().map(Flagged::isPresent).reduce(Flagged.TRUE, Flagged::and);
  }

  private static Lowered union(List<Scalar> fields, Lowered first, Lowered second) {
    Set<Integer> either = new HashSet<>(first.nullable);
    either.addAll(second.nullable);
    UnaryOperator<Lowered> widen =
        side ->
            side.nullable.equals(either)
                ? side
                : project(side.rows, fields.stream().map(side::lower).toList(), either);
    return new Lowered(
        new Relation.Union(widen.apply(first).rows, widen.apply(second).rows), either);
  }

  /** A NULL leaves its group's average alone, and has none itself. */
  private static Lowered smooth(Relation.Smooth smooth, Lowered input) {
    Flagged value = input.lower(smooth.value());
    Lowered averaged =
        new Lowered(
            new Relation.Smooth(
                input.where(value.isPresent()),
                input.placeOf(smooth.keys()),
                value.value(),
                smooth.weight()),
            input.nullable);
    if (!value.canBeNull()) {
      return averaged;
    }
    Stream<Scalar> without =
        Stream.concat(
            smooth.input().fields().stream(), Stream.of(new Scalar.Null(smooth.value().type())));
    return union(
        smooth.fields(),
        averaged,
        project(input.where(value.isNull()), without.map(input::lower).toList()));
  }
}
