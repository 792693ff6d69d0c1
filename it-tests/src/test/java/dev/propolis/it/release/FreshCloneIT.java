package dev.propolis.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.it.cli.DemoIT;
import dev.propolis.it.support.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreshCloneIT {
  /** The clone has the last commit, and none of the changes since. */
  @Test
  void demoBuildsAndRunsInAPathWithASpace(@TempDir Path temp) throws Exception {
    assumeTrue(Files.exists(Program.ROOT.resolve(".git")), "this is not a git checkout");
    Path clone = temp.resolve("a folder/fresh clone");
    try (Program git =
        new Program(
            new ProcessBuilder(
                "git", "clone", "--depth=1", "file://" + Program.ROOT, clone.toString()))) {
      git.finish(Program.PATIENCE).succeeded();
    }
    ProcessBuilder command = new ProcessBuilder("./propolis", "demo").directory(clone.toFile());
    command.environment().put("JDK_JAVA_OPTIONS", Program.QUICK_START);
    try (Program demo = new Program(command)) {
      assertThat(demo.finish(Duration.ofMinutes(15)).succeeded().stdout())
          .contains("a generated signal", "the TEE simulator", "all 5400 samples arrived intact")
          .contains(DemoIT.STAGES);
    }
  }
}
