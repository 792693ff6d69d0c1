package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Relation.Order;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.OrderingContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scope of a SELECT that does not aggregate. Each LAG in it adds a column to its input. */
final class Lags implements Expressions.Scope {
  private static final int MAX_OFFSET = 64;
  private static final int MAX_LAGS = 16;

  private final Table input;
  private final Windows windows;
  private final Function<NameContext, Optional<ExpressionContext>> aliases;
  private final Expressions rows;
  private final Map<String, Scalar> known = new HashMap<>();
  private Relation relation;
  private boolean inAlias;

  Lags(Table input, Windows windows, Function<NameContext, Optional<ExpressionContext>> aliases) {
    this.input = input;
    this.windows = windows;
    this.aliases = aliases;
    rows = Expressions.overRows(input, "inside LAG; use a stage for each");
    relation = input.relation();
  }

  /** Returns the input with those columns. Call it once every clause has been read. */
  Relation relation() {
    return relation;
  }

  @Override
  public Scalar column(@Nullable NameContext table, NameContext column) {
    Optional<ExpressionContext> alias =
        table == null && !inAlias && input.find(null, column).isEmpty()
            ? aliases.apply(column)
            : Optional.empty();
    if (alias.isEmpty()) {
      return input.resolve(table, column);
    }
    inAlias = true;
    Scalar value = new Expressions(this).value(alias.get());
    inAlias = false;
    return value;
  }

  @Override
  public Scalar aggregate(CallContext call) {
    throw new Refusal(call, "an aggregate cannot stand here without GROUP BY");
  }

  @Override
  public Scalar message(CallContext call) {
    return Message.resolve(input, call);
  }

  @Override
  public Scalar lag(CallContext call) {
    Scalar column = known.computeIfAbsent(Syntax.spelling(call), spelling -> add(call));
    if (known.size() > MAX_LAGS) {
      throw new Refusal(call, "a SELECT has at most " + MAX_LAGS + " calls of LAG");
    }
    return column;
  }

  private Scalar add(CallContext at) {
    if (!windows.isPaced()) {
      windows.requireFixed(at, "LAG");
    }
    Expressions.requireUnordered(at);
    Expressions.refuse(at, at.filter(), "FILTER");
    List<ExpressionContext> arguments = Expressions.arguments(at, 1, 3);
    int offset =
        arguments.size() < 2 ? 1 : Syntax.integer(arguments.get(1), 1, MAX_OFFSET, "LAG's offset");
    List<Scalar> before = relation.fields();
    List<Scalar> wider = new ArrayList<>(before);
    List<Integer> keys =
        keys(at).stream().map(key -> Grouping.indexIn(wider, key)).distinct().toList();
    List<Order> order = order(at, wider);
    int value = Grouping.indexIn(wider, rows.value(arguments.get(0)));
    Relation lagged =
        new Relation.Lag(
            new Relation.Project(relation, wider),
            keys,
            order,
            List.of(value),
            offset,
            windows.isPaced());
    Scalar column =
        Typing.choose(
            at,
            lagged.fields().get(wider.size() + 1),
            arguments.size() < 3 ? Typing.NULL : rows.value(arguments.get(2)),
            lagged.fields().get(wider.size()));
    relation =
        new Relation.Project(lagged, Stream.concat(before.stream(), Stream.of(column)).toList());
    return new Scalar.Field(before.size(), column.type());
  }

  /** Without OVER, as in eKuiper, it is the source's previous event. */
  private List<Scalar> keys(CallContext at) {
    List<Scalar> source = input.hidden(null, Message.SOURCE);
    if (at.over() == null && source.size() != 1) {
      throw new Refusal(at, "these rows are not single events, so LAG needs OVER (ORDER BY ...)");
    }
    List<Scalar> keys =
        at.over() == null ? source : at.over().expression().stream().map(rows::value).toList();
    if (windows.isPaced() && !keys.containsAll(source)) {
      throw new Refusal(
          at.over(),
          "with no window, sources have no common order, so LAG needs SOURCE() in PARTITION BY");
    }
    return keys;
  }

  /** The order of the events breaks ties. With no window, it is the only one that can be kept. */
  private List<Order> order(CallContext at, List<Scalar> wider) {
    List<Order> order = new ArrayList<>();
    for (OrderingContext by :
        at.over() == null ? List.<OrderingContext>of() : at.over().ordering()) {
      Scalar key = rows.value(by.expression());
      if (!windows.isPaced()) {
        order.add(new Order(Grouping.indexIn(wider, key), by.DESC() != null));
      } else if (by.DESC() != null || !isTime(key)) {
        throw new Refusal(
            by, "with no window, LAG can be ordered only by the event's time or SENT_AT()");
      }
    }
    for (Scalar key : Message.order(input, windows.isPaced() ? Message.SENT_AT : Message.TIME)) {
      order.add(new Order(Grouping.indexIn(wider, key), false));
    }
    return order;
  }

  private boolean isTime(Scalar key) {
    Scalar origin = origin(input.relation(), key);
    return Stream.of(Message.TIME, Message.SENT_AT)
        .anyMatch(name -> origin(input.relation(), input.hidden(null, name).get(0)).equals(origin));
  }

  /** Follows a column that is only passed on back to the stream's field. Any other gives NULL. */
  private static Scalar origin(Relation relation, Scalar value) {
    if (!(value instanceof Scalar.Field field)) {
      return Typing.NULL;
    } else if (relation instanceof Relation.Project project) {
      return origin(project.input(), project.values().get(field.index()));
    } else if (relation instanceof Relation.Filter filter) {
      return origin(filter.input(), field);
    } else if (relation instanceof Relation.Lag lag) {
      return origin(lag.input(), field);
    }
    return field;
  }
}
