package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.Deployments;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name the broker. */
final class DeploymentOptions {
  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "The folder of `up` or `init`.")
  Path dir;

  @Option(
      names = "--audience",
      paramLabel = "AUDIENCE",
      description = "The broker. Default: the folder's only one.")
  @Nullable String audience;

  Deployments open() throws IOException, CommandException {
    StackFolder folder = new StackFolder(dir);
    Administrator administrator = new Administrator(folder, folder.adminToken(), audience);
    return new Deployments(administrator, administrator.endpoints().audience());
  }
}
