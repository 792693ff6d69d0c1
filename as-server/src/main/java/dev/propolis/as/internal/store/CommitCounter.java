package dev.propolis.as.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How many commits the database is known to have on its disk. H2 opens a file that is cut short as
 * it was some commits earlier, and cannot tell that itself.
 *
 * <p>It is written after the database, so a kill can leave it behind, and never ahead.
 */
final class CommitCounter {
  private static final Pattern PATTERN = Pattern.compile("propolis commits 1 (\\d{18})\n");

  private final Path file;
  private long highest;
  private boolean isWritten;

  CommitCounter(Path file) {
    this.file = file;
  }

  /** Returns nothing if there is no file, as beside a backup that has been restored. */
  synchronized OptionalLong read() throws IOException {
    if (Files.notExists(file)) {
      return OptionalLong.empty();
    }
    Matcher text = PATTERN.matcher(Files.readString(file, ISO_8859_1));
    if (!text.matches()) {
      throw new IOException(file + " is damaged, or has an unknown version");
    }
    highest = Long.parseLong(text.group(1));
    return OptionalLong.of(highest);
  }

  synchronized long highest() {
    return highest;
  }

  /**
   * Notes that this many commits are on the disk.
   *
   * @param sync whether the note must outlast a power cut too
   */
  synchronized void raise(long commits, boolean sync) throws IOException {
    highest = Math.max(highest, commits);
    byte[] text =
        String.format(Locale.ROOT, "propolis commits 1 %018d\n", highest).getBytes(ISO_8859_1);
    if (!isWritten || Files.notExists(file)) {
      SecretFile.replace(file, text);
      isWritten = true;
      return;
    }
    // In place and within one sector, so it needs no free space and cannot be torn.
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), sync ? "rwd" : "rw")) {
      out.write(text);
    }
  }
}
