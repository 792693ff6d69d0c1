package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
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

  /** Returns the places of the columns that fit. Null fits any that is not hidden. */
  List<Integer> find(@Nullable NameContext table, @Nullable NameContext column) {
    return IntStream.range(0, labels.size())
        .filter(i -> table == null || Syntax.key(table).equals(labels.get(i).table))
        .filter(i -> !Message.isHidden(labels.get(i).column))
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
                  + (column.QUOTED_WORD() == null ? "" : ". A text goes in single quotes")
              : "more than one column is called " + name + "; put its table's name before it");
    }
    return relation.fields().get(found.get(0));
  }

  /** Returns the hidden columns of that name. A null table fits any. */
  List<Scalar> hidden(@Nullable NameContext table, String name) {
    return IntStream.range(0, labels.size())
        .filter(i -> labels.get(i).column.equals(name))
        .filter(i -> table == null || Syntax.key(table).equals(labels.get(i).table))
        .mapToObj(relation.fields()::get)
        .toList();
  }

  /** Returns this without its hidden columns, for an operator that reads whole rows. */
  Table visible() {
    List<Integer> places = find(null, null);
    return places.size() == labels.size()
        ? this
        : new Table(
            new Relation.Project(relation, places.stream().map(relation.fields()::get).toList()),
            places.stream().map(labels::get).toList());
  }
}
