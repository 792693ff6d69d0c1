package dev.propolis.query.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.Opcode;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The steps of GROUP BY. Sums, counts and extremes share one reduction; each quantile and distinct
 * count has a branch of its own, and the branches are joined on the keys.
 */
final class Aggregation {
  private final Graph graph;
  private final List<View> input;
  private final List<Scalar> keys;
  private final int keyWords;
  private final Map<Measure, List<Word>> results = new HashMap<>();
  private int node = -1;

  private Aggregation(Graph graph, List<View> input, List<Scalar> keys) {
    this.graph = graph;
    this.input = input;
    this.keys = keys;
    keyWords = Compiler.words(keys);
  }

  static View compile(Graph graph, List<View> input, Relation.Aggregate aggregate) {
    return new Aggregation(graph, input, aggregate.keys())
        .compile(aggregate.measures(), aggregate.session());
  }

  private View compile(List<Measure> measures, Optional<Relation.Session> session) {
    if (measures.isEmpty()) {
      node = graph.gather(keysAnd(List.of()), Primitive.UNIQUE);
    }
    Reduction reduction = new Reduction();
    for (Measure measure : measures) {
      if (measure.statistic() == Statistic.COUNT_DISTINCT) {
        countDistinct(measure);
      } else if (measure.statistic().holdsValues()) {
        quantile(measure);
      } else {
        reduction.add(measure);
      }
    }
    if (!reduction.isEmpty()) {
      int first = attach(reduce(reduction, session));
      measures.forEach(
          measure -> results.computeIfAbsent(measure, each -> reduction.result(each, first)));
    }
    List<List<Word>> columns = Compiler.consecutive(keys.stream().map(Scalar::type).toList());
    measures.forEach(measure -> columns.add(requireNonNull(results.get(measure))));
    return new View(node, columns);
  }

  private int reduce(Reduction reduction, Optional<Relation.Session> session) {
    List<Integer> rows = new ArrayList<>();
    for (View view : input) {
      rows.add(
          graph.project(
              view.node(),
              Stream.concat(view.words(keys).stream(), reduction.words(view).stream()).toList()));
    }
    WireWriter parameters = new WireWriter().u8(keyWords).bytes(reduction.aggregates());
    int groups = graph.gather(rows, Primitive.REDUCE, parameters.toByteArray());
    if (session.isEmpty()) {
      return groups;
    }
    parameters.u64(session.get().gap()).u64(session.get().longest());
    return graph.afterClose(
        Primitive.SESSION, parameters.toByteArray(), graph.width(groups), groups);
  }

  /** With two arguments, the first is the value's flag. */
  private void countDistinct(Measure measure) {
    int distinct = graph.gather(keysAnd(measure.arguments()), Primitive.UNIQUE);
    List<Word> counted = new ArrayList<>(Word.range(0, keyWords));
    counted.add(
        measure.arguments().size() == 1
            ? Word.constant(1)
            : Word.of(Opcode.NOT, Word.at(keyWords)));
    byte[] sum = new WireWriter().u8(keyWords).u8(Reduction.SUM).toByteArray();
    int counts = graph.gather(List.of(graph.project(distinct, counted)), Primitive.REDUCE, sum);
    results.put(measure, List.of(Word.at(attach(counts))));
  }

  /** With two arguments, the first is the value's flag. */
  private void quantile(Measure measure) {
    int all = graph.gather(keysAnd(measure.arguments()), Primitive.CONCAT);
    WireWriter parameters = new WireWriter().u8(keyWords);
    int first =
        attach(
            measure.statistic() == Statistic.MEDIAN && measure.arguments().size() == 1
                ? graph.afterClose(Primitive.MEDIAN, parameters.toByteArray(), keyWords + 2, all)
                : graph.afterClose(
                    Primitive.QUANTILE,
                    parameters.u32(measure.parameter()).u32(Measure.BILLION).toByteArray(),
                    keyWords + 3,
                    all));
    results.put(
        measure, List.of(between(measure, Word.at(first), Word.at(first + 1), Word.at(first + 2))));
  }

  /** The quantile's place is {@code billionths} of the way from one value to the next. */
  private static Word between(Measure measure, Word lower, Word upper, Word billionths) {
    if (measure.statistic() == Statistic.MEDIAN) {
      // With one more decimal place, the mean of the two middle values is five times their sum.
      return Word.of(Opcode.MULTIPLY, Word.of(Opcode.ADD, lower, upper), Word.constant(5));
    } else if (measure.statistic() == Statistic.QUANTILE_DISC) {
      // That is when the values up to the lower one are at least the fraction of all.
      Word isEnough =
          Word.of(
              Opcode.LESS_EQUAL, billionths, Word.constant(Measure.BILLION - measure.parameter()));
      return Word.of(Opcode.SELECT, isEnough, lower, upper);
    }
    Word share =
        Word.of(
            Opcode.DOUBLE_DIVIDE,
            Word.of(Opcode.TO_DOUBLE, billionths),
            Word.ofDouble(Measure.BILLION));
    Word step =
        Word.of(Opcode.DOUBLE_MULTIPLY, share, Word.of(Opcode.DOUBLE_SUBTRACT, upper, lower));
    return Word.of(Opcode.DOUBLE_ADD, step, lower);
  }

  /** Returns where the branch's values start in the joined row. */
  private int attach(int branch) {
    int first = node < 0 ? keyWords : graph.width(node);
    node = node < 0 ? branch : graph.join(node, branch, keyWords);
    return first;
  }

  private List<Integer> keysAnd(List<Scalar> values) {
    List<Scalar> row = Stream.concat(keys.stream(), values.stream()).toList();
    return input.stream().map(view -> graph.project(view.node(), view.words(row))).toList();
  }
}
