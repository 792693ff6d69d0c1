package dev.propolis.extension.internal.as;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
    Path folder = Files.createDirectories(requireNonNull(path.getParent()));
    Path temporary = path.resolveSibling(path.getFileName() + ".new");
    Files.writeString(
        temporary,
        text,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.WRITE,
        StandardOpenOption.SYNC);
    Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    // Otherwise a power cut could bring the old file back, and with it a revoked client.
    try (FileChannel entries = FileChannel.open(folder, StandardOpenOption.READ)) {
      entries.force(true);
    }
  }
}
