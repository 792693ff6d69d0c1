package dev.propolis.cli.internal.stream;

import dev.propolis.tools.internal.stream.input.InputSettings;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read what an input file leaves open. */
final class InputOptions {

  @Option(names = "--decimal-comma", description = "A comma in a number is its decimal mark.")
  boolean decimalComma;

  @Option(
      names = "--time-unit",
      paramLabel = "UNIT",
      description = "s, ms, us or ns, for times that are numbers. Default: s or ms, by their size.")
  InputSettings.@Nullable EpochUnit timeUnit;

  @Option(
      names = "--time-format",
      paramLabel = "PATTERN",
      description = "For times that are not ISO 8601, such as 'dd.MM.yyyy HH:mm:ss'.")
  @Nullable String timeFormat;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of times that name none. Default: UTC.")
  ZoneId timeZone = ZoneOffset.UTC;

  @Option(
      names = "--skip-lines",
      paramLabel = "N",
      description = "Ignore the first N lines, such as a header with other names.")
  int skipLines;

  @Option(names = "--skip-bad-rows", description = "Report each bad row and go on without it.")
  boolean skipBadRows;

  InputSettings settings() {
    return new InputSettings(decimalComma, timeUnit, timeFormat, timeZone, skipLines, skipBadRows);
  }
}
