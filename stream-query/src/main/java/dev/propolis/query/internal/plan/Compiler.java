package dev.propolis.query.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Zone;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns a plan into steps. Whatever can run on each batch does, and no step carries a column that
 * nothing needs. A query that is too large for the TA gives an {@link IllegalArgumentException}.
 */
public final class Compiler {
  private static final int MAX_VISITS = 2000;

  private static final int EWMA_OF_DOUBLES = 0x80;

  /** The places among each stream's fields of those that the steps read. */
  private final Map<DeclaredStream, SortedSet<Integer>> read;

  private final List<DeclaredStream> streams;
  private final Graph graph;

  private Compiler(List<DeclaredStream> streams, Map<DeclaredStream, SortedSet<Integer>> read) {
    this.streams = streams;
    this.read = read;
    graph =
        new Graph(
            streams.stream()
                .map(stream -> fieldsRead(stream).stream().mapToInt(Program.Field::words).sum())
                .toList());
  }

  public static Program compile(Plan plan) {
    Map<DeclaredStream, SortedSet<Integer>> read = new HashMap<>();
    Nulls.Lowered lowered = Nulls.lower(plan.result());
    Relation result = lowered.rows();
    findColumns(result, all(result), read, new AtomicInteger());
    read.forEach(
        (stream, fields) -> {
          // The TA finds the time by its name, unless a field gives its path.
          if (fields.isEmpty() || !stream.fields().get(stream.timePlace()).path().isEmpty()) {
            fields.add(stream.timePlace());
          }
        });
    Compiler compiler =
        new Compiler(plan.streams().stream().filter(read::containsKey).toList(), read);
    compiler.result(result);
    int leading = plan.windows().isPaced() ? Program.PACED_KEY.size() : 0;
    return new Program(
        plan.windows(),
        compiler.streams.stream()
            .map(
                stream ->
                    new Program.Input(
                        stream.name(),
                        stream.topic(),
                        stream.time(),
                        stream.lateness().toMillis(),
                        Zone.of(stream.zone()),
                        compiler.fieldsRead(stream)))
            .toList(),
        compiler.graph.steps(),
        plan.columns(),
        lowered.nullable().stream().map(place -> place - leading).collect(Collectors.toSet()),
        // With two streams, a principal could be left out of one and still have rows from the
        // other.
        read.size() == 1 && Partitions.holdFor(plan.result()),
        plan.table());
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

  static int words(List<Scalar> values) {
    return values.stream().mapToInt(value -> Cells.words(value.type())).sum();
  }

  /** A stage is visited once for each use, which a short query can make very many. */
  private static void findColumns(
      Relation relation,
      Set<Integer> needed,
      Map<DeclaredStream, SortedSet<Integer>> read,
      AtomicInteger visits) {
    if (visits.incrementAndGet() > MAX_VISITS) {
      throw new IllegalArgumentException("the query uses its stages too many times");
    } else if (relation instanceof Relation.Events events) {
      read.computeIfAbsent(events.stream(), stream -> new TreeSet<>())
          .addAll(needed.stream().map(events::fieldOf).toList());
    }
    Need.of(relation, needed)
        .forEach(need -> findColumns(need.input(), need.columns(), read, visits));
  }

  private static Set<Integer> all(Relation relation) {
    return Need.everything(relation).columns();
  }

  private List<Program.Field> fieldsRead(DeclaredStream stream) {
    return requireNonNull(read.get(stream)).stream().map(stream.fields()::get).toList();
  }

  private void result(Relation result) {
    List<View> views = views(result, all(result));
    if (result instanceof Relation.Sort sort) {
      views =
          List.of(
              new Ordering(graph, views, Need.everything(sort), List.of(), sort.order()).sorted());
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
    if (relation instanceof Relation.Events events) {
      return List.of(scan(events.stream()));
    } else if (relation instanceof Relation.Filter filter) {
      return input.stream()
          .map(view -> view.on(graph.filter(view.node(), view.number(filter.condition()))))
          .toList();
    } else if (relation instanceof Relation.Project project) {
      return input.stream().map(view -> project(view, project.values(), needed)).toList();
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return List.of(Aggregation.compile(graph, input, aggregate));
    } else if (relation instanceof Relation.Join join) {
      return List.of(join(join, inputs, needed, graph::join));
    } else if (relation instanceof Relation.LeftJoin join) {
      View pairs = join(join.pairs(), inputs, needed, graph::leftJoin);
      pairs.columns().add(List.of(Word.at(graph.width(pairs.node()) - 1)));
      return List.of(pairs);
    } else if (relation instanceof Relation.Probe probe) {
      return input.stream().map(view -> probe(view, probe, needed)).toList();
    } else if (relation instanceof Relation.Lag lag) {
      Need passed =
          new Need(lag.input(), Need.below(lag.input(), needed).collect(Collectors.toSet()));
      return List.of(
          new Ordering(graph, input, passed, lag.keys(), lag.order())
              .lagged(lag.values(), lag.offset(), lag.remembers()));
    } else if (relation instanceof Relation.Top top) {
      Ordering ordering = new Ordering(graph, input, Need.everything(top), top.keys(), top.order());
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
    List<List<Word>> columns = new ArrayList<>();
    int next = 0;
    for (int place = 0; place < stream.fields().size(); place++) {
      for (ColumnType type : Relation.Events.typesOf(stream.fields().get(place))) {
        int words = requireNonNull(read.get(stream)).contains(place) ? Cells.words(type) : 0;
        columns.add(Word.range(next, next + words));
        next += words;
      }
    }
    return new View(streams.indexOf(stream), columns);
  }

  private static View project(View view, List<Scalar> values, Set<Integer> needed) {
    return new View(
        view.node(),
        IntStream.range(0, values.size())
            .mapToObj(i -> needed.contains(i) ? view.words(values.get(i)) : List.<Word>of())
            .toList());
  }

  private View probe(View view, Relation.Probe probe, Set<Integer> needed) {
    List<Word> row = new ArrayList<>();
    List<List<Word>> columns = new ArrayList<>();
    for (Scalar field : probe.input().fields()) {
      int start = row.size();
      row.addAll(needed.contains(columns.size()) ? view.words(field) : List.of());
      columns.add(Word.range(start, row.size()));
    }
    int next = row.size();
    for (ColumnType type : probe.types().subList(columns.size(), probe.types().size())) {
      columns.add(Word.range(next, next + Cells.words(type)));
      next += Cells.words(type);
    }
    Word hasKeys = view.number(probe.hasKeys());
    List<Word> keys = new ArrayList<>();
    for (int i = 0; i < probe.keys().size(); i++) {
      Scalar key = probe.keys().get(i);
      int words = probe.table().fields().get(i).words();
      keys.addAll(view.words(key, words));
      // A longer text must not find the row of its beginning.
      if (Cells.words(key.type()) > words) {
        hasKeys =
            Word.of(
                Opcode.AND,
                hasKeys,
                Word.of(Opcode.EQUAL, view.words(key).get(words), Texts.PADDING));
      }
    }
    row.add(hasKeys);
    row.addAll(keys);
    return new View(graph.lookUp(graph.project(view.node(), row), probe.table()), columns);
  }

  private interface Pairing {
    int apply(int left, int right, int keyWords);
  }

  private View join(
      Relation.Join join, List<List<View>> sides, Set<Integer> needed, Pairing pairing) {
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
    int first =
        joinSide(sides.get(0), join.left(), join.leftKeys(), sizes, keyWords, needed, columns);
    int second =
        joinSide(
            sides.get(1),
            join.right(),
            join.rightKeys(),
            sizes,
            graph.width(first),
            needed,
            columns);
    return new View(pairing.apply(first, second, keyWords), columns);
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
            .u8(words(fields.subList(0, smooth.keys())))
            .u8(width - 1 + (smooth.value().is(ColumnType.Kind.DOUBLE) ? EWMA_OF_DOUBLES : 0))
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
