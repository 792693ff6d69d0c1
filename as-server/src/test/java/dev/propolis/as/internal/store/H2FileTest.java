package dev.propolis.as.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class H2FileTest {
  /** A file is empty for a moment while a backup is copied over it. */
  @ParameterizedTest
  @ValueSource(ints = {0, 4096, 3 * 4096})
  void aFileThatDoesNotOpenIsNotLeftLocked(int zeros, @TempDir Path folder) throws Exception {
    Path file = Files.write(folder.resolve("propolis.mv.db"), new byte[zeros]);

    H2File.isCutShort(file);
    H2File.recoverLastCommits(file);

    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      assertThat(channel.tryLock()).isNotNull();
    }
  }
}
