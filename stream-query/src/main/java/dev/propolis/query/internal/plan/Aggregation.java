package dev.propolis.query.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The steps of GROUP BY. Sums, counts and extremes share one reduction; each median and distinct
 * count has a branch of its own, and the branches are joined on the keys.
 */
final class Aggregation {
  private static final int SUM = 1;
  private static final int MIN = 2;
  private static final int MAX = 3;

  private final Graph graph;
  private final List<View> input;
  private final List<Scalar> keys;
  private final int keyWords;
  private final Map<Measure, Word> results = new HashMap<>();
  private int node = -1;

  private Aggregation(Graph graph, List<View> input, List<Scalar> keys) {
    this.graph = graph;
    this.input = input;
    this.keys = keys;
    keyWords = keys.stream().mapToInt(key -> Cells.words(key.type())).sum();
  }

  static View compile(Graph graph, List<View> input, Relation.Aggregate aggregate) {
    return new Aggregation(graph, input, aggregate.keys()).compile(aggregate.measures());
  }

  private View compile(List<Measure> measures) {
    if (measures.isEmpty()) {
      node =
          graph.gather(
              keysAnd(keys.isEmpty() ? List.of(new Scalar.Constant(0, ColumnType.INT)) : List.of()),
              Primitive.UNIQUE);
    }
    List<Measure> reducible = new ArrayList<>();
    for (Measure measure : measures) {
      switch (measure.statistic()) {
        case MEDIAN -> median(measure);
        case COUNT_DISTINCT -> countDistinct(measure);
        default -> reducible.add(measure);
      }
    }
    if (!reducible.isEmpty()) {
      reduce(reducible);
    }
    List<List<Word>> columns = Compiler.consecutive(keys.stream().map(Scalar::type).toList());
    measures.forEach(measure -> columns.add(List.of(requireNonNull(results.get(measure)))));
    return new View(node, columns);
  }

  private void reduce(List<Measure> measures) {
    WireWriter parameters = new WireWriter().u8(keyWords);
    for (Measure measure : measures) {
      parameters.u8(
          measure.statistic() == Statistic.MIN
              ? MIN
              : measure.statistic() == Statistic.MAX ? MAX : SUM);
    }
    List<Integer> rows = keysAnd(measures.stream().map(Measure::argument).toList());
    int first = attach(graph.gather(rows, Primitive.REDUCE, parameters.toByteArray()));
    for (int i = 0; i < measures.size(); i++) {
      results.put(measures.get(i), Word.at(first + i));
    }
  }

  private void countDistinct(Measure measure) {
    int distinct = graph.gather(keysAnd(List.of(measure.argument())), Primitive.UNIQUE);
    List<Word> counted = new ArrayList<>(Word.range(0, keyWords));
    counted.add(Word.constant(1));
    byte[] sum = new WireWriter().u8(keyWords).u8(SUM).toByteArray();
    results.put(
        measure,
        Word.at(
            attach(
                graph.gather(List.of(graph.project(distinct, counted)), Primitive.REDUCE, sum))));
  }

  /** With one more decimal place, the mean of the two middle values is five times their sum. */
  private void median(Measure measure) {
    int all = graph.gather(keysAnd(List.of(measure.argument())), Primitive.CONCAT);
    int lower =
        attach(
            graph.afterClose(
                Primitive.MEDIAN, new WireWriter().u8(keyWords).toByteArray(), keyWords + 2, all));
    Word sum = Word.of(Opcode.ADD, Word.at(lower), Word.at(lower + 1));
    results.put(measure, Word.of(Opcode.MULTIPLY, sum, Word.constant(5)));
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
