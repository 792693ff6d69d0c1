package dev.propolis.tools.internal.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.storage.internal.DurableRename;
import dev.propolis.storage.internal.OwnerOnly;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.file.PathUtils;

/** Files and folders that only their owner can read. */
public final class PrivateFiles {
  private PrivateFiles() {}

  public static Path createFolder(Path folder) throws IOException {
    return Files.isDirectory(folder)
        ? folder
        : Files.createDirectories(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  public static void write(Path file, String text) throws IOException {
    write(file, text.getBytes(UTF_8));
  }

  /** Replaces the file at once or not at all. */
  public static void write(Path file, byte[] content) throws IOException {
    createFolder(requireNonNull(file.getParent()));
    SecretFile.replace(file, content);
  }

  /** Fails if the file exists. */
  public static void createEmpty(Path file) throws IOException {
    Files.createFile(file, OwnerOnly.attributes(file));
  }

  /** Puts the names of the folder's files on the disk. */
  public static void syncFolder(Path folder) throws IOException {
    DurableRename.syncFolder(folder);
  }

  /** Deletes a file or a folder with all that it holds. It follows no link. */
  public static void deleteTree(Path root) throws IOException {
    if (Files.exists(root)) {
      PathUtils.delete(root);
    }
  }

  /** Returns the text of a properties file with these settings, in their order. */
  public static String properties(List<Map.Entry<String, Object>> settings) {
    return settings.stream()
        .map(
            setting ->
                setting.getKey()
                    + "="
                    + setting
                        .getValue()
                        .toString()
                        .replace("\\", "\\\\")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                    + "\n")
        .collect(Collectors.joining());
  }
}
