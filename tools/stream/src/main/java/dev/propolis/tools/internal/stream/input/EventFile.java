package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.input.Lines.Line;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The events of a stream in a file of separated text or JSON Lines. It holds one line at a time.
 */
public final class EventFile implements Events {
  private final String name;
  private final Lines lines;
  private Layout layout;
  private final Values values;
  private final Deque<Line> readAhead;
  private final boolean skipBadRows;
  private final Consumer<String> notices;
  private long skipped;
  private boolean empty = true;

  private EventFile(
      String name,
      Lines lines,
      StreamDeclaration stream,
      InputSettings options,
      Consumer<String> notices)
      throws CommandException {
    this.name = name;
    this.lines = lines;
    this.notices = notices;
    values = new Values(stream.columns(), options);
    skipBadRows = options.skipBadRows();
    Opening opening;
    try {
      opening = Opening.read(lines, stream, options.skipLines());
    } catch (BadValue | IOException e) {
      throw new CommandException(name + ": " + e.getMessage());
    }
    layout = opening.layout();
    readAhead = new ArrayDeque<>(opening.rows());
    opening
        .titles()
        .forEach(
            line -> notices.accept(name + ": " + line + " is before the table, and is ignored"));
  }

  /**
   * Opens the file, or stdin for {@code -}. {@code notices} hears of each line that is left out.
   */
  public static EventFile open(
      Path file, StreamDeclaration stream, InputSettings options, Consumer<String> notices)
      throws IOException, CommandException {
    boolean stdin = file.toString().equals("-");
    String name = stdin ? "stdin" : Printable.of(file.toString());
    if (!stdin && Files.isDirectory(file)) {
      throw new CommandException(name + " is a folder");
    }
    InputStream input = stdin ? System.in : Files.newInputStream(file);
    try {
      return new EventFile(name, new Lines(input), stream, options, notices);
    } catch (IOException | CommandException e) {
      input.close();
      throw e;
    }
  }

  public String name() {
    return name;
  }

  @Override
  public Object @Nullable [] next() throws CommandException {
    for (Line line = nextLine(); line != null; line = nextLine()) {
      try {
        List<String> fields = layout.fields(line.text());
        if (!fields.isEmpty()) {
          Object[] event = values.of(fields);
          empty = false;
          return event;
        }
      } catch (BadValue e) {
        onBadRow(line, e);
      }
    }
    if (empty && skipped > 0) {
      throw new CommandException(name + ": every row is bad");
    } else if (empty) {
      notices.accept(name + " holds no events");
    }
    return null;
  }

  private void onBadRow(Line line, BadValue cause) throws CommandException {
    try {
      Optional<Layout> next = layout.ofNextTable(line.text());
      if (next.isPresent()) {
        layout = next.get();
        return;
      }
    } catch (BadValue e) {
      // Its rows could pass for the first table's, with their values in the wrong columns.
      throw new CommandException(
          name + ": " + line + " starts another table, and " + e.getMessage());
    }
    String message = name + ": " + line + ": " + cause.getMessage();
    if (!skipBadRows) {
      throw new CommandException(message);
    }
    notices.accept(message);
    skipped++;
  }

  private @Nullable Line nextLine() throws CommandException {
    try {
      return readAhead.isEmpty() ? lines.next() : readAhead.remove();
    } catch (IOException e) {
      throw new CommandException(name + ": " + CommandException.describe(e));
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
