package dev.propolis.cli.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.cli.internal.stream.ResultPrinter.Format;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultPrinterTest {
  private static final String STEERING =
      "a\033[2J" + Character.toString(0x9B) + Character.toString(0x202E);

  @Test
  void sourcesTextCannotSteerATerminal() throws IOException {
    assertThat(csv(STEERING + "\r")).isEqualTo("a\\u001b[2J\\u009b\\u202e\\u000d");
    assertThat(printed(Format.JSONL, STEERING))
        .containsIgnoringCase("\"a\\u001b[2J\\u009b\\u202e\"");
  }

  @Test
  void sourcesTextIsNoFormulaWhereverASpreadsheetSplitsIt() throws IOException {
    assertThat(csv("=1+1")).isEqualTo("'=1+1");
    assertThat(csv(" @A1")).isEqualTo("' @A1");
    assertThat(csv("a;=1+1;b\t-A1")).isEqualTo("a;'=1+1;b\t'-A1");
    assertThat(csv("a\n+A1")).isEqualTo("\"a\n'+A1\"");
  }

  @Test
  void otherValuesStayAsTheyAre() throws IOException {
    assertThat(csv("Zoë; bed-4 = a\\b")).isEqualTo("Zoë; bed-4 = a\\b");
    assertThat(csv(null)).isEmpty();
    assertThat(printed(Format.JSONL, null)).contains("\"v\":null");
    assertThat(csv(-5L)).isEqualTo("-5");
    assertThat(printed(Format.JSONL, "=1;=2")).contains("\"=1;=2\"");
  }

  @Test
  void doublesAndBooleansAreWhatOtherProgramsRead() throws IOException {
    assertThat(csv(50.0)).isEqualTo("50.0");
    assertThat(csv(0.0)).isEqualTo("0.0");
    assertThat(csv(-1.25e10)).isEqualTo("-12500000000.0");
    assertThat(csv(1e-4)).isEqualTo("0.0001");
    assertThat(csv(97.30000305175781)).isEqualTo("97.30000305175781");
    assertThat(csv(1e300)).isEqualTo("1.0E300");
    assertThat(csv(true)).isEqualTo("true");
    assertThat(printed(Format.JSONL, false)).contains("\"v\":false}");
    assertThat(printed(Format.JSONL, 1e-4)).contains("\"v\":0.0001}");
  }

  private static String csv(Object value) throws IOException {
    return printed(Format.CSV, value)
        .replace("window_start,v\n1970-01-01T00:00:00Z,", "")
        .stripTrailing();
  }

  private static String printed(Format format, Object value) throws IOException {
    StringWriter out = new StringWriter();
    new ResultPrinter(List.of(new Column("v", ColumnType.INT)), true, format, false, out)
        .write(Arrays.asList(Instant.EPOCH, value));
    return out.toString();
  }
}
