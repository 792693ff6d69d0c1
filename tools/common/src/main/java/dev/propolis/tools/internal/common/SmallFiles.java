package dev.propolis.tools.internal.common;

import dev.propolis.storage.internal.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that a user names, up to a limit. */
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
}
