package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.StackFolder;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option that says which server to manage. */
final class FolderOption {
  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "The folder of `up` or `init`.")
  Path path;

  StackFolder open() {
    return new StackFolder(path);
  }
}
