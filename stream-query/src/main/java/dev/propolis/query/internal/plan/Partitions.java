package dev.propolis.query.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.propolis.query.internal.manifest.Program;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proves that each row of a result depends on the events of one source alone. Leaving a source out
 * then takes away its rows and changes no other, so the host learns nothing by choosing whom to
 * leave out.
 */
final class Partitions {
  private final IdentityHashMap<Relation, Optional<Set<Integer>>> known = new IdentityHashMap<>();

  private Partitions() {}

  static boolean holdFor(Relation result) {
    return new Partitions().sourceColumns(result).isPresent();
  }

  /** Returns the columns that hold each row's one source, or nothing if a step mixes sources. */
  private Optional<Set<Integer>> sourceColumns(Relation relation) {
    if (!known.containsKey(relation)) {
      known.put(relation, derive(relation));
    }
    return requireNonNull(known.get(relation));
  }

  private Optional<Set<Integer>> derive(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      return Optional.of(Set.of(scan.stream().fields().indexOf(Program.Field.SOURCE)));
    } else if (relation instanceof Relation.Filter filter) {
      return sourceColumns(filter.input());
    } else if (relation instanceof Relation.Lookup lookup) {
      return sourceColumns(lookup.input());
    } else if (relation instanceof Relation.Sort sort) {
      return sourceColumns(sort.input());
    } else if (relation instanceof Relation.Project project) {
      return sourceColumns(project.input()).map(columns -> among(project.values(), columns));
    } else if (relation instanceof Relation.Aggregate groups) {
      return sourceColumns(groups.input())
          .map(columns -> among(groups.keys(), columns))
          .filter(keys -> !keys.isEmpty());
    } else if (relation instanceof Relation.Top top) {
      return sourceColumns(top.input())
          .filter(columns -> !Collections.disjoint(columns, top.keys()));
    } else if (relation instanceof Relation.Lag lag) {
      return sourceColumns(lag.input())
          .filter(columns -> !Collections.disjoint(columns, lag.keys()));
    } else if (relation instanceof Relation.LeftJoin join) {
      // The right side's source is NULL in the rows of many sources.
      return derive(join.pairs()).flatMap(columns -> sourceColumns(join.pairs().left()));
    } else if (relation instanceof Relation.Union union) {
      return sourceColumns(union.first())
          .flatMap(
              first ->
                  sourceColumns(union.second())
                      .map(
                          second ->
                              first.stream().filter(second::contains).collect(Collectors.toSet())));
    } else if (relation instanceof Relation.Join join) {
      return sourceColumns(join.left())
          .flatMap(
              left -> sourceColumns(join.right()).flatMap(right -> ofPairs(join, left, right)));
    }
    // A moving average would depend on the windows from which the host has left its source out.
    return Optional.empty();
  }

  private static Optional<Set<Integer>> ofPairs(
      Relation.Join join, Set<Integer> left, Set<Integer> right) {
    int split = join.left().types().size();
    return Collections.disjoint(among(join.leftKeys(), left), among(join.rightKeys(), right))
        ? Optional.empty()
        : Optional.of(
            Stream.concat(left.stream(), right.stream().map(column -> column + split))
                .collect(Collectors.toSet()));
  }

  /** Returns the places of the values that are one of these columns. */
  private static Set<Integer> among(List<Scalar> values, Set<Integer> columns) {
    return IntStream.range(0, values.size())
        .filter(
            place ->
                values.get(place) instanceof Scalar.Field field && columns.contains(field.index()))
        .boxed()
        .collect(Collectors.toSet());
  }
}
