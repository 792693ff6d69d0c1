package dev.propolis.query;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.plan.Compiler;
import dev.propolis.query.internal.plan.DeclaredStream;
import dev.propolis.query.internal.plan.Plan;
import dev.propolis.query.internal.sql.Analysis;
import dev.propolis.query.internal.sql.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A query that the stream TA can run. docs/clients-and-queries/query-language.md describes its
 * text.
 */
public final class Query {
  private final String sql;
  private final List<StreamDeclaration> streams;
  private final Program program;

  private Query(String sql, Plan plan) {
    this.sql = sql;
    program = Compiler.compile(plan);
    Set<String> read =
        program.streams().stream().map(Program.Input::name).collect(Collectors.toSet());
    streams =
        plan.streams().stream()
            .filter(stream -> read.contains(stream.name()))
            .map(Query::declarationOf)
            .toList();
  }

  /** Checks the text's syntax, names, types and size. */
  public static Query parse(String sql) throws QueryException {
    try {
      return Analysis.analyse(sql, plan -> new Query(sql, plan));
    } catch (Refusal e) {
      throw new QueryException(e.line, e.column, String.valueOf(e.getMessage()));
    }
  }

  /** Returns the text. */
  public String sql() {
    return sql;
  }

  /** Returns the streams that it reads, in the order of their declarations. */
  public List<StreamDeclaration> streams() {
    return streams;
  }

  /** Returns the name of its lookup table, if it has one. */
  public Optional<String> tableName() {
    return program.table().map(LookupTable::name);
  }

  /** Returns the columns of its results. */
  public List<Column> columns() {
    return program.columns();
  }

  /** Returns whether it has no window. Its rows then leave at the pace of {@link #windowHop}. */
  public boolean isPaced() {
    return program.windows().isPaced();
  }

  /** Returns the length of its windows. For sessions, that of the steps in which they end. */
  public Duration windowSize() {
    return Duration.ofMillis(program.windows().size());
  }

  /** Returns the time from the start of one window to that of the next. */
  public Duration windowHop() {
    return Duration.ofMillis(program.windows().hop());
  }

  private static StreamDeclaration declarationOf(DeclaredStream stream) {
    return new StreamDeclaration(
        stream.name(),
        stream.declared().stream().map(Program.Field::column).toList(),
        stream.topic(),
        stream.time(),
        stream.lateness(),
        stream.role(),
        stream.declared().stream()
            .filter(field -> !field.nullable())
            .map(field -> field.column().name())
            .collect(Collectors.toSet()),
        stream.declared().stream()
            .filter(field -> !field.path().isEmpty())
            .collect(Collectors.toMap(field -> field.column().name(), Program.Field::path)),
        stream.zone());
  }
}
