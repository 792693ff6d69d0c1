package dev.propolis.tools.internal.stack;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StackSettingsTest {
  @Test
  void anOlderFolderMustBeRemade(@TempDir Path dir) throws Exception {
    StackFolder folder = new StackFolder(dir);
    Files.writeString(
        folder.settings(), "{\"version\":1,\"tee\":\"simulator\",\"as_port\":1,\"broker_port\":2}");

    try (Stack stack = new Stack(folder)) {
      assertThatThrownBy(() -> stack.start(Tee.SIMULATOR, Duration.ofHours(1)))
          .isInstanceOf(CommandException.class)
          .hasMessageContainingAll("version 1", "must be remade");
    }
  }

  @Test
  void aStackThatHasLostItsDatabaseDoesNotStartAsANewSite(@TempDir Path dir) throws Exception {
    StackFolder folder = new StackFolder(dir);
    StackSettings.choose(Tee.SIMULATOR).write(folder.settings());
    Files.writeString(folder.description(), "{}");

    try (Stack stack = new Stack(folder)) {
      assertThatThrownBy(() -> stack.start(Tee.SIMULATOR, Duration.ofHours(1)))
          .isInstanceOf(CommandException.class)
          .hasMessageContainingAll("as/data/propolis.mv.db is missing", "backup");
    }
  }
}
