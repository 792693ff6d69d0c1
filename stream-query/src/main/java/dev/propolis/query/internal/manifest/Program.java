package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
    boolean partitioned,
    Optional<LookupTable> table) {
  public static final int MAX_NODES = 64;

  /** What stands before the columns in a paced query's rows, to order them and to name them. */
  public static final List<Field> PACED_KEY = List.of(Field.SENT_AT, Field.SOURCE, Field.ORDINAL);

  /**
   * A stream, with the fields that the steps read.
   *
   * @param timeColumn empty if events are timed by their messages
   * @param lateness in milliseconds
   * @param zone that of times in JSON that have no offset
   */
  public record Input(
      String name,
      String filter,
      String timeColumn,
      long lateness,
      Zone zone,
      List<Field> fields) {}

  /**
   * A column of a stream's rows, and where the TA gets it. No query can spell the names of those
   * that come from the envelope.
   *
   * @param nullable whether it has a word before it that is 1 for NULL. If not, NULL is out of
   *     range
   * @param path the members that lead to it in JSON, or none if it is the member of its name
   * @param level of a topic, from 1, or 0 for all of it
   */
  public record Field(
      Column column, Origin origin, boolean nullable, List<String> path, int level) {
    public static final Field SOURCE = filledIn(Origin.SOURCE, "source", ColumnType.varchar(64));
    public static final Field SENT_AT = filledIn(Origin.SENT_AT, "sent_at", ColumnType.TIMESTAMP);

    /** The message's sequence in its run times 65,536, plus the event's place in the message. */
    public static final Field ORDINAL = filledIn(Origin.ORDINAL, "ordinal", ColumnType.BIGINT);

    /** Where a value comes from. */
    public enum Origin {
      PAYLOAD,
      SOURCE,
      TOPIC,
      SENT_AT,
      ORDINAL
    }

    public static Field member(Column column, boolean nullable, List<String> path) {
      return new Field(column, Origin.PAYLOAD, nullable, List.copyOf(path), 0);
    }

    public static Field topic(int level, int bytes) {
      return new Field(
          new Column("\0topic" + level, ColumnType.varchar(bytes)),
          Origin.TOPIC,
          true,
          List.of(),
          level);
    }

    private static Field filledIn(Origin origin, String name, ColumnType type) {
      return new Field(new Column("\0" + name, type), origin, false, List.of(), 0);
    }

    /** Returns the words that it takes in a row. */
    public int words() {
      return Cells.words(column.type()) + (nullable ? 1 : 0);
    }
  }

  /** Returns the words in a row of the result. */
  public int width() {
    return keyWords() + Cells.words(columns) + nullable.size();
  }

  /** Returns the words that stand before the result's columns. */
  public int keyWords() {
    return windows.isPaced() ? PACED_KEY.stream().mapToInt(Field::words).sum() : 0;
  }

  public long greatestLateness() {
    return streams.stream().mapToLong(Input::lateness).max().orElse(0);
  }

  /** Whether a window's rows depend on the windows before it. */
  public boolean keepsState() {
    return steps.stream().anyMatch(Step::keepsState);
  }

  /** Whether the steps run for a window without events too. */
  public boolean runsWhenEmpty() {
    return windows.isPaced() || Step.runWhenEmpty(steps);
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
