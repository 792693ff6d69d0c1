package dev.propolis.extension.internal;

import dev.propolis.extension.internal.config.StartException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses where the extension keeps what must outlive the broker's process. */
final class StateFolder {
  private static final Logger LOG = LoggerFactory.getLogger(StateFolder.class);

  private StateFolder() {}

  /**
   * Returns a folder among HiveMQ's data, which is what containers keep and backups copy, unless
   * the extension's own folder has one.
   */
  static Path choose(Path extensionHome, Path brokerData) throws StartException {
    Path own = extensionHome.resolve("state");
    Path amongData = brokerData.resolve("propolis");
    // A link that leads nowhere counts too, or a disk that is not mounted would pass for a first
    // start.
    boolean hasOwn = Files.exists(own, LinkOption.NOFOLLOW_LINKS);
    if (hasOwn && Files.exists(amongData)) {
      throw new StartException(
          "both %s and %s exist; move away the one that does not hold this broker's latest state"
              .formatted(own, amongData));
    }
    Path chosen = hasOwn ? own : amongData;
    try {
      if (!Files.isDirectory(chosen)) {
        Files.createDirectories(chosen);
      }
    } catch (IOException e) {
      throw new StartException("the state folder " + chosen + " cannot be made: " + e);
    }
    LOG.info("Propolis keeps its state in {}", chosen);
    return chosen;
  }
}
