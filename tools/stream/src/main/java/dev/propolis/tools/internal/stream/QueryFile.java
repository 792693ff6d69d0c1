package dev.propolis.tools.internal.stream;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.Query;
import dev.propolis.query.QueryException;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.storage.internal.SavedText;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** A query in a file, and the {@code --input} arguments that name its streams. */
final class QueryFile {
  /** A file of one source's events. */
  record Input(StreamDeclaration stream, Path file) {}

  // Enough for the longest query in UTF-16, so that the parser names the limit.
  private static final int MAX_BYTES = 1 << 16;

  private QueryFile() {}

  static Query read(Path file) throws IOException, CommandException {
    if (Files.isDirectory(file)) {
      throw new CommandException(Printable.of(file.toString()) + " is a folder");
    }
    try (InputStream text = Files.newInputStream(file)) {
      return Query.parse(SavedText.decode(text.readNBytes(MAX_BYTES)));
    } catch (QueryException e) {
      throw new CommandException(Printable.of(file.toString()) + ": " + e.getMessage());
    }
  }

  static Input input(Query query, String argument) throws CommandException {
    String[] parts = argument.split("=", 2);
    for (StreamDeclaration stream : query.streams()) {
      if (parts.length == 2 && !parts[1].isEmpty() && stream.name().equalsIgnoreCase(parts[0])) {
        return new Input(stream, Path.of(parts[1]));
      }
    }
    throw new CommandException(
        "--input "
            + Printable.of(argument)
            + " is not STREAM=FILE for a stream that the query reads: "
            + query.streams().stream()
                .map(StreamDeclaration::name)
                .collect(Collectors.joining(", ")));
  }
}
