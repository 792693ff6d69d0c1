package dev.propolis.query.internal.plan;

import dev.propolis.query.internal.manifest.Program;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * What {@code CREATE STREAM} says.
 *
 * @param time the name of the column with the event's time, or empty if its message has that
 * @param fields the declared columns, then those of the message that the query may ask for
 */
public record DeclaredStream(
    String name,
    List<Program.Field> declared,
    String topic,
    String time,
    Duration lateness,
    ZoneId zone,
    Optional<String> role,
    List<Program.Field> fields) {
  /** Returns the place among the fields of an event's time. */
  public int timePlace() {
    return time.isEmpty()
        ? fields.indexOf(Program.Field.SENT_AT)
        : declared.stream().map(field -> field.column().name()).toList().indexOf(time);
  }
}
