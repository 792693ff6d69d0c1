package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.stream.Column;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the TA computes. Its nodes are numbered from 0: first the streams, then the steps.
 *
 * @param columns those of the result, which is the last node's rows
 */
public record Program(
    Windowing windows, List<Input> streams, List<Step> steps, List<Column> columns) {
  public static final int MAX_NODES = 64;

  /** A stream, with the columns that the steps read. */
  public record Input(String name, String filter, String timeColumn, List<Column> columns) {}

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
}
