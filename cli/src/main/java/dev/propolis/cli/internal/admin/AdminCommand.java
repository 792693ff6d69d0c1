package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.adminapi.internal.ClientApi.EndedClient;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.migration.FleetFile;
import dev.propolis.tools.internal.admin.migration.ImportPlan;
import dev.propolis.tools.internal.admin.migration.Importer;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin}. */
@Command(
    name = "admin",
    description = "Manage the clients, policies and topics.",
    subcommands = {
      AdminCommand.Clients.class,
      RuleCommands.class,
      HolderCommands.Roles.class,
      HolderCommands.Groups.class,
      AttributeCommands.class,
      TopicCommands.class,
      ExplainCommand.class,
      ActivityCommands.Connections.class,
      ActivityCommands.Refusals.class,
      ActivityCommands.Expiries.class,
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

  void runImport(ImportPlan plan, boolean dryRun) throws IOException, CommandException {
    new Importer(administrator(), plan, Notices::say).run(dryRun).forEach(System.out::println);
    if (dryRun) {
      Notices.say("nothing was changed");
    }
  }

  @Command(name = "client", description = "Add, import, show, reset, retire and revoke clients.")
  static final class Clients {
    private static final String TOKENS_ENDED =
        "brokers end its tokens at once; a hostile host's relay takes its grants until they expire at ";

    @ParentCommand AdminCommand admin;

    @Command(name = "add", description = "Add a client, and print the path of its properties file.")
    void add(
        @Parameters(paramLabel = "NAME") String name,
        @Option(names = "--pub", paramLabel = "FILTER", description = "It may publish here.")
            @Nullable List<String> publish,
        @Option(names = "--sub", paramLabel = "FILTER", description = "It may subscribe here.")
            @Nullable List<String> subscribe)
        throws IOException, CommandException {
      System.out.println(
          admin
              .administrator()
              .addClient(
                  name,
                  requireNonNullElse(publish, List.of()),
                  requireNonNullElse(subscribe, List.of())));
    }

    @Command(
        name = "import",
        description = "Add the clients of a CSV file. Run it again to resume.")
    void importFleet(
        @Parameters(paramLabel = "FILE") Path file,
        @Option(
                names = "--ignore-column",
                paramLabel = "NAME",
                description = "Pass over this column.")
            @Nullable List<String> ignored,
        @Option(names = "--dry-run", description = "Check and print the plan, and change nothing.")
            boolean dryRun)
        throws IOException, CommandException {
      ImportPlan plan =
          FleetFile.read(
              file.toString(),
              SmallFiles.read(file, ImportPlan.MAX_FILE_SIZE),
              requireNonNullElse(ignored, List.of()));
      admin.runImport(plan, dryRun);
    }

    @Command(name = "show", description = "List the roles and groups that a client is in.")
    void show(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
      Report.memberships(admin.api().memberships(Subject.client(name)));
    }

    @Command(
        name = "reset-secret",
        description =
            "End a client's secret or key and its tokens, and print the path of its new properties file.")
    void resetSecret(@Parameters(paramLabel = "NAME") String name)
        throws IOException, CommandException {
      Administrator administrator = admin.administrator();
      administrator
          .resetSecret(name)
          .olderGrantsExpireAt()
          .ifPresent(time -> Notices.say(TOKENS_ENDED + time));
      System.out.println(administrator.folder().clients().resolve(name + ".properties"));
    }

    @Command(
        name = "retire",
        description = "End a client's access for good, and keep what it had sent.")
    void retire(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
      printEnd(name + " is retired", admin.api().retireClient(name));
    }

    @Command(
        name = "revoke",
        description = "End a client and its tokens for good, and withhold what it had sent.")
    void revoke(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
      printEnd(name + " is revoked", admin.api().revokeClient(name));
    }

    private static void printEnd(String what, EndedClient client) {
      System.out.println(
          client
              .credentialsExpireAt()
              .map(time -> what + "; " + TOKENS_ENDED + time)
              .orElse(what + ", and holds no live token or grant"));
    }
  }
}
