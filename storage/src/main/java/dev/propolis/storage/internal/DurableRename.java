package dev.propolis.storage.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The last step of replacing a file, after which a power cut cannot bring the old one back. */
public final class DurableRename {
  private DurableRename() {}

  /** Puts {@code written}, whose content is already on disk, in place at once or not at all. */
  public static void replace(Path written, Path target) throws IOException {
    Files.move(written, target, StandardCopyOption.ATOMIC_MOVE);
    syncFolder(requireNonNull(target.toAbsolutePath().getParent()));
  }

  /** Puts the names of the folder's files on the disk. Windows cannot open a folder to do that. */
  public static void syncFolder(Path folder) throws IOException {
    if (OwnerOnly.isPosix(folder)) {
      try (FileChannel entries = FileChannel.open(folder)) {
        entries.force(true);
      }
    }
  }
}
