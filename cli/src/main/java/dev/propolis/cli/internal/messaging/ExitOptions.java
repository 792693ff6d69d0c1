package dev.propolis.cli.internal.messaging;

import dev.propolis.tools.internal.common.CommandException;
import picocli.CommandLine.Option;

/** When a command that listens ends by itself. The names are those of mosquitto_sub. */
public final class ExitOptions {
  @Option(
      names = "-C",
      paramLabel = "COUNT",
      description = "Exit after this many messages, or windows with rows.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "-W",
      paramLabel = "SECONDS",
      description = "Exit with status 27 this long after connecting.")
  long timeoutSeconds = Integer.MAX_VALUE;

  public long count() {
    return count;
  }

  public long timeoutSeconds() {
    return timeoutSeconds;
  }

  public void check() throws CommandException {
    if (count < 1 || timeoutSeconds < 1) {
      throw new CommandException("-C and -W must be at least 1");
    }
  }
}
