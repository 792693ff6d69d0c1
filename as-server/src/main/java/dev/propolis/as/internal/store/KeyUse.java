package dev.propolis.as.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that says that the master key has a database. It lies outside the data folder, so a start
 * after the loss of that whole folder differs from a first start.
 */
final class KeyUse {
  private static final Logger LOG = LoggerFactory.getLogger(KeyUse.class);
  private static final String SUFFIX = ".used";
  private static final String TEXT =
      "While this file exists, Propolis does not start a new site in place of a lost database.\n";

  /** The second is for a master key on a read-only mount. */
  private final List<Path> places;

  KeyUse(Path masterKey, Path dataFolder) {
    places = List.of(Path.of(masterKey + SUFFIX), Path.of(dataFolder.normalize() + SUFFIX));
  }

  Optional<Path> find() {
    return places.stream().filter(Files::exists).findFirst();
  }

  /** Belongs after the site's keys are on the disk. */
  void note() {
    if (find().isEmpty() && places.stream().noneMatch(KeyUse::write)) {
      LOG.warn(
          "Neither of {} can be written, so the loss of the whole data folder would look like a first start. Create one of them",
          Printable.of(places.toString()));
    }
  }

  private static boolean write(Path file) {
    try {
      SecretFile.replace(file, TEXT.getBytes(UTF_8));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
