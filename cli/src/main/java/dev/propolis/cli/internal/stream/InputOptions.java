package dev.propolis.cli.internal.stream;

import dev.propolis.tools.internal.stream.input.InputSettings;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read what an input file leaves open. */
final class InputOptions {

  @Option(names = "--decimal-comma", description = "A comma in a number is its decimal mark.")
  boolean decimalComma;

  @Option(
      names = "--time-unit",
      paramLabel = "UNIT",
      description = "s, ms, us or ns, for times that are numbers. Default: by their size.")
  InputSettings.@Nullable EpochUnit timeUnit;

  @Option(
      names = "--time-format",
      paramLabel = "PATTERN",
      description = "For times in an unusual or ambiguous form, such as 'dd/MM/yy HH:mm:ss'.")
  @Nullable String timeFormat;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of times that name none. Default: the stream's timezone, or UTC.")
  @Nullable ZoneId timeZone;

  @Option(
      names = "--skip-lines",
      paramLabel = "N",
      description = "Ignore the first N lines, such as a header with other names.")
  int skipLines;

  @Option(names = "--skip-bad-rows", description = "Report each bad row and go on without it.")
  boolean skipBadRows;

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "A value that stands for NULL, such as unavailable. Can be repeated.")
  List<String> nulls = new ArrayList<>();

  InputSettings settings() {
    return new InputSettings(
        decimalComma, timeUnit, timeFormat, timeZone, skipLines, skipBadRows, Set.copyOf(nulls));
  }
}
