package dev.propolis.tools.internal.stream;

import dev.propolis.query.ResultVerifier;
import dev.propolis.tools.internal.common.CommandException;
import java.time.Duration;

/** How fresh a consumer wants its results, in seconds. */
public record Bounds(int maxDelay, int maxSilence) {
  public ResultVerifier.Builder apply(ResultVerifier.Builder builder) throws CommandException {
    if (maxDelay < 1 || maxSilence < 1) {
      throw new CommandException("--max-delay and --max-silence must be at least 1");
    }
    return builder
        .maxDelay(Duration.ofSeconds(maxDelay))
        .maxSilence(Duration.ofSeconds(maxSilence));
  }
}
