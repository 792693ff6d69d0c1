package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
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

    Relation where(Scalar condition) {
      return condition.equals(Flagged.TRUE) ? rows : new Relation.Filter(rows, condition);
    }

    private Flagged column(Scalar.Field field) {
      return new Flagged(
          new Scalar.Field(placeOf(field.index() + 1) - 1, field.type()),
          nullable.contains(field.index())
              ? new Scalar.Field(placeOf(field.index()), ColumnType.INT)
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
    if (relation instanceof Relation.Filter filter) {
      Lowered input = of(filter.input());
      return new Lowered(input.where(input.lower(filter.condition()).holds()), input.nullable);
    } else if (relation instanceof Relation.Project project) {
      Lowered input = of(project.input());
      return project(input.rows, project.values().stream().map(input::lower).toList());
    } else if (relation instanceof Relation.Aggregate groups) {
      return NullMeasures.lower(groups, of(groups.input()));
    } else if (relation instanceof Relation.Join join) {
      return join(join, of(join.left()), of(join.right()));
    } else if (relation instanceof Relation.Union union) {
      return union(union.fields(), of(union.first()), of(union.second()));
    } else if (relation instanceof Relation.Top top) {
      Lowered input = of(top.input());
      List<Integer> keys = top.keys().stream().flatMapToInt(input::placesOf).boxed().toList();
      return new Lowered(
          new Relation.Top(input.rows, keys, order(top.order(), input), top.count(), top.ties()),
          input.nullable);
    } else if (relation instanceof Relation.Sort sort) {
      Lowered input = of(sort.input());
      return new Lowered(new Relation.Sort(input.rows, order(sort.order(), input)), input.nullable);
    } else if (relation instanceof Relation.Smooth smooth) {
      return smooth(smooth, of(smooth.input()));
    }
    return new Lowered(relation, Set.of());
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
    int split = join.left().types().size();
    return new Lowered(
        new Relation.Join(
            left.where(allPresent(leftKeys)),
            right.where(allPresent(rightKeys)),
            leftKeys.stream().map(Flagged::value).toList(),
            rightKeys.stream().map(Flagged::value).toList()),
        Stream.concat(left.nullable.stream(), right.nullable.stream().map(column -> column + split))
            .collect(Collectors.toSet()));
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
