package dev.propolis.cli.internal.messaging;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option of a command that acts as one client. */
public final class ClientFileOption {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The client's properties file.")
  public Path path;
}
