package dev.propolis.extension.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateFolderTest {
  @TempDir Path extension;
  @TempDir Path data;

  @Test
  void newStateGoesAmongTheBrokersData() throws Exception {
    assertThat(StateFolder.choose(extension, data))
        .isEqualTo(data.resolve("propolis"))
        .isDirectory();
    assertThat(extension).isEmptyDirectory();
  }

  @Test
  void stateInTheExtensionsFolderStaysInUse() throws Exception {
    Path stored = Files.createDirectory(extension.resolve("state"));
    assertThat(StateFolder.choose(extension, data)).isEqualTo(stored);
    assertThat(data).isEmptyDirectory();
  }

  @Test
  void doubtAboutWhichIsTheStateStopsTheStart() throws Exception {
    Files.createSymbolicLink(extension.resolve("state"), data.resolve("not mounted"));
    assertThatThrownBy(() -> StateFolder.choose(extension, data))
        .hasMessageContaining("cannot be made");
    Files.createDirectory(data.resolve("propolis"));
    assertThatThrownBy(() -> StateFolder.choose(extension, data)).hasMessageContaining("both");
  }
}
