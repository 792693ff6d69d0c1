package dev.propolis.cli.internal.stream;

import dev.propolis.cli.internal.messaging.ClientFileOption;
import dev.propolis.cli.internal.messaging.ExitOptions;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.WatchSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream watch}. */
@Command(
    name = "watch",
    description =
        "Print a deployed query's rows as they are verified. Exits with 3 on evidence of tampering.")
final class WatchCommand implements Callable<Integer> {

  @Parameters(paramLabel = "NAME", description = "The query.")
  String name;

  @Mixin ClientFileOption config;

  @Option(names = "--format", paramLabel = "csv|jsonl", description = "Default: csv.")
  ResultPrinter.Format format = ResultPrinter.Format.CSV;

  @Option(
      names = "--status",
      description = "With jsonl, add a line with each window's status, and one for each outage.")
  boolean withStatus;

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description =
          "Keep the place here, and have the broker queue results for a day, to resume after a restart.")
  @Nullable Path state;

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Append the signed log, for `stream verify`.")
  @Nullable Path save;

  @Mixin BoundsOptions bounds;

  @Option(
      names = "--max-lag",
      paramLabel = "SECONDS",
      description = "From a window's end to its result, for events that are stamped live.")
  @Nullable Integer maxLag;

  @Mixin ExitOptions exit;

  @Override
  public Integer call()
      throws IOException, CommandException, InterruptedException, ViolationException {
    exit.check();
    if (maxLag != null && maxLag < 1) {
      throw new CommandException("--max-lag must be at least 1");
    } else if (withStatus && format != ResultPrinter.Format.JSONL) {
      throw new CommandException("--status needs --format jsonl");
    }
    WatchSession.Limits limits =
        new WatchSession.Limits(bounds.get(), maxLag, exit.count(), exit.timeoutSeconds());
    return new WatchSession(name, state)
        .run(
            config.path,
            save,
            limits,
            (columns, hasWindows) ->
                new ResultPrinter(columns, hasWindows, format, true).withStatus(withStatus));
  }
}
