package dev.propolis.query.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Windowing;
import dev.propolis.query.internal.plan.Conditions;
import dev.propolis.query.internal.plan.DeclaredStream;
import dev.propolis.query.internal.plan.Plan;
import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Relation.Order;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CreateStreamContext;
import dev.propolis.query.internal.sql.SqlParser.CreateTableContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.JoinContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.QueryContext;
import dev.propolis.query.internal.sql.SqlParser.ScriptContext;
import dev.propolis.query.internal.sql.SqlParser.SelectContext;
import dev.propolis.query.internal.sql.SqlParser.StageContext;
import dev.propolis.query.internal.sql.SqlParser.TableContext;
import dev.propolis.query.internal.sql.SqlParser.UnionContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns a query's text into its plan. */
public final class Analysis {
  /** The most bytes of UTF-8 in a query. */
  public static final int MAX_BYTES = 16_384;

  static final int MAX_ROWS = 65_535;
  private static final int MAX_STREAMS = 8;
  private static final int MAX_TABLES = 8;

  private final Map<String, DeclaredStream> declared = new LinkedHashMap<>();
  private final Set<DeclaredStream> read = new HashSet<>();
  private final Windows windows;
  private final SortedSet<Integer> levels;
  private Optional<LookupTable> lookup = Optional.empty();
  private boolean looksUp;

  private Analysis(QueryContext query) {
    windows = new Windows(query);
    levels = Message.levels(query);
  }

  /**
   * {@code last} gets the plan, and may refuse it with an {@link IllegalArgumentException}.
   *
   * @throws Refusal if the text has a fault, or {@code last} refuses the plan
   */
  public static <T> T analyse(String sql, Function<Plan, T> last) {
    if (sql.length() > MAX_BYTES || sql.getBytes(UTF_8).length > MAX_BYTES) {
      throw new Refusal(1, 1, "a query has at most " + MAX_BYTES + " bytes");
    }
    ScriptContext script = Syntax.parse(sql.replace("\r\n", "\n").replace('\r', '\n'));
    Plan plan = new Analysis(script.query()).script(script);
    try {
      return last.apply(plan);
    } catch (IllegalArgumentException e) {
      throw new Refusal(script.query(), String.valueOf(e.getMessage()));
    }
  }

  private Plan script(ScriptContext script) {
    script.createStream().forEach(this::declare);
    for (CreateTableContext create : script.createTable()) {
      if (lookup.isPresent() || declared.containsKey(Syntax.key(create.name(0)))) {
        throw new Refusal(create, "a query has at most one table, with a name of its own");
      }
      lookup = Optional.of(Lookups.declare(create));
    }
    Map<String, Table> tables = new HashMap<>();
    Table whole = query(script.query(), tables);
    Table result = whole.visible();
    List<Column> columns = new ArrayList<>();
    for (String name : result.names()) {
      if (Set.of("window_start", "row_id", "delay_ms").contains(Syntax.key(name))) {
        throw new Refusal(
            script.query(), "results get a column " + name + " of their own; use another name");
      }
      columns.add(new Column(name, result.relation().types().get(columns.size())));
    }
    Relation rows = windows.isPaced() ? withMessages(whole) : result.relation();
    Windowing windowing =
        windows.windowing(
            script.emit(),
            read.stream().mapToLong(stream -> stream.lateness().toMillis()).max().orElse(0),
            rows.types().stream().mapToInt(Cells::words).sum() + columns.size());
    for (CreateStreamContext create : script.createStream()) {
      DeclaredStream stream = requireNonNull(declared.get(Syntax.key(create.name())));
      if (read.contains(stream)
          && !windows.isPaced()
          && stream.lateness().toMillis() > Windows.MAX_LATE_HOPS * windowing.hop()) {
        throw new Refusal(
            create.name(),
            "the lateness of "
                + stream.name()
                + " keeps more than "
                + Windows.MAX_LATE_HOPS
                + " windows open; shorten it, or lengthen the windows");
      }
    }
    return new Plan(
        declared.values().stream().filter(read::contains).toList(),
        windowing,
        rows,
        List.copyOf(columns),
        lookup.filter(table -> looksUp));
  }

  /** The TA queues a paced query's rows by the message that each comes of. */
  private static Relation withMessages(Table table) {
    List<Scalar> columns = new ArrayList<>();
    Program.PACED_KEY.forEach(field -> columns.addAll(table.hidden(null, field.column().name())));
    table.find(null, null).forEach(place -> columns.add(table.relation().fields().get(place)));
    return new Relation.Project(table.relation(), columns);
  }

  private void declare(CreateStreamContext create) {
    DeclaredStream stream = Declarations.read(create, levels);
    if (declared.put(Syntax.key(stream.name()), stream) != null) {
      throw new Refusal(create.name(), "the stream " + stream.name() + " is declared twice");
    }
  }

