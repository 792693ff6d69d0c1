package dev.propolis.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class ReadmeIT {
  /** Runs them on the shared stack, and so under names that no other test has. */
  @Test
  void commandsToTryByHandDeliverTheMessage(TestStack stack) throws Exception {
    String script =
        Page.read("README.md")
            .section("Try it by hand")
            .text()
            .lines()
            .map(String::strip)
            .filter(line -> line.startsWith("./propolis") && !line.startsWith("./propolis up"))
            .map(
                line ->
                    line.replace("/tmp/stack", "\"$D\"").replaceAll("nurse|bed1|ward", "readme-$0"))
            .collect(Collectors.joining("\n"));
    ProcessBuilder shell = Program.server("bash", "-ec", script).directory(Program.ROOT.toFile());
    shell.environment().put("D", stack.dir.toString());
    try (Program program = new Program(shell)) {
      assertThat(program.finish(Program.PATIENCE).succeeded().stdout())
          .endsWith("readme-ward/readme-bed1/ecg 72 bpm\n");
    }
  }
}
