package dev.propolis.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tests of the independent client in {@code it-tests/python}. */
class PythonClientIT {
  private static final String INTERPRETER = "propolis.python";

  @Test
  @EnabledIfSystemProperty(
      named = INTERPRETER,
      matches = ".+",
      disabledReason = "-D" + INTERPRETER + " names no interpreter; scripts/test provides one")
  void interoperates(@TempDir Path dir) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(System.getProperty(INTERPRETER), "-m", "pytest", "-q")
            .directory(Program.ROOT.resolve("it-tests/python").toFile());
    builder.environment().put("PROPOLIS_STACK", dir.toString());

    // One test waits for its token to expire.
    try (TestStack stack = new TestStack(dir, "--token-lifetime", 10);
        Program pytest = new Program(builder)) {
      String report = pytest.finish(Program.PATIENCE).succeeded().stdout();

      assertThat(report).as(stack.brokerLog()).contains(" passed").doesNotContain("skipped");
    }
  }
}
