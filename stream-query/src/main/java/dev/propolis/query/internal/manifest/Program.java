package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the TA computes. Its nodes are numbered from 0: first the streams, then the steps.
 *
 * @param columns those of the result, which is the last node's rows
 * @param nullable the places of those that can be NULL. Each has a word before it, which is then 1
 * @param partitioned whether the compiler has proved that no row depends on more than one source
 */
public record Program(
    Windowing windows,
    List<Input> streams,
    List<Step> steps,
    List<Column> columns,
    Set<Integer> nullable,
    boolean partitioned) {
  public static final int MAX_NODES = 64;

  /** The column that the TA fills with each event's principal. No query can spell its name. */
  public static final Column SOURCE = new Column("\0source", ColumnType.varchar(64));

  /** A stream, with the columns that the steps read, and its lateness in milliseconds. */
  public record Input(
      String name, String filter, String timeColumn, long lateness, List<Column> columns) {}

  /** Returns the words in a row of the result. */
  public int width() {
    return Cells.words(columns) + nullable.size();
  }

  public long greatestLateness() {
    return streams.stream().mapToLong(Input::lateness).max().orElse(0);
  }

  public boolean has(Primitive primitive) {
    return steps.stream().anyMatch(step -> step.primitive() == primitive);
  }

  /** Whether the steps run for a window without events too. */
  public boolean runsWhenEmpty() {
    return has(Primitive.ONE_ROW) && !has(Primitive.EWMA);
  }

  public int nodes() {
    return streams.size() + steps.size();
  }

  public Step step(int node) {
    return steps.get(node - streams.size());
  }

  /** Returns the nodes of the steps that name {@code node} as an input. */
  public List<Integer> consumers(int node) {
    return IntStream.range(streams.size(), nodes())
        .filter(each -> step(each).inputs().contains(node))
        .boxed()
        .toList();
  }

  /** Returns the nodes of the steps of that phase. */
  public List<Integer> nodesOf(Step.Phase phase) {
    return IntStream.range(streams.size(), nodes())
        .filter(each -> step(each).phase() == phase)
        .boxed()
        .toList();
  }

  /** Returns the topics of each stream. */
  public List<TopicFilter> filters() throws FormatException {
    List<TopicFilter> filters = new ArrayList<>();
    for (Input stream : streams) {
      filters.add(TopicFilter.of(stream.filter()));
    }
    return filters;
  }
}
