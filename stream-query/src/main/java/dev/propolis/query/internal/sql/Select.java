package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Relation.Order;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ComparisonContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.ItemContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.NumberContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import dev.propolis.query.internal.sql.SqlParser.SelectContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The clauses of one SELECT that follow its FROM and WHERE. */
final class Select {
  private final SelectContext select;
  private final Table input;
  private final Windows windows;
  private final List<Scalar> values = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final List<String> spellings = new ArrayList<>();
  private final @Nullable Grouping grouping;
  private final Lags lags;
  private final Expressions expressions;

  Select(SelectContext select, Table input, Windows windows) {
    this.select = select;
    this.input = input;
    this.windows = windows;
    List<ExpressionContext> groups =
        select.groups.stream().filter(group -> !Windows.isWindow(group)).toList();
    Optional<Relation.Session> session =
        windows.session().filter(any -> groups.size() < select.groups.size());
    boolean aggregates =
        !groups.isEmpty()
            || select.having != null
            || session.isPresent()
            || select.item().stream().anyMatch(Aggregates::areIn);
    if (aggregates && session.isEmpty()) {
      windows.requireFixed(select, windows.isPaced() ? "grouping" : "a second grouping");
    } else if (session.isPresent() && input.hidden(null, Message.TIME).isEmpty()) {
      throw new Refusal(select, "SESSIONWINDOW needs single events");
    }
    grouping = aggregates ? new Grouping(input, keys(groups), session, this::alias) : null;
    lags = new Lags(input, windows, this::alias);
    expressions = new Expressions(grouping == null ? lags : grouping);
    select.item().forEach(this::add);
  }

  Table table() {
    List<Scalar> wider = new ArrayList<>(values);
    boolean ranks = select.qualify != null && isRanking(select.qualify);
    if (select.qualify != null && !ranks && grouping != null) {
      throw new Refusal(
          select.qualify, "beside GROUP BY, QUALIFY takes ROW_NUMBER() or RANK(); use HAVING");
    }
    ExpressionContext filter = grouping != null ? select.having : ranks ? null : select.qualify;
    Scalar condition = filter == null ? null : expressions.condition(filter);
    UnaryOperator<Relation> top =
        ranks ? top((ComparisonContext) select.qualify, wider) : rows -> rows;
    Relation rows = lags.relation();
    if (grouping != null) {
      rows = grouping.relation();
      wider.replaceAll(grouping::place);
      condition = condition == null ? null : grouping.place(condition);
    }
    rows = condition == null ? rows : new Relation.Filter(rows, condition);
    if (grouping == null && !ranks && select.DISTINCT() == null) {
      return withHidden(rows);
    }
    rows = top.apply(new Relation.Project(rows, List.copyOf(wider)));
    rows = new Relation.Project(rows, rows.fields().subList(0, values.size()));
    if (select.DISTINCT() != null) {
      windows.requireFixed(select, "DISTINCT");
      rows = Relation.Aggregate.distinct(rows);
    }
    return Table.of(rows, names);
  }

  /** Rows that are still single events keep what is known of their messages. */
  private Table withHidden(Relation rows) {
    List<Scalar> columns = new ArrayList<>(values);
    List<String> labels = new ArrayList<>(names);
    if (input.hidden(null, Message.SOURCE).size() == 1) {
      for (String name : input.names().stream().filter(Message::isHidden).toList()) {
        columns.addAll(input.hidden(null, name));
        labels.add(name);
      }
    }
    return Table.of(new Relation.Project(rows, columns), labels);
  }

  /** Returns the result column that an item of ORDER BY means: by name, number or spelling. */
  int column(ExpressionContext at) {
    if (at instanceof NumberContext) {
      return Syntax.integer(at, 1, names.size(), "a column's number") - 1;
    }
    int named = named(at);
    int found = named >= 0 ? named : spellings.indexOf(Syntax.spelling(at));
    if (found < 0 && at instanceof ReferenceContext reference && grouping == null) {
      found = values.indexOf(input.resolve(reference.qualifier, reference.column));
    }
    if (found < 0) {
      throw new Refusal(at, "ORDER BY takes a column of the result: " + String.join(", ", names));
    }
    return found;
  }

