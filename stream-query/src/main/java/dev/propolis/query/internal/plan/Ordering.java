package dev.propolis.query.internal.plan;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.plan.Relation.Order;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The steps of ORDER BY, LIMIT and top-k. The columns that a query does not order by break ties, so
 * that a result does not depend on the order in which the host runs the batches.
 */
final class Ordering {
  private final Graph graph;
  private final List<Integer> rows;
  private final List<List<Word>> columns;
  private final List<Scalar> leading = new ArrayList<>();
  private final int groupWords;
  private final int orderWords;
  private int width;
  private long descending;

  Ordering(
      Graph graph, List<View> input, List<Scalar> fields, List<Integer> group, List<Order> order) {
    this.graph = graph;
    columns = new ArrayList<>(Collections.nCopies(fields.size(), List.of()));
    group.forEach(column -> place(fields, column, false));
    groupWords = width;
    order.forEach(by -> place(fields, by.column(), by.descending()));
    orderWords = width;
    IntStream.range(0, fields.size()).forEach(column -> place(fields, column, false));
    rows = input.stream().map(view -> graph.project(view.node(), view.words(leading))).toList();
  }

  View sorted() {
    int all = graph.gather(rows, Primitive.CONCAT);
    return new View(
        graph.afterClose(Primitive.SORT, order(width).toByteArray(), width, all), columns);
  }

  View first(int count) {
    return new View(top(rows, width, count), columns);
  }

  /** A row has one of the first ranks exactly when one of the first rows is level with it. */
  View firstRanks(int count) {
    int all = graph.gather(rows, Primitive.CONCAT);
    int levels = top(List.of(graph.project(all, Word.range(0, orderWords))), orderWords, count);
    return new View(
        graph.join(all, graph.gather(List.of(levels), Primitive.UNIQUE), orderWords), columns);
  }

  private int top(List<Integer> inputs, int keys, int count) {
    return graph.gather(
        inputs, Primitive.TOP_K, order(keys).u8(groupWords).u32(count).toByteArray());
  }

  private WireWriter order(int keys) {
    return new WireWriter().u8(keys).i64(descending);
  }

  private void place(List<Scalar> fields, int column, boolean reversed) {
    if (columns.get(column).isEmpty()) {
      int words = Cells.words(fields.get(column).type());
      leading.add(fields.get(column));
      columns.set(column, Word.range(width, width + words));
      descending |= reversed ? ((1L << words) - 1) << width : 0;
      width += words;
    }
  }
}
