package dev.propolis.query.internal.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns that an operator reads from one of its inputs. */
record Need(Relation input, Set<Integer> columns) {
  /** Returns what {@code relation} needs from each input, to give these of its own columns. */
  static List<Need> of(Relation relation, Set<Integer> given) {
    if (relation instanceof Relation.Filter filter) {
      return List.of(need(filter.input(), given.stream(), Stream.of(filter.condition())));
    } else if (relation instanceof Relation.Project project) {
      return List.of(need(project.input(), Stream.of(), given.stream().map(project.values()::get)));
    } else if (relation instanceof Relation.Aggregate groups) {
      Stream<Scalar> arguments =
          groups.measures().stream().flatMap(measure -> measure.arguments().stream());
      return List.of(
          need(groups.input(), Stream.of(), Stream.concat(groups.keys().stream(), arguments)));
    } else if (relation instanceof Relation.Join join) {
      int split = join.left().types().size();
      return List.of(
          need(join.left(), given.stream().filter(i -> i < split), join.leftKeys().stream()),
          need(
              join.right(),
              given.stream().filter(i -> i >= split).map(i -> i - split),
              join.rightKeys().stream()));
    } else if (relation instanceof Relation.LeftJoin join) {
      return of(join.pairs(), below(join.pairs(), given).collect(Collectors.toSet()));
    } else if (relation instanceof Relation.Probe probe) {
      return List.of(
          need(
              probe.input(),
              below(probe.input(), given),
              Stream.concat(Stream.of(probe.hasKeys()), probe.keys().stream())));
    } else if (relation instanceof Relation.Lag lag) {
      Stream<Integer> read =
          Stream.of(
                  lag.keys().stream(),
                  lag.order().stream().map(Relation.Order::column),
                  lag.values().stream())
              .flatMap(columns -> columns);
      return List.of(
          need(lag.input(), Stream.concat(below(lag.input(), given), read), Stream.of()));
    } else if (relation instanceof Relation.Union union) {
      return List.of(new Need(union.first(), given), new Need(union.second(), given));
    } else if (relation instanceof Relation.Sort sort) {
      return List.of(new Need(sort.input(), given));
    } else if (relation instanceof Relation.Top top) {
      return List.of(everything(top.input()));
    } else if (relation instanceof Relation.OneRow one) {
      return List.of(everything(one.input()));
    }
    return relation instanceof Relation.Smooth smooth
        ? List.of(everything(smooth.input()))
        : List.of();
  }

  static Need everything(Relation input) {
    return need(input, Stream.of(), input.fields().stream());
  }

  /** Returns those of the columns that a narrower relation has too. */
  static Stream<Integer> below(Relation narrower, Set<Integer> columns) {
    int width = narrower.types().size();
    return columns.stream().filter(column -> column < width);
  }

  private static Need need(Relation input, Stream<Integer> passed, Stream<Scalar> computed) {
    return new Need(
        input,
        Stream.concat(passed, computed.flatMapToInt(Scalar::fields).boxed())
            .collect(Collectors.toSet()));
  }
}
