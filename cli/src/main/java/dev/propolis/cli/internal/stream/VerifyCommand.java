package dev.propolis.cli.internal.stream;

import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.LogVerifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream verify}. */
@Command(
    name = "verify",
    description = "Verify a saved log, and print its rows. Exits with 3 on evidence of tampering.")
final class VerifyCommand implements Callable<Integer> {
  @Parameters(paramLabel = "LOG", description = "What --save has written.")
  Path file;

  @ArgGroup(multiplicity = "1")
  Trust trust;

  @Option(names = "--format", paramLabel = "csv|jsonl", description = "Default: csv.")
  ResultPrinter.Format format = ResultPrinter.Format.CSV;

  @Option(
      names = "--whole",
      description = "Require one run, from its start until all sources have ended.")
  boolean whole;

  @Mixin BoundsOptions bounds;

  /** Where the root key comes from. One in the log itself would vouch for any forger's log. */
  static final class Trust {
    @Option(
        names = "--root-key",
        paramLabel = "KEY",
        description = "The authorization server's root key, in base64url.")
    @Nullable String rootKey;

    @Option(
        names = "--config",
        paramLabel = "FILE",
        description = "Ask the server for it, as this client. The query must be deployed.")
    @Nullable Path config;
  }

  @Override
  public Integer call() throws IOException, CommandException, ViolationException {
    new LogVerifier(
            trust.rootKey,
            trust.config,
            bounds.get(),
            (columns, hasWindows) -> new ResultPrinter(columns, hasWindows, format, true))
        .verify(file, whole);
    return 0;
  }
}
