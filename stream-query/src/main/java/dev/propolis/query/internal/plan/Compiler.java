package dev.propolis.query.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Zone;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns a plan into steps. Whatever can run on each batch does, and no step carries a column that
 * nothing needs. A query that is too large for the TA gives an {@link IllegalArgumentException}.
 */
public final class Compiler {
  private static final int MAX_VISITS = 2000;

  private final Map<DeclaredStream, SortedSet<Integer>> read;
  private final List<DeclaredStream> streams;
  private final Graph graph;

  private Compiler(List<DeclaredStream> streams, Map<DeclaredStream, SortedSet<Integer>> read) {
    this.streams = streams;
    this.read = read;
    graph = new Graph(streams.stream().map(stream -> Cells.words(columnsRead(stream))).toList());
  }

  public static Program compile(Plan plan) {
    Map<DeclaredStream, SortedSet<Integer>> read = new HashMap<>();
    Nulls.Lowered lowered = Nulls.lower(plan.result());
    Relation result = lowered.rows();
    findColumns(result, all(result), read, new AtomicInteger());
    read.forEach(
        (stream, columns) -> {
          if (columns.isEmpty()) {
            columns.add(stream.columns().indexOf(stream.time()));
          }
        });
    Compiler compiler =
        new Compiler(plan.streams().stream().filter(read::containsKey).toList(), read);
    compiler.result(result);
    return new Program(
        plan.windows(),
        compiler.streams.stream()
            .map(
                stream ->
                    new Program.Input(
                        stream.name(),
                        stream.topic(),
                        stream.time().name(),
                        stream.lateness().toMillis(),
                        Zone.UTC,
                        compiler.columnsRead(stream).stream()
                            .map(
                                column ->
                                    column.equals(Program.Field.SOURCE.column())
                                        ? Program.Field.SOURCE
                                        : Program.Field.member(column, false, List.of()))
                            .toList()))
            .toList(),
        compiler.graph.steps(),
        plan.columns(),
        lowered.nullable(),
        // With two streams, a principal could be left out of one and still have rows from the
        // other.
        read.size() == 1 && Partitions.holdFor(plan.result()));
  }

  /** Returns the words of columns that lie one after the other from the start of a row. */
  static List<List<Word>> consecutive(List<ColumnType> types) {
    List<List<Word>> columns = new ArrayList<>();
    int next = 0;
    for (ColumnType type : types) {
      columns.add(Word.range(next, next + Cells.words(type)));
      next += Cells.words(type);
    }
    return columns;
  }

  /** A stage is visited once for each use, which a short query can make very many. */
  private static void findColumns(
      Relation relation,
      Set<Integer> needed,
      Map<DeclaredStream, SortedSet<Integer>> read,
      AtomicInteger visits) {
    if (visits.incrementAndGet() > MAX_VISITS) {
      throw new IllegalArgumentException("the query uses its stages too many times");
    } else if (relation instanceof Relation.Scan scan) {
      read.computeIfAbsent(scan.stream(), stream -> new TreeSet<>()).addAll(needed);
    }
    Need.of(relation, needed)
        .forEach(need -> findColumns(need.input(), need.columns(), read, visits));
  }

  private static Set<Integer> all(Relation relation) {
    return Need.everything(relation).columns();
  }

  private List<Column> columnsRead(DeclaredStream stream) {
    return requireNonNull(read.get(stream)).stream()
        .map(new Relation.Scan(stream).columns()::get)
        .toList();
  }

  private void result(Relation result) {
    List<View> views = views(result, all(result));
    if (result instanceof Relation.Sort sort) {
      views = List.of(new Ordering(graph, views, sort.fields(), List.of(), sort.order()).sorted());
    }
    whole(views, view -> view.words(result.fields()));
  }

