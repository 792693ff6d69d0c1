package dev.propolis.cli.internal.stream;

import dev.propolis.query.ResultVerifier;
import dev.propolis.tools.internal.common.CommandException;
import java.time.Duration;
import picocli.CommandLine.Option;

/** How fresh a consumer wants its results. */
public final class Bounds {
  @Option(
      names = "--max-delay",
      paramLabel = "SECONDS",
      description = "From a window's last watermark to its result. Default: 60.")
  int maxDelay = 60;

  @Option(
      names = "--max-silence",
      paramLabel = "SECONDS",
      description = "Between signs of life from the TA. Default: 60.")
  int maxSilence = 60;

  public ResultVerifier.Builder apply(ResultVerifier.Builder builder) throws CommandException {
    if (maxDelay < 1 || maxSilence < 1) {
      throw new CommandException("--max-delay and --max-silence must be at least 1");
    }
    return builder
        .maxDelay(Duration.ofSeconds(maxDelay))
        .maxSilence(Duration.ofSeconds(maxSilence));
  }
}
