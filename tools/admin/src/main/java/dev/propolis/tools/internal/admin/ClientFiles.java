package dev.propolis.tools.internal.admin;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Finds the clients' properties files, which bear their names. */
public final class ClientFiles {
  private ClientFiles() {}

  /**
   * Returns a client's file, unless that is another's. On a file system that ignores case, two
   * names can lead to one file.
   */
  public static Path of(StackFolder folder, String name) throws IOException, CommandException {
    Path file = folder.clients().resolve(Administrator.checkClientName(name) + ".properties");
    String owner = ownerOf(file);
    if (!owner.isEmpty() && !owner.equals(name)) {
      throw new CommandException(
          "%s is the file of the client '%s'; move it away, or choose another name"
              .formatted(file, Printable.of(owner)));
    }
    return file;
  }

  /** As {@link #of}, having checked all that could keep a secret from the disk. */
  static Path toWrite(StackFolder folder, String name) throws IOException, CommandException {
    Path file = of(folder, name);
    Administrator.requireWritable(folder.clients());
    return file;
  }

  private static String ownerOf(Path file) throws IOException, CommandException {
    Properties settings = new Properties();
    if (Files.exists(file)) {
      try {
        settings.load(new StringReader(SmallFiles.read(file, SmallFiles.MAX_SIZE)));
      } catch (IllegalArgumentException e) {
        throw new CommandException(file + " is not a properties file");
      }
    }
    return settings.getProperty("client.id", "").strip();
  }
}