  /** Returns one view for each side of a union, so that each side can be reduced on arrival. */
  private List<View> views(Relation relation, Set<Integer> needed) {
    List<List<View>> inputs =
        Need.of(relation, needed).stream()
            .map(need -> views(need.input(), need.columns()))
            .toList();
    List<View> input = inputs.stream().flatMap(List::stream).toList();
    if (relation instanceof Relation.Scan scan) {
      return List.of(scan(scan.stream()));
    } else if (relation instanceof Relation.Filter filter) {
      return input.stream()
          .map(view -> view.on(graph.filter(view.node(), view.number(filter.condition()))))
          .toList();
    } else if (relation instanceof Relation.Project project) {
      return input.stream().map(view -> project(view, project.values(), needed)).toList();
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return List.of(Aggregation.compile(graph, input, aggregate));
    } else if (relation instanceof Relation.Join join) {
      return List.of(join(join, inputs.get(0), inputs.get(1), needed));
    } else if (relation instanceof Relation.Top top) {
      Ordering ordering = new Ordering(graph, input, top.fields(), top.keys(), top.order());
      return List.of(top.ties() ? ordering.firstRanks(top.count()) : ordering.first(top.count()));
    } else if (relation instanceof Relation.Smooth smooth) {
      return List.of(smooth(smooth, input));
    } else if (relation instanceof Relation.OneRow one) {
      int row = whole(input, view -> view.words(one.input().fields()));
      return List.of(
          new View(
              graph.afterClose(Primitive.ONE_ROW, new byte[0], graph.width(row) + 1, row),
              consecutive(one.types())));
    }
    // A union, or an order that only the result keeps.
    return input;
  }

  private View scan(DeclaredStream stream) {
    Iterator<List<Word>> words =
        consecutive(columnsRead(stream).stream().map(Column::type).toList()).iterator();
    List<List<Word>> columns =
        new ArrayList<>(Collections.nCopies(stream.columns().size() + 1, List.of()));
    requireNonNull(read.get(stream)).forEach(column -> columns.set(column, words.next()));
    return new View(streams.indexOf(stream), columns);
  }

  private static View project(View view, List<Scalar> values, Set<Integer> needed) {
    return new View(
        view.node(),
        IntStream.range(0, values.size())
            .mapToObj(i -> needed.contains(i) ? view.words(values.get(i)) : List.<Word>of())
            .toList());
  }

  private View join(Relation.Join join, List<View> left, List<View> right, Set<Integer> needed) {
    List<Integer> sizes =
        IntStream.range(0, join.leftKeys().size())
            .mapToObj(
                i ->
                    Math.max(
                        Cells.words(join.leftKeys().get(i).type()),
                        Cells.words(join.rightKeys().get(i).type())))
            .toList();
    int keyWords = sizes.stream().mapToInt(size -> size).sum();
    List<List<Word>> columns = new ArrayList<>();
    int first = joinSide(left, join.left(), join.leftKeys(), sizes, keyWords, needed, columns);
    int second =
        joinSide(right, join.right(), join.rightKeys(), sizes, graph.width(first), needed, columns);
    return new View(graph.join(first, second, keyWords), columns);
  }

  /** Lays out one side, and adds where its columns land, from word {@code start} of a pair on. */
  private int joinSide(
      List<View> views,
      Relation side,
      List<Scalar> keys,
      List<Integer> sizes,
      int start,
      Set<Integer> needed,
      List<List<Word>> columns) {
    List<Scalar> carried = new ArrayList<>();
    int next = start;
    for (Scalar field : side.fields()) {
      int words = Cells.words(field.type());
      if (!needed.contains(columns.size())) {
        columns.add(List.of());
      } else if (keys.contains(field)) {
        int at = sizes.stream().limit(keys.indexOf(field)).mapToInt(size -> size).sum();
        columns.add(Word.range(at, at + words));
      } else {
        carried.add(field);
        columns.add(Word.range(next, next + words));
        next += words;
      }
    }
    return whole(
        views,
        view -> {
          List<Word> row = new ArrayList<>();
          IntStream.range(0, keys.size())
              .forEach(i -> row.addAll(view.words(keys.get(i), sizes.get(i))));
          row.addAll(view.words(carried));
          return row.isEmpty() ? List.of(Word.constant(0)) : row;
        });
  }

  private View smooth(Relation.Smooth smooth, List<View> input) {
    List<Scalar> fields = smooth.input().fields();
    int rows =
        whole(
            input,
            view -> view.words(Stream.concat(fields.stream(), Stream.of(smooth.value())).toList()));
    int width = graph.width(rows);
    byte[] parameters =
        new WireWriter()
            .u8(fields.stream().limit(smooth.keys()).mapToInt(key -> Cells.words(key.type())).sum())
            .u8(width - 1)
            .u32(smooth.weight().unscaledValue().longValueExact())
            .u32(BigInteger.TEN.pow(smooth.weight().scale()).longValueExact())
            .toByteArray();
    List<List<Word>> columns = consecutive(smooth.input().types());
    columns.add(List.of(Word.at(width)));
    return new View(graph.afterClose(Primitive.EWMA, parameters, width + 1, rows), columns);
  }

  private int whole(List<View> views, Function<View, List<Word>> row) {
    return graph.gather(
        views.stream().map(view -> graph.project(view.node(), row.apply(view))).toList(),
        Primitive.CONCAT);
  }
}
