package dev.propolis.cli.internal.stream;

import dev.propolis.engine.EngineSettings;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.FileRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream run}. */
@Command(
    name = "run",
    description = "Run a query on files, in the simulated TEE, and print its verified rows.")
final class RunCommand implements Callable<Integer> {
  private static final int MAX_ARENA_MIB = 1024;

  @Parameters(index = "0", paramLabel = "QUERY.sql")
  Path queryFile;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "STREAM=FILE",
      description = "A source of that stream: CSV, text or JSON, or - for stdin. Can be repeated.")
  List<String> inputs;

  /** Lets one --input be followed by several. */
  @Parameters(index = "1..*", hidden = true)
  List<String> furtherInputs = new ArrayList<>();

  @Mixin InputOptions inputOptions;

  @Option(
      names = "--time-column",
      paramLabel = "NAME",
      description = "The files' column with each row's time, for a stream that declares none.")
  @Nullable String timeColumn;

  @Option(names = "--format", paramLabel = "csv|jsonl", description = "Default: csv.")
  ResultPrinter.Format format = ResultPrinter.Format.CSV;

  @Option(names = "--workers", paramLabel = "N", description = "Instances of the TA. Default: 1.")
  int workers = 1;

  @Option(
      names = "--arena",
      paramLabel = "MIB",
      description = "The secure memory of each. Default: 128; OP-TEE has 6.")
  int arenaMib = 128;

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Keep the signed log for `stream verify`.")
  @Nullable Path save;

  @Override
  public Integer call()
      throws IOException, CommandException, InterruptedException, ViolationException {
    if (workers < 1 || workers > 16 || arenaMib < 1 || arenaMib > MAX_ARENA_MIB) {
      throw new CommandException(
          "--workers is from 1 to 16, and --arena from 1 to " + MAX_ARENA_MIB);
    }
    EngineSettings settings =
        EngineSettings.DEFAULT.withWorkers(workers).withArenaBytes(arenaMib << 20);
    inputs.addAll(furtherInputs);
    new FileRun(
            settings,
            save,
            (columns, hasWindows) -> new ResultPrinter(columns, hasWindows, format, false))
        .run(queryFile, inputs, inputOptions.settings(), timeColumn);
    return 0;
  }
}
