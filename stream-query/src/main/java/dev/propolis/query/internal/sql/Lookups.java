package dev.propolis.query.internal.sql;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CreateTableContext;
import dev.propolis.query.internal.sql.SqlParser.JoinContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.TableColumnContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads {@code CREATE TABLE}, and joins with that table by its key. */
final class Lookups {
  private Lookups() {}

  static LookupTable declare(CreateTableContext create) {
    Set<String> keys = new HashSet<>(create.keys.stream().map(Syntax::key).toList());
    List<Program.Field> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    int keyCount = 0;
    for (TableColumnContext column : create.tableColumn()) {
      NameContext name = column.columnDefinition().name();
      if (!names.add(Syntax.key(name)) || names.size() > Declarations.MAX_COLUMNS) {
        throw new Refusal(
            name,
            "a table has at most "
                + Declarations.MAX_COLUMNS
                + " columns, each with a name of its own");
      }
      boolean isKey = keys.remove(Syntax.key(name)) || column.PRIMARY() != null;
      fields.add(
          isKey ? keyCount++ : fields.size(), Declarations.field(column.columnDefinition(), isKey));
    }
    if (keyCount == 0 || !keys.isEmpty()) {
      throw new Refusal(
          create, "a table needs a PRIMARY KEY of its own columns, by which events find their row");
    }
    return new LookupTable(Syntax.name(create.name(0)), keyCount, List.copyOf(fields));
  }

  static Table join(JoinContext at, Table left, LookupTable table) {
    if (at.expression() == null || at.RIGHT() != null || at.FULL() != null) {
      throw new Refusal(at, "a table takes JOIN or LEFT JOIN, with its key in ON");
    }
    int split = left.labels().size();
    String alias = Syntax.key(at.table().alias == null ? at.table().source : at.table().alias);
    Table both =
        new Table(
            new Relation.Lookup(left.relation(), List.of(), table),
            Stream.concat(
                    left.labels().stream(),
                    table.fields().stream()
                        .map(field -> new Table.Label(alias, field.column().name())))
                .toList());
    List<Scalar> conditions = new ArrayList<>();
    addConjuncts(Expressions.overRows(both, "in ON").condition(at.expression()), conditions);
    List<Scalar> keys = new ArrayList<>();
    for (Scalar key : both.relation().fields().subList(split, split + table.keys())) {
      keys.add(
          takeEqual(conditions, key, split)
              .orElseThrow(
                  () ->
                      new Refusal(
                          at.expression(),
                          "ON must say what "
                              + table.fields().get(keys.size()).column().name()
                              + " equals, with a value of its type")));
    }
    Relation rows = new Relation.Lookup(left.relation(), keys, table);
    if (at.LEFT() == null) {
      Scalar isMissing =
          new Scalar.Apply(
              Scalar.Operator.IS_NULL, List.of(rows.fields().get(split)), ColumnType.BOOLEAN);
      conditions.add(
          0, new Scalar.Apply(Scalar.Operator.NOT, List.of(isMissing), ColumnType.BOOLEAN));
    } else if (!conditions.isEmpty()) {
      throw new Refusal(
          at.expression(),
          "in a LEFT JOIN with a table, a condition beside its key is not supported; use WHERE or CASE");
    }
    for (Scalar condition : conditions) {
      rows = new Relation.Filter(rows, condition);
    }
    return both.with(rows);
  }

  private static void addConjuncts(Scalar condition, List<Scalar> conjuncts) {
    if (condition instanceof Scalar.Apply both && both.operator() == Scalar.Operator.AND) {
      both.operands().forEach(each -> addConjuncts(each, conjuncts));
    } else {
      conjuncts.add(condition);
    }
  }

  /**
   * Takes out the condition that the key equals a value of the left row, and returns that value.
   */
  private static Optional<Scalar> takeEqual(List<Scalar> conditions, Scalar key, int split) {
    for (Scalar condition : List.copyOf(conditions)) {
      if (condition instanceof Scalar.Apply test
          && test.operator() == Scalar.Operator.EQUAL
          && test.operands().contains(key)) {
        Scalar other = test.operands().get(1 - test.operands().indexOf(key));
        if (other.fields().allMatch(field -> field < split)) {
          conditions.remove(condition);
          return Optional.of(other);
        }
      }
    }
    return Optional.empty();
  }
}
