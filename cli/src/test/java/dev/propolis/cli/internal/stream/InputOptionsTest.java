package dev.propolis.cli.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.tools.internal.stream.input.InputSettings;
import java.time.ZoneId;
import java.util.Set;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class InputOptionsTest {
  @Test
  void eachOptionReachesItsSetting() {
    InputOptions options =
        CommandLine.populateCommand(
            new InputOptions(),
            "--decimal-comma",
            "--time-unit=US",
            "--time-format=yyyyMMdd",
            "--time-zone=Europe/Berlin",
            "--skip-lines=1",
            "--null=n/a",
            "--null=-");

    assertThat(options.settings())
        .isEqualTo(
            new InputSettings(
                true,
                InputSettings.EpochUnit.US,
                "yyyyMMdd",
                ZoneId.of("Europe/Berlin"),
                1,
                false,
                Set.of("n/a", "-")));
  }
}
