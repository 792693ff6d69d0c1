package dev.propolis.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the tests of the independent client in {@code it-tests/python}. */
@ExtendWith(SharedStack.class)
class PythonClientIT {
  private static final String INTERPRETER = "propolis.python";

  @Test
  @EnabledIfSystemProperty(
      named = INTERPRETER,
      matches = ".+",
      disabledReason = "-D" + INTERPRETER + " names no interpreter; scripts/test provides one")
  void interoperates(TestStack stack) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(System.getProperty(INTERPRETER), "-m", "pytest", "-q")
            .directory(Program.ROOT.resolve("it-tests/python").toFile());
    builder.environment().put("PROPOLIS_STACK", stack.dir.toString());

    try (Program pytest = new Program(builder)) {
      String report = pytest.finish(Program.PATIENCE).succeeded().stdout();

      // Without the stack, pytest would skip the tests that need it and still succeed.
      assertThat(report).contains(" passed").doesNotContain("PROPOLIS_STACK");
    }
  }
}
