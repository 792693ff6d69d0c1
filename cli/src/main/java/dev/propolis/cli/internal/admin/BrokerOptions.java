package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.BrokerTee;
import dev.propolis.tools.internal.admin.Deployments;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that name the broker. */
final class BrokerOptions {
  @Mixin FolderOption dir;

  @Option(
      names = "--audience",
      paramLabel = "AUDIENCE",
      scope = ScopeType.INHERIT,
      description = "The broker. Default: the folder's only one.")
  @Nullable String audience;

  Administrator administrator() throws IOException, CommandException {
    StackFolder folder = dir.open();
    return new Administrator(folder, folder.adminToken(), audience);
  }

  Deployments queries() throws IOException, CommandException {
    Administrator administrator = administrator();
    return administrator.api().queries(administrator.endpoints().audience());
  }

  BrokerTee tee() throws IOException, CommandException {
    Administrator administrator = administrator();
    return administrator.api().tee(administrator.endpoints().audience());
  }
}
