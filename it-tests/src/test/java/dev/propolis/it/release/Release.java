package dev.propolis.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The folder that the release profile makes. */
final class Release {
  private Release() {}

  /** Skips the test if the profile is off. */
  static Path folder() {
    String folder = System.getProperty("propolis.release", "");
    assumeTrue(!folder.isEmpty(), "the release is built only with -Prelease");
    return Path.of(folder).normalize();
  }

  static Path find(Path folder, String glob) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
      List<Path> found = new ArrayList<>();
      entries.forEach(found::add);
      assertThat(found).as(glob).hasSize(1);
      return found.get(0);
    }
  }
}
