package dev.propolis.as.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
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

  @Test
  void aFileThatIsLockedDoesNotPassForRecovered(@TempDir Path folder) throws Exception {
    Path file = Files.write(folder.resolve("propolis.mv.db"), new byte[3 * 4096]);

    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      assertThat(channel.tryLock()).isNotNull();

      assertThatThrownBy(() -> H2File.recoverLastCommits(file)).isInstanceOf(H2File.InUse.class);
    }
  }

  @Test
  void aFileThatCannotBeReadDoesNotPassForRecovered(@TempDir Path folder) throws Exception {
    // Reading a folder fails as a bad disk does. Its entry gives it a size on every file system.
    Path file = Files.createDirectories(folder.resolve("propolis.mv.db/entry")).getParent();

    assertThatThrownBy(() -> H2File.recoverLastCommits(file))
        .isExactlyInstanceOf(FileSystemException.class);
  }
}