  private List<Scalar> keys(List<ExpressionContext> groups) {
    Expressions rows = Expressions.overRows(input, "in GROUP BY");
    return groups.stream().map(group -> rows.value(meaning(group))).distinct().toList();
  }

  private ExpressionContext meaning(ExpressionContext group) {
    if (group instanceof NumberContext) {
      ItemContext item =
          select.item(Syntax.integer(group, 1, select.item().size(), "a column's number") - 1);
      return item.star == null ? item.expression() : group;
    }
    return group instanceof ReferenceContext name
            && name.qualifier == null
            && input.find(null, name.column).isEmpty()
        ? alias(name.column).orElse(group)
        : group;
  }

  private Optional<ExpressionContext> alias(NameContext name) {
    return select.item().stream()
        .filter(
            item ->
                item.star == null
                    && item.name() != null
                    && Syntax.key(item.name()).equals(Syntax.key(name)))
        .map(ItemContext::expression)
        .findFirst();
  }

  private void add(ItemContext item) {
    if (item.star == null) {
      ExpressionContext expression = item.expression();
      add(
          item,
          expressions.value(expression),
          item.name() == null ? defaultName(expression) : Syntax.name(item.name()));
      spellings.add(Syntax.spelling(expression));
      return;
    }
    List<Integer> all = input.find(item.name(), null);
    if (grouping != null || all.isEmpty()) {
      throw new Refusal(
          item,
          all.isEmpty()
              ? "no table in FROM has that name"
              : "name the columns of a group; * cannot");
    }
    for (int place : all) {
      add(item, input.relation().fields().get(place), input.names().get(place));
      spellings.add("");
    }
  }

  private void add(ItemContext at, Scalar value, String name) {
    if (names.size() == Declarations.MAX_COLUMNS) {
      throw new Refusal(at, "a result has at most " + Declarations.MAX_COLUMNS + " columns");
    } else if (names.stream().anyMatch(name::equalsIgnoreCase)) {
      throw new Refusal(at, "two columns are called " + name + "; name one with AS");
    }
    values.add(value);
    names.add(name);
  }

  private String defaultName(ExpressionContext expression) {
    if (expression instanceof ReferenceContext reference) {
      return Syntax.name(reference.column);
    }
    String name = expression instanceof CallContext call ? Syntax.key(call.name()) : "column";
    return name.equals("column") || names.contains(name) ? name + "_" + (names.size() + 1) : name;
  }

  private static boolean isRanking(ExpressionContext at) {
    return at instanceof ComparisonContext test
        && Set.of("<", "<=", "=").contains(test.operator.getText())
        && test.expression(0) instanceof CallContext call
        && Set.of("row_number", "rank").contains(Syntax.key(call.name()))
        && call.expression().isEmpty()
        && call.filter() == null
        && call.within() == null
        && call.over() != null;
  }

  private UnaryOperator<Relation> top(ComparisonContext at, List<Scalar> wider) {
    CallContext call = (CallContext) at.expression(0);
    windows.requireFixed(at, Syntax.function(call));
    if (call.over().ordering().isEmpty()) {
      throw new Refusal(call.over(), Syntax.function(call) + " needs ORDER BY");
    }
    int below = at.operator.getText().equals("<") ? 1 : 0;
    int most = at.operator.getText().equals("=") ? 1 : Analysis.MAX_ROWS;
    int count = Syntax.integer(at.expression(1), 1 + below, most, "the rank") - below;
    List<Integer> keys =
        call.over().expression().stream().map(key -> placeIn(wider, key)).distinct().toList();
    List<Order> order =
        call.over().ordering().stream()
            .map(by -> new Order(placeIn(wider, by.expression()), by.DESC() != null))
            .toList();
    return rows ->
        new Relation.Top(rows, keys, order, count, Syntax.key(call.name()).equals("rank"));
  }

  private int placeIn(List<Scalar> wider, ExpressionContext at) {
    if (named(at) >= 0 && input.find(null, ((ReferenceContext) at).column).isEmpty()) {
      return named(at);
    }
    return Grouping.indexIn(wider, expressions.value(at));
  }

  private int named(ExpressionContext at) {
    return at instanceof ReferenceContext reference && reference.qualifier == null
        ? names.stream().map(Syntax::key).toList().indexOf(Syntax.key(reference.column))
        : -1;
  }
}