  private Table query(QueryContext query, Map<String, Table> outer) {
    Map<String, Table> stages = new HashMap<>(outer);
    for (StageContext stage : query.stage()) {
      stages.put(Syntax.key(stage.name()), query(stage.query(), stages));
    }
    Select first = select(query.select(0), stages);
    Table table = first.table();
    if (query.unions.isEmpty() && query.ordering().isEmpty() && query.limit == null) {
      return table;
    } else if (!query.unions.isEmpty()) {
      windows.requireFixed(query.unions.get(0), "UNION");
    } else if (query.limit != null || windows.isPaced()) {
      windows.requireFixed(query, query.limit != null ? "LIMIT" : "ORDER BY");
    }
    table = table.visible();
    for (int i = 0; i < query.unions.size(); i++) {
      Table next = select(query.select(i + 1), stages).table().visible();
      table = table.with(union(query.unions.get(i), table.relation(), next.relation()));
    }
    List<Order> order =
        query.ordering().stream()
            .map(by -> new Order(first.column(by.expression()), by.DESC() != null))
            .toList();
    if (query.limit != null) {
      int count = Syntax.integer(query.limit, 1, MAX_ROWS, "the limit");
      table = table.with(new Relation.Top(table.relation(), List.of(), order, count, false));
    }
    return order.isEmpty() ? table : table.with(new Relation.Sort(table.relation(), order));
  }

  private Select select(SelectContext select, Map<String, Table> stages) {
    if (select.join().size() >= MAX_TABLES) {
      throw new Refusal(
          select.join(MAX_TABLES - 1), "a FROM has at most " + MAX_TABLES + " tables");
    }
    Table table = table(select.table(), stages);
    for (JoinContext join : select.join()) {
      NameContext name = join.table().source;
      if (name != null && isLookup(name) && !stages.containsKey(Syntax.key(name))) {
        looksUp = true;
        table = Lookups.join(join, table, lookup.orElseThrow());
        continue;
      }
      windows.requireFixed(join, "a join");
      table = join(join, table, table(join.table(), stages));
    }
    if (select.where != null) {
      table = filter(table, select.where, "in WHERE");
    }
    return new Select(select, table, windows);
  }

  private Table table(TableContext at, Map<String, Table> stages) {
    if (at.source == null) {
      return query(at.query(), stages).as(at.alias == null ? "" : Syntax.key(at.alias));
    }
    Table stage = stages.get(Syntax.key(at.source));
    return (stage == null ? scan(at.source) : stage)
        .as(Syntax.key(at.alias == null ? at.source : at.alias));
  }

  private boolean isLookup(NameContext name) {
    return lookup.filter(table -> Syntax.key(table.name()).equals(Syntax.key(name))).isPresent();
  }

  private Table scan(NameContext name) {
    if (isLookup(name)) {
      throw new Refusal(
          name,
          "a table stands after JOIN, as in FROM vitals JOIN " + Syntax.name(name) + " ON ...");
    }
    DeclaredStream stream = declared.get(Syntax.key(name));
    if (stream == null) {
      throw new Refusal(
          name, "unknown stream " + Syntax.name(name) + "; declare it with CREATE STREAM");
    }
    for (DeclaredStream other : read) {
      if (!other.equals(stream) && overlap(other, stream)) {
        throw new Refusal(
            name, "a topic could belong to both " + other.name() + " and " + stream.name());
      }
    }
    if (read.add(stream) && read.size() > MAX_STREAMS) {
      throw new Refusal(name, "a query reads at most " + MAX_STREAMS + " streams");
    }
    return Message.scan(stream);
  }

  private static boolean overlap(DeclaredStream first, DeclaredStream second) {
    try {
      return TopicFilter.of(first.topic()).overlaps(TopicFilter.of(second.topic()));
    } catch (FormatException e) {
      throw new IllegalStateException("a declaration's filter was checked", e);
    }
  }

  private static Table join(JoinContext at, Table left, Table right) {
    if (at.FULL() != null) {
      throw new Refusal(at, "FULL JOIN is not supported; use LEFT JOIN and UNION ALL");
    }
    Table both =
        new Table(
            new Relation.Join(left.relation(), right.relation(), List.of(), List.of()),
            Stream.concat(left.labels().stream(), right.labels().stream()).toList());
    if (at.outer == null) {
      return at.expression() == null ? both : filter(both, at.expression(), "in ON");
    }
    Scalar condition = Expressions.overRows(both, "in ON").condition(at.expression());
    if (at.LEFT() != null) {
      return both.with(Conditions.leftJoin(left.relation(), right.relation(), condition));
    }
    int shift = right.labels().size();
    UnaryOperator<Scalar> swap =
        value ->
            value.replace(
                field ->
                    new Scalar.Field((field.index() + shift) % both.labels().size(), field.type()));
    return both.with(
        new Relation.Project(
            Conditions.leftJoin(right.relation(), left.relation(), swap.apply(condition)),
            both.relation().fields().stream().map(swap).toList()));
  }

  private static Table filter(Table table, ExpressionContext condition, String place) {
    return table.with(
        Conditions.apply(
            table.relation(), Expressions.overRows(table, place).condition(condition)));
  }

  private static Relation union(UnionContext at, Relation first, Relation second) {
    int width = first.types().size();
    if (width != second.types().size()) {
      throw new Refusal(
          at,
          "the sides of this UNION have " + width + " and " + second.types().size() + " columns");
    }
    List<ColumnType> types =
        IntStream.range(0, width)
            .mapToObj(i -> Typing.common(at, first.types().get(i), second.types().get(i)))
            .toList();
    Relation all = new Relation.Union(convert(at, first, types), convert(at, second, types));
    return at.ALL() != null ? all : Relation.Aggregate.distinct(all);
  }

  private static Relation convert(UnionContext at, Relation rows, List<ColumnType> types) {
    List<Scalar> fields = rows.fields();
    return new Relation.Project(
        rows,
        IntStream.range(0, types.size())
            .mapToObj(i -> Typing.convert(at, fields.get(i), types.get(i)))
            .toList());
  }
}
