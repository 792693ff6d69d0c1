package dev.propolis.query;

import dev.propolis.protocol.stream.Column;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A stream, as {@code CREATE STREAM} declares it.
 *
 * @param topic the filter of the sealed topics on which its sources publish
 * @param timeColumn the column that holds an event's time, or empty if events are timed by their
 *     messages
 * @param lateness how far a source's watermark stays behind its newest event
 * @param role the role whose clients are its sources
 * @param notNull the columns that must have a value. The time is always among them
 * @param paths the members that lead to a column in JSON, where it is not the member of its own
 *     name. An array's index is a member of digits
 * @param timezone that of the times in JSON that have no offset
 */
public record StreamDeclaration(
    String name,
    List<Column> columns,
    String topic,
    String timeColumn,
    Duration lateness,
    Optional<String> role,
    Set<String> notNull,
    Map<String, List<String>> paths,
    ZoneId timezone) {
  /** Copies the collections. */
  public StreamDeclaration {
    columns = List.copyOf(columns);
    notNull =
        Stream.concat(notNull.stream(), Stream.of(timeColumn).filter(time -> !time.isEmpty()))
            .collect(Collectors.toUnmodifiableSet());
    paths =
        paths.entrySet().stream()
            .collect(
                Collectors.toUnmodifiableMap(
                    Map.Entry::getKey, path -> List.copyOf(path.getValue())));
  }

  /** Declares a stream in UTC whose columns have no paths, and can be NULL. */
  public StreamDeclaration(
      String name,
      List<Column> columns,
      String topic,
      String timeColumn,
      Duration lateness,
      Optional<String> role) {
    this(name, columns, topic, timeColumn, lateness, role, Set.of(), Map.of(), ZoneOffset.UTC);
  }

  /** Returns the place of the time among the columns, or -1 if it has none. */
  public int timeIndex() {
    return columns.stream().map(Column::name).toList().indexOf(timeColumn);
  }

  /** Returns the declaration in SQL. */
  @Override
  public String toString() {
    return "CREATE STREAM %s (%s)\n  WITH (topic = %s%s, lateness = '%sms'%s%s);"
        .formatted(
            Expression.quoteName(name),
            columns.stream().map(this::definition).collect(Collectors.joining(", ")),
            Expression.quoteText(topic),
            setting("time", timeColumn),
            Long.toString(lateness.toMillis()),
            setting("timezone", timezone.equals(ZoneOffset.UTC) ? "" : timezone.getId()),
            role.map(text -> ", role = " + Expression.quoteText(text)).orElse(""));
  }

  private String definition(Column column) {
    String path =
        paths.getOrDefault(column.name(), List.of()).stream()
            .map(member -> member.contains("\"") ? "['" + member + "']" : ".\"" + member + '"')
            .collect(Collectors.joining());
    return Expression.quoteName(column.name())
        + " "
        + column.type()
        + (notNull.contains(column.name()) && !column.name().equals(timeColumn) ? " NOT NULL" : "")
        + (path.isEmpty() ? "" : " PATH " + Expression.quoteText("$" + path));
  }

  private static String setting(String name, String value) {
    return value.isEmpty() ? "" : ", " + name + " = " + Expression.quoteText(value);
  }
}
