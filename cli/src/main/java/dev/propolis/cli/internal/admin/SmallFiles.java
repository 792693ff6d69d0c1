package dev.propolis.cli.internal.admin;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.PrivateFiles;
import dev.propolis.protocol.internal.wire.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files that commands read, and those that take a secret which the server shows only once. */
public final class SmallFiles {
  /** Of a certificate chain or a properties file. */
  public static final int MAX_SIZE = 64 * 1024;

  private SmallFiles() {}

  public static String read(Path file, int maxSize) throws IOException, CommandException {
    return SavedText.decode(bytes(file, maxSize));
  }

  public static byte[] bytes(Path file, int maxSize) throws IOException, CommandException {
    if (Files.isDirectory(file)) {
      throw new CommandException(file + " is a folder, not a file");
    }
    try (InputStream input = Files.newInputStream(file)) {
      byte[] content = input.readNBytes(maxSize + 1);
      if (content.length > maxSize) {
        throw new CommandException(file + " is larger than " + maxSize + " bytes");
      }
      return content;
    }
  }

  /** Returns a file for a secret, having checked all that could keep the secret from the disk. */
  static Path prepare(Path folder, String name, String suffix)
      throws IOException, CommandException {
    Path file = folder.resolve(Administrator.checkName(name) + suffix);
    if (!Files.isWritable(PrivateFiles.createFolder(folder))) {
      throw new AccessDeniedException(folder.toString());
    }
    return file;
  }
}
