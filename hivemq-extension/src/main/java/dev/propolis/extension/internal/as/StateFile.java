package dev.propolis.extension.internal.as;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.storage.internal.DurableRename;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file in which the extension keeps something across restarts, such as what the AS has said. */
public final class StateFile {
  private static final Logger LOG = LoggerFactory.getLogger(StateFile.class);

  /** Takes a file's text. */
  public interface Loader {
    void load(String text) throws FormatException;
  }

  private final Path path;
  private boolean failing;

  public StateFile(Path path) {
    this.path = path;
  }

  public Path path() {
    return path;
  }

  /** Gives {@code loader} the text, if there is one. A failure is logged with its consequence. */
  public void load(String consequence, Loader loader) {
    try {
      Optional<String> saved = read();
      if (saved.isPresent()) {
        loader.load(saved.get());
      }
    } catch (IOException | FormatException e) {
      LOG.warn("Propolis ignores {}, {}: {}", path, consequence, Causes.describe(e));
    }
  }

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

  /** Returns whether it could {@link #replace} the text. Of several failures, it logs the first. */
  public synchronized boolean tryReplace(String text) {
    try {
      replace(text);
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("Propolis cannot save {}: {}", path, Causes.describe(e));
      }
      failing = true;
    }
    return !failing;
  }
}
