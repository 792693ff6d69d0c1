package dev.propolis.tools.internal.stream.input;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.input.Lines.Line;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events of a stream in a file of separated text or JSON. It holds a few at a time. */
public final class EventFile implements Events {
  private static final int MOST_ROWS_AHEAD = 10_000;

  private final String name;
  private final Lines lines;
  private final Rows rows;
  private final Values values;
  private final Deque<Row> ahead = new ArrayDeque<>();
  private final boolean skipBadRows;
  private final Consumer<String> notices;
  private long skipped;
  private boolean empty = true;

  private EventFile(
      String name,
      Lines lines,
      Shape shape,
      ZoneId zone,
      InputSettings options,
      Consumer<String> notices)
      throws CommandException {
    this.name = name;
    this.lines = lines;
    this.notices = notices;
    values = new Values(shape, options, requireNonNullElse(options.timeZone(), zone));
    skipBadRows = options.skipBadRows();
    try {
      rows =
          rowsOf(lines, shape, options.skipLines(), notice -> notices.accept(name + ": " + notice));
    } catch (BadValue | IOException e) {
      throw new CommandException(name + ": " + e.getMessage());
    }
  }

  /**
   * Opens the file, or stdin for {@code -}. {@code notices} hears of each line that is left out.
   */
  public static EventFile open(
      Path file, StreamDeclaration stream, InputSettings options, Consumer<String> notices)
      throws IOException, CommandException {
    return open(
        file,
        new Shape(stream.columns(), stream.notNull(), stream.paths()),
        stream.timezone(),
        options,
        notices);
  }

  /**
   * Returns the rows of a small file in their order, with the values of {@link Events#next}. They
   * need no time.
   *
   * @param notNull the names of the columns that must have a value
   */
  public static List<List<@Nullable Object>> readRows(
      Path file, List<Column> columns, Set<String> notNull, Consumer<String> notices)
      throws IOException, CommandException {
    List<List<@Nullable Object>> all = new ArrayList<>();
    try (EventFile table =
        open(
            file,
            new Shape(columns, notNull, Map.of()),
            ZoneOffset.UTC,
            InputSettings.DEFAULT,
            notices)) {
      for (@Nullable Object[] row = table.next(); row != null; row = table.next()) {
        all.add(Arrays.asList(row));
      }
    }
    return all;
  }

  private static EventFile open(
      Path file, Shape shape, ZoneId zone, InputSettings options, Consumer<String> notices)
      throws IOException, CommandException {
    boolean stdin = file.toString().equals("-");
    String name = stdin ? "stdin" : Printable.of(file.toString());
    if (!stdin && Files.isDirectory(file)) {
      throw new CommandException(name + " is a folder");
    }
    InputStream input = stdin ? System.in : Files.newInputStream(file);
    try {
      return new EventFile(name, new Lines(input), shape, zone, options, notices);
    } catch (IOException | CommandException e) {
      input.close();
      throw e;
    }
  }

  private static Rows rowsOf(Lines lines, Shape shape, int skipLines, Consumer<String> notices)
      throws IOException, BadValue {
    Line first = lines.peek();
    while (first != null && first.number() <= skipLines) {
      var unused = lines.next();
      first = lines.peek();
    }
    if (first != null && JsonRows.startsAt(first)) {
      return new JsonRows(lines, first, shape);
    }
    Opening opening = Opening.read(lines, shape);
    opening.titles().forEach(line -> notices.accept(line + " is before the table, and is ignored"));
    lines.unread(opening.rows());
    return new SeparatedRows(lines, opening.layout(), notices);
  }

  public String name() {
    return name;
  }

  @Override
  public @Nullable Object @Nullable [] next() throws CommandException {
    for (Row row = nextRow(); row != null; row = nextRow()) {
      try {
        @Nullable Object[] event = values.of(row);
        empty = false;
        return event;
      } catch (BadValue e) {
        onBadRow(name + ": " + row.place() + ": " + e.getMessage());
      }
    }
    if (empty && skipped > 0) {
      throw new CommandException(name + ": every row is bad");
    } else if (empty) {
      notices.accept(name + " holds no events");
    } else {
      values.remarks().forEach(remark -> notices.accept(name + ": " + remark));
    }
    return null;
  }

  private void onBadRow(String message) throws CommandException {
    if (!skipBadRows) {
      throw new CommandException(message);
    }
    notices.accept(message);
    skipped++;
  }

  private @Nullable Row nextRow() throws CommandException {
    try {
      Row row = ahead.isEmpty() ? rows.next() : ahead.remove();
      if (row != null && values.isOpen(row)) {
        readAhead(row);
      }
      return row;
    } catch (IOException e) {
      throw new CommandException(name + ": " + CommandException.describe(e));
    }
  }

  /** A later 0,5 shows what 1,234 means, and a later 13/02/2024 what 01/02/2024 does. */
  private void readAhead(Row open) throws IOException {
    values.learnFrom(open);
    while (values.isOpen(open) && ahead.size() < MOST_ROWS_AHEAD) {
      Row row = rows.next();
      if (row == null) {
        return;
      }
      ahead.add(row);
      values.learnFrom(row);
    }
  }

  @Override
  public void close() throws IOException {
    if (skipped > 0) {
      notices.accept(name + ": bad rows skipped: " + skipped);
    }
    lines.close();
  }
}
