package dev.propolis.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Command;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Follows the tutorial. The shared stack stands in for its {@code propolis up}. */
@ExtendWith(SharedStack.class)
class TutorialIT {
  /** A name can be registered only once on a stack, so the page's get a prefix. */
  private static final String NAMES = "\\b(bed1|nurse|doctor|monitors|ward)\\b";

  @Test
  void commandsPrintWhatThePageShows(TestStack stack) throws Exception {
    Page written = Page.read("docs/getting-started/tutorial.md");
    Page page =
        new Page(
            written.name(),
            written.text().replace("/tmp/stack", "\"$D\"").replaceAll(NAMES, "tutorial-$0"));
    assertThat(page.blocks("sh")).as("the steps that this test knows").hasSize(8);
    assertThat(page.script("Start a stack")).isEqualTo("./propolis up --dir \"$D\"\n");

    runInThisJvm(stack, page.script("Seal the topics"));
    assertThat(run(stack, page.script("Send a message")))
        .isEqualTo(outputUnder(page, "Send a message"));
    assertThat(runInThisJvm(stack, page.script("Ask who may read"))).startsWith("denied");
    run(stack, page.script("Write a query"));
    runInThisJvm(stack, page.script("Deploy the query"));
    try (Program watch = shell(stack, "exec " + page.script("Watch the results"))) {
      watch.awaitOutput("verifying from");
      run(stack, page.script("Send readings"));
      assertThat(withoutWhatVaries(watch.finish(Program.PATIENCE).succeeded().stdout()))
          .isEqualTo(withoutWhatVaries(outputUnder(page, "Send readings")));
    }
  }

  private static String outputUnder(Page page, String heading) {
    return page.section(heading).blocks("text").get(0);
  }

  /** Drops the manifest's hash from each row's id, and the row's delay. */
  private static String withoutWhatVaries(String rows) {
    return rows.replaceAll("(?m),\\w{16}(-\\d+-\\d+),\\d+$", ",$1");
  }

  /** Saves a JVM's start for each line. No argument of these commands has a space. */
  private static String runInThisJvm(TestStack stack, String commands) throws Exception {
    StringBuilder output = new StringBuilder();
    for (String line : commands.lines().toList()) {
      assertThat(line).startsWith("./propolis ");
      Object[] arguments =
          Stream.of(line.split(" "))
              .skip(1)
              .map(word -> word.replace("'", "").replace("\"$D\"", stack.dir.toString()))
              .toArray();
      output.append(Command.run(arguments).succeeded().stdout());
    }
    return output.toString();
  }

  private static String run(TestStack stack, String script) throws Exception {
    try (Program program = shell(stack, script)) {
      return program.finish(Program.PATIENCE).succeeded().stdout();
    }
  }

  private static Program shell(TestStack stack, String script) throws IOException {
    ProcessBuilder shell = Program.server("bash", "-ec", script).directory(Program.ROOT.toFile());
    shell.environment().put("D", stack.dir.toString());
    return new Program(shell);
  }
}
