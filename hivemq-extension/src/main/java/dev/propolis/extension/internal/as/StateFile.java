package dev.propolis.extension.internal.as;

import static java.util.Objects.requireNonNull;

import dev.propolis.storage.internal.DurableRename;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** A file in which the extension keeps what the AS has said, for starts while the AS is down. */
public record StateFile(Path path) {
  /** Returns the text, or nothing if none was ever saved. */
  public Optional<String> read() throws IOException {
    try {
      return Optional.of(Files.readString(path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /** Replaces the text whole, or not at all. */
  public void replace(String text) throws IOException {
    Files.createDirectories(requireNonNull(path.getParent()));
    Path temporary = path.resolveSibling(path.getFileName() + ".new");
    Files.writeString(
        temporary,
        text,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.WRITE,
        StandardOpenOption.SYNC);
    // A power cut must not bring the old file back, and with it a revoked client.
    DurableRename.replace(temporary, path);
  }
}
