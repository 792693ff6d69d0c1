package dev.propolis.as.internal.store;

import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.DatabaseSettings;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** The folder that holds the embedded database. Only its owner gets in. */
final class DataFolder {
  private static final String DATABASE_NAME = "propolis";
  private static final String DATABASE_FILE = DATABASE_NAME + ".mv.db";
  private static final Set<PosixFilePermission> OWNER_ONLY_FOLDER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> OWNER_ONLY_FILE =
      PosixFilePermissions.fromString("rw-------");

  private DataFolder() {}

  /** Makes the folder ready, and returns the database's path as H2 wants it: without a suffix. */
  static Path prepare(Path folder) {
    try {
      Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY_FOLDER));
      Path real = folder.toRealPath();
      // H2 would read it as a separator, and put the keys in another folder.
      if (real.toString().contains("\\")) {
        throw new BadSettingException(DatabaseSettings.DATA_DIR, "cannot contain a backslash");
      }
      restrict(real);
      Path file = real.resolve(DATABASE_FILE);
      if (Files.notExists(file)) {
        Files.createFile(file);
      }
      Files.setPosixFilePermissions(file, OWNER_ONLY_FILE);
      return real.resolve(DATABASE_NAME);
    } catch (IOException e) {
      throw new BadSettingException(
          DatabaseSettings.DATA_DIR,
          "does not name a folder that this user can own: " + Printable.of(e.toString()));
    } catch (UnsupportedOperationException e) {
      throw new BadSettingException(
          DatabaseSettings.DATA_DIR, "must be on a file system with POSIX permissions");
    }
  }

  private static void restrict(Path folder) throws IOException {
    if (Files.getPosixFilePermissions(folder).equals(OWNER_ONLY_FOLDER)) {
      return;
    }
    // Closing a shared folder, named by mistake, would lock its other users out.
    try (Stream<Path> entries = Files.list(folder)) {
      if (entries.anyMatch(entry -> !entry.endsWith(DATABASE_FILE))) {
        throw new BadSettingException(
            DatabaseSettings.DATA_DIR,
            "names a folder that holds other files and is open to other users; name a new folder, or give this one mode 700");
      }
    }
    Files.setPosixFilePermissions(folder, OWNER_ONLY_FOLDER);
  }
}
