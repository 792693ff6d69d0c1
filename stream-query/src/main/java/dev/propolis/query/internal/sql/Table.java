package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A relation with the names by which a query can refer to its columns. */
record Table(Relation relation, List<Label> labels) {
  /** A column's name, and that of the stream, stage or alias that it came from. */
  record Label(String table, String column) {}

  static Table of(Relation relation, List<String> columns) {
    return new Table(relation, columns.stream().map(column -> new Label("", column)).toList());
  }

  Table as(String alias) {
    return new Table(
        relation, labels.stream().map(label -> new Label(alias, label.column)).toList());
  }

  Table with(Relation changed) {
    return new Table(changed, labels);
  }

  List<String> names() {
    return labels.stream().map(Label::column).toList();
  }

  /** Returns the places of the columns that fit. Null fits any but the source. */
  List<Integer> find(@Nullable NameContext table, @Nullable NameContext column) {
    return IntStream.range(0, labels.size())
        .filter(i -> table == null || Syntax.key(table).equals(labels.get(i).table))
        .filter(i -> !isSource(i))
        .filter(i -> column == null || Syntax.key(column).equals(Syntax.key(labels.get(i).column)))
        .boxed()
        .toList();
  }

  Scalar resolve(@Nullable NameContext table, NameContext column) {
    List<Integer> found = find(table, column);
    String name = (table == null ? "" : Syntax.name(table) + ".") + Syntax.name(column);
    if (found.size() != 1) {
      throw new Refusal(
          table == null ? column : table,
          found.isEmpty()
              ? "unknown column "
                  + name
                  + "; there are "
                  + find(null, null).stream().map(names()::get).collect(Collectors.joining(", "))
              : "more than one column is called " + name + "; put its table's name before it");
    }
    return relation.fields().get(found.get(0));
  }

  /** Resolves SOURCE(), or in a join SOURCE(table). */
  Scalar source(CallContext call) {
    if (call.star != null || call.DISTINCT() != null || call.expression().size() > 1) {
      throw new Refusal(call, "SOURCE takes nothing, or in a join a stream's name");
    }
    List<Integer> found =
        IntStream.range(0, labels.size())
            .filter(this::isSource)
            .filter(
                i ->
                    call.expression().isEmpty()
                        || (call.expression(0) instanceof ReferenceContext name
                            && name.qualifier == null
                            && Syntax.key(name.column).equals(labels.get(i).table)))
            .boxed()
            .toList();
    if (found.size() != 1) {
      throw new Refusal(
          call,
          found.isEmpty()
              ? "only a stream in this FROM has a SOURCE(); a stage must select it under a name"
              : "more than one stream has a SOURCE(); put its name between the parentheses");
    }
    return relation.fields().get(found.get(0));
  }

  private boolean isSource(int place) {
    return labels.get(place).column.equals(Program.Field.SOURCE.column().name());
  }
}
