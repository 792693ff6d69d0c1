package dev.propolis.as.internal.store;

import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.DatabaseSettings;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.storage.internal.SecretFile;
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
  private static final String COUNTER_FILE = DATABASE_NAME + ".commits";
  private static final String ACCEPTANCE_FILE = "accept-older-database";
  private static final Set<PosixFilePermission> OWNER_ONLY_FOLDER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> OWNER_ONLY_FILE =
      PosixFilePermissions.fromString("rw-------");

  private final Path folder;

  private DataFolder(Path folder) {
    this.folder = folder;
  }

  static DataFolder prepare(Path folder) {
    try {
      Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY_FOLDER));
      Path real = folder.toRealPath();
      // H2 would read it as a separator, and put the keys in another folder.
      if (real.toString().contains("\\")) {
        throw new BadSettingException(DatabaseSettings.DATA_DIR, "cannot contain a backslash");
      }
      restrict(real);
      return new DataFolder(real);
    } catch (IOException e) {
      throw new BadSettingException(
          DatabaseSettings.DATA_DIR,
          "does not name a folder that this user can own: " + Printable.of(e.toString()));
    } catch (UnsupportedOperationException e) {
      throw new BadSettingException(
          DatabaseSettings.DATA_DIR, "must be on a file system with POSIX permissions");
    }
  }

  Path database() {
    return folder.resolve(DATABASE_FILE);
  }

  /** H2 adds the suffix itself. */
  Path nameForH2() {
    return folder.resolve(DATABASE_NAME);
  }

  Path counter() {
    return folder.resolve(COUNTER_FILE);
  }

  /** The operator creates this file to start once on a database that lacks its last changes. */
  Path acceptance() {
    return folder.resolve(ACCEPTANCE_FILE);
  }

  /** Makes the database's file if there is none, and makes it private. */
  void prepareDatabase() throws IOException {
    if (Files.notExists(database())) {
      // Durably, or a power cut could leave a counter without its database.
      SecretFile.replace(database(), new byte[0]);
    }
    Files.setPosixFilePermissions(database(), OWNER_ONLY_FILE);
  }

  private static void restrict(Path folder) throws IOException {
    if (Files.getPosixFilePermissions(folder).equals(OWNER_ONLY_FOLDER)) {
      return;
    }
    // Closing a shared folder, named by mistake, would lock its other users out.
    try (Stream<Path> entries = Files.list(folder)) {
      if (entries.anyMatch(
          entry ->
              Stream.of(DATABASE_FILE, COUNTER_FILE, ACCEPTANCE_FILE).noneMatch(entry::endsWith))) {
        throw new BadSettingException(
            DatabaseSettings.DATA_DIR,
            "names a folder that holds other files and is open to other users; name a new folder, or give this one mode 700");
      }
    }
    Files.setPosixFilePermissions(folder, OWNER_ONLY_FOLDER);
  }
}
