package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Relation.Order;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.ItemContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.NumberContext;
import dev.propolis.query.internal.sql.SqlParser.QualifyContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import dev.propolis.query.internal.sql.SqlParser.SelectContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The clauses of one SELECT that follow its FROM and WHERE. */
final class Select {
  private final SelectContext select;
  private final Table input;
  private final List<ExpressionContext> groups;
  private final List<Scalar> values = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final List<String> spellings = new ArrayList<>();
  private final @Nullable Grouping grouping;
  private final Expressions expressions;

  /** {@code groups} are the items of GROUP BY other than the window. */
  Select(SelectContext select, Table input, List<ExpressionContext> groups) {
    this.select = select;
    this.input = input;
    this.groups = groups;
    boolean aggregates =
        !groups.isEmpty()
            || select.having != null
            || select.item().stream().anyMatch(Expressions::hasAggregate);
    grouping = aggregates ? new Grouping(input, keys(), this::alias) : null;
    expressions =
        grouping == null
            ? Expressions.overRows(input, "here without GROUP BY")
            : new Expressions(grouping);
    select.item().forEach(this::add);
  }

  Table table() {
    List<Scalar> wider = new ArrayList<>(values);
    Scalar having = select.having == null ? null : expressions.condition(select.having);
    UnaryOperator<Relation> qualify =
        select.qualify() == null ? rows -> rows : qualify(select.qualify(), wider);
    Relation rows = input.relation();
    if (grouping != null) {
      rows = grouping.relation();
      wider.replaceAll(grouping::place);
      rows = having == null ? rows : new Relation.Filter(rows, grouping.place(having));
    }
    rows = qualify.apply(new Relation.Project(rows, List.copyOf(wider)));
    rows = new Relation.Project(rows, rows.fields().subList(0, values.size()));
    return Table.of(
        select.DISTINCT() == null ? rows : new Relation.Aggregate(rows, rows.fields(), List.of()),
        names);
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

  private List<Scalar> keys() {
    Expressions rows = Expressions.overRows(input, "in GROUP BY");
    return groups.stream().map(group -> rows.value(meaning(group))).distinct().toList();
  }

  private ExpressionContext meaning(ExpressionContext group) {
    if (group instanceof NumberContext) {
      throw new Refusal(group, "GROUP BY takes a column's name, not its number");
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

  private UnaryOperator<Relation> qualify(QualifyContext at, List<Scalar> wider) {
    String function = Syntax.key(at.function);
    if (!function.equals("row_number") && !function.equals("rank")) {
      throw new Refusal(at.function, "QUALIFY takes ROW_NUMBER() or RANK()");
    }
    int below = at.operator.getText().equals("<") ? 1 : 0;
    int most = at.operator.getText().equals("=") ? 1 : Analysis.MAX_ROWS;
    int count = Syntax.integer(at.INTEGER().getSymbol(), 1 + below, most, "the rank") - below;
    List<Integer> keys =
        at.expression().stream().map(key -> placeIn(wider, key)).distinct().toList();
    List<Order> order =
        at.ordering().stream()
            .map(by -> new Order(placeIn(wider, by.expression()), by.DESC() != null))
            .toList();
    return rows -> new Relation.Top(rows, keys, order, count, function.equals("rank"));
  }

  private int placeIn(List<Scalar> wider, ExpressionContext at) {
    if (named(at) >= 0 && input.find(null, ((ReferenceContext) at).column).isEmpty()) {
      return named(at);
    }
    Scalar value = expressions.value(at);
    if (!wider.contains(value)) {
      wider.add(value);
    }
    return wider.indexOf(value);
  }

  private int named(ExpressionContext at) {
    return at instanceof ReferenceContext reference && reference.qualifier == null
        ? names.stream().map(Syntax::key).toList().indexOf(Syntax.key(reference.column))
        : -1;
  }
}
