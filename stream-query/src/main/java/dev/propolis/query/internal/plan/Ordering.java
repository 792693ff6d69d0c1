package dev.propolis.query.internal.plan;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.plan.Relation.Order;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The steps of ORDER BY, LIMIT, top-k and LAG. The columns that a query does not order by break
 * ties, so that a result does not depend on the order in which the host runs the batches.
 */
final class Ordering {
  private final Graph graph;
  private final List<View> input;
  private final List<Scalar> fields;
  private final List<List<Word>> columns;
  private final List<Scalar> leading = new ArrayList<>();
  private final int groupWords;
  private final int orderWords;
  private int width;
  private long descending;

  /** {@code input} has the views of what is {@code needed}, and the rows get no other columns. */
  Ordering(Graph graph, List<View> input, Need needed, List<Integer> group, List<Order> order) {
    this.graph = graph;
    this.input = input;
    fields = needed.input().fields();
    columns = new ArrayList<>(Collections.nCopies(fields.size(), List.of()));
    group.forEach(column -> place(column, false));
    groupWords = width;
    order.forEach(by -> place(by.column(), by.descending()));
    orderWords = width;
    needed.columns().stream().sorted().forEach(column -> place(column, false));
  }

  View lagged(List<Integer> values, int offset, boolean remembers) {
    List<Scalar> lagged = values.stream().map(fields::get).toList();
    int words = Compiler.words(lagged);
    leading.addAll(lagged);
    width += words;
    int all = graph.gather(rows(), Primitive.CONCAT);
    byte[] parameters =
        order(width).u8(groupWords).u8(words).u8(offset).u8(remembers ? 1 : 0).toByteArray();
    int next = width;
    for (Scalar value : lagged) {
      columns.add(Word.range(next, next + Cells.words(value.type())));
      next += Cells.words(value.type());
    }
    columns.add(List.of(Word.at(next)));
    return new View(graph.afterClose(Primitive.LAG, parameters, next + 1, all), columns);
  }

  View sorted() {
    int all = graph.gather(rows(), Primitive.CONCAT);
    return new View(
        graph.afterClose(Primitive.SORT, order(width).toByteArray(), width, all), columns);
  }

  View first(int count) {
    return new View(top(rows(), width, count), columns);
  }

  /** A row has one of the first ranks exactly when one of the first rows is level with it. */
  View firstRanks(int count) {
    int all = graph.gather(rows(), Primitive.CONCAT);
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

  private List<Integer> rows() {
    return input.stream().map(view -> graph.project(view.node(), view.words(leading))).toList();
  }

  private void place(int column, boolean reversed) {
    if (columns.get(column).isEmpty()) {
      int words = Cells.words(fields.get(column).type());
      leading.add(fields.get(column));
      columns.set(column, Word.range(width, width + words));
      descending |= reversed ? ((1L << words) - 1) << width : 0;
      width += words;
    }
  }
}
