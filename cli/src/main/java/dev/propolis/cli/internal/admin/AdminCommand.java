package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.migration.ImportPlan;
import dev.propolis.tools.internal.admin.migration.Importer;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.ProgressBar;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code propolis admin}. */
@Command(
    name = "admin",
    description = "Manage the clients, policies and topics.",
    subcommands = {
      ClientCommands.class,
      RuleCommands.class,
      HolderCommands.Roles.class,
      HolderCommands.Groups.class,
      AttributeCommands.class,
      TopicCommands.class,
      PolicyCommands.class,
      ExplainCommand.class,
      ActivityCommands.Connections.class,
      ActivityCommands.Refusals.class,
      ActivityCommands.Expiries.class,
      AuditCommand.class,
      EnrolCommand.class,
      EnrolmentCommands.class,
      OwnerCommands.class,
      UserCommands.class,
      BrokerCommands.class,
      RbacCommands.class,
      KeyCommands.class
    })
public final class AdminCommand {
  @Mixin FolderOption dir;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Act as the resource owner whose token this is.")
  @Nullable Path tokenFile;

  @Option(
      names = "--audience",
      paramLabel = "AUDIENCE",
      description = "The broker that new clients' files name, if `init` has set up several.")
  @Nullable String audience;

  @Mixin JsonOption json;

  Administrator administrator() throws IOException, CommandException {
    StackFolder folder = dir.open();
    return new Administrator(folder, requireNonNullElse(tokenFile, folder.adminToken()), audience);
  }

  AdminApi api() throws IOException, CommandException {
    return administrator().api();
  }

  @SuppressWarnings("SystemConsoleNull") // Only on Java 22 to 24 does a log get the terminal's bar.
  void runImport(ImportPlan plan, boolean dryRun) throws IOException, CommandException {
    List<String> done;
    ProgressBar progress = new ProgressBar(System.err, System.console() != null);
    try {
      done = new Importer(administrator(), plan, Notices::say, progress).run(dryRun);
    } finally {
      progress.end();
    }
    done.forEach(System.out::println);
    if (dryRun) {
      Notices.say("nothing was changed");
    }
  }
}
