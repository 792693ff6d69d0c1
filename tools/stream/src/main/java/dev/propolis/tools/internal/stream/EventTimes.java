package dev.propolis.tools.internal.stream;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.input.Events;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a time to the events of a stream that declares none, since every batch has a time column.
 */
final class EventTimes {
  private static final String ADDED = "(time)";

  private EventTimes() {}

  /**
   * Returns the stream as if the file's column of that name, or the member at that path, were its
   * time.
   */
  static StreamDeclaration fromColumn(StreamDeclaration stream, String name)
      throws CommandException {
    for (Column column : stream.columns()) {
      if (column.name().equalsIgnoreCase(name)) {
        if (!column.type().equals(ColumnType.TIMESTAMP)) {
          throw new CommandException(
              "--time-column: the column "
                  + column.name()
                  + " of "
                  + stream.name()
                  + " is not a TIMESTAMP");
        }
        return timed(stream, column.name(), stream.paths());
      }
    }
    Map<String, List<String>> paths = new HashMap<>(stream.paths());
    if (name.startsWith("$.")) {
      paths.put(name, List.of(name.substring(2).split("\\.", -1)));
    }
    try {
      return timed(stream, name, paths);
    } catch (IllegalArgumentException e) {
      throw new CommandException("--time-column: " + e.getMessage());
    }
  }

  /** Returns the stream with a last column for the time that {@link #stamped} adds. */
  static StreamDeclaration added(StreamDeclaration stream) {
    return timed(stream, ADDED, stream.paths());
  }

  static Events stamped(Events events, Supplier<Instant> time) {
    return () -> {
      @Nullable Object[] event = events.next();
      if (event == null) {
        return null;
      }
      @Nullable Object[] longer = Arrays.copyOf(event, event.length + 1);
      longer[event.length] = time.get();
      return longer;
    };
  }

  private static StreamDeclaration timed(
      StreamDeclaration stream, String time, Map<String, List<String>> paths) {
    Set<Column> columns = new LinkedHashSet<>(stream.columns());
    columns.add(new Column(time, ColumnType.TIMESTAMP));
    return new StreamDeclaration(
        stream.name(),
        List.copyOf(columns),
        stream.topic(),
        time,
        Duration.ZERO,
        stream.role(),
        stream.notNull(),
        paths,
        stream.timezone());
  }
}
