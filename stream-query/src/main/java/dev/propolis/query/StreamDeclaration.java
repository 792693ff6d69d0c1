package dev.propolis.query;

import dev.propolis.protocol.stream.Column;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A stream, as {@code CREATE STREAM} declares it.
 *
 * @param topic the filter of the sealed topics on which its sources publish
 * @param timeColumn the column that holds an event's time
 * @param lateness how far a source's watermark stays behind its newest event
 * @param role the role whose clients are its sources
 */
public record StreamDeclaration(
    String name,
    List<Column> columns,
    String topic,
    String timeColumn,
    Duration lateness,
    Optional<String> role) {
  /** Copies the columns. */
  public StreamDeclaration {
    columns = List.copyOf(columns);
  }

  /** Returns the place of the time among the columns. */
  public int timeIndex() {
    return columns.stream().map(Column::name).toList().indexOf(timeColumn);
  }

  /** Returns the declaration in SQL. */
  @Override
  public String toString() {
    return "CREATE STREAM %s (%s)\n  WITH (topic = %s, time = %s, lateness = '%sms'%s);"
        .formatted(
            Expression.quoteName(name),
            columns.stream()
                .map(column -> Expression.quoteName(column.name()) + " " + column.type())
                .collect(Collectors.joining(", ")),
            Expression.quoteText(topic),
            Expression.quoteText(timeColumn),
            Long.toString(lateness.toMillis()),
            role.map(text -> ", role = " + Expression.quoteText(text)).orElse(""));
  }
}
