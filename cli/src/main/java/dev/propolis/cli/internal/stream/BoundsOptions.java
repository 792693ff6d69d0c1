package dev.propolis.cli.internal.stream;

import dev.propolis.tools.internal.stream.Bounds;
import picocli.CommandLine.Option;

/** How fresh a consumer wants its results. */
public final class BoundsOptions {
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

  public Bounds get() {
    return new Bounds(maxDelay, maxSilence);
  }
}
