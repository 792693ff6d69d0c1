package dev.propolis.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.tools.internal.common.StackFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientFilesTest {
  @TempDir Path root;

  @Test
  void fileOfAnotherClientIsNeverTaken() throws Exception {
    StackFolder folder = new StackFolder(root);
    Path own = ClientFiles.toWrite(folder, "bed 1");
    Files.writeString(own, "client.id=bed 1\n");
    // As a file system that ignores case would have it.
    Files.createSymbolicLink(own.resolveSibling("Bed 1.properties"), own);

    assertThat(ClientFiles.of(folder, "bed 1")).isEqualTo(own);
    assertThatThrownBy(() -> ClientFiles.toWrite(folder, "Bed 1"))
        .hasMessageContaining("the file of the client 'bed 1'");
  }

  @Test
  void nameCannotLeaveTheFolder() {
    assertThatThrownBy(() -> ClientFiles.of(new StackFolder(root), "a/../../b"))
        .hasMessageContaining("a name must be");
  }
}
