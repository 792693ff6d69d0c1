package dev.propolis.tools.internal.admin.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.tools.internal.common.ProgressBar;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ImportProgressTest {
  private static String shown(boolean terminal) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ProgressBar bar = new ProgressBar(new PrintStream(bytes, true, UTF_8), terminal);
    IntStream.rangeClosed(1, 200).forEach(done -> bar.show(done, 200));
    bar.end();
    return bytes.toString(UTF_8);
  }

  @Test
  void terminalGetsOneLineThatGrowsAndALogGetsTen() {
    assertThat(shown(true))
        .containsOnlyOnce("\n")
        .contains("\r[###############---------------] 100 of 200\r")
        .endsWith("#] 200 of 200\n");
    assertThat(shown(false)).hasLineCount(10).doesNotContain("\r").endsWith("#] 200 of 200\n");
  }
}
