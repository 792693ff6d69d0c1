package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.ClientDetails;
import dev.propolis.adminapi.internal.ClientApi.EndedClient;
import dev.propolis.adminapi.internal.ClientApi.ReachingRule;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.admin.migration.FleetFile;
import dev.propolis.tools.internal.admin.migration.ImportPlan;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin client}. */
@Command(
    name = "client",
    description = "Add, list and show clients, and end or suspend their access.")
final class ClientCommands {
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

  @Command(name = "import", description = "Add the clients of a CSV file. Run it again to resume.")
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

  @Command(name = "list", description = "List the clients with their states.")
  void list() throws IOException, CommandException {
    admin.json.list(
        admin.api().clients(), client -> client.name() + ": " + AdminJson.label(client.state()));
  }

  @Command(
      name = "show",
      description = "Print a client's state, roles, groups, attributes and rules.")
  void show(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    ClientDetails client = admin.api().client(name);
    admin.json.show(client, () -> print(client));
  }

  private static void print(ClientDetails client) {
    System.out.println("state: " + AdminJson.label(client.state()));
    System.out.println("added: " + client.addedAt());
    System.out.println("logs in with: " + client.login());
    System.out.println(
        "last token ends: "
            + client.credentialsExpireAt().map(Instant::toString).orElse("none is live"));
    client.memberOf().forEach(holder -> System.out.println("is in " + Wording.subject(holder)));
    for (Attribute each : client.attributes()) {
      System.out.println("attribute " + each.name() + "=" + Printable.whole(each.value()));
    }
    for (ReachingRule each : client.rules()) {
      System.out.println(
          Wording.rule(each.rule())
              + each.role().map(", from role "::concat).orElse("")
              + each.group().map(" in group "::concat).orElse("")
              + (each.expired() ? " (expired)" : ""));
    }
  }

  @Command(name = "suspend", description = "Cut a client off until it is resumed.")
  void suspend(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    printEnd(name + " is suspended", admin.api().suspendClient(name));
  }

  @Command(name = "resume", description = "Let a suspended client connect again.")
  void resume(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    admin.api().resumeClient(name);
    System.out.println(name + " is active");
  }

  @Command(
      name = "replace",
      description =
          "Shut a client's device out, and print the path of the properties file for a new one, which cannot read the old one's past.")
  void replace(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    Administrator administrator = admin.administrator();
    printFile(administrator, name, administrator.replaceDevice(name));
  }

  @Command(
      name = "reset-secret",
      description =
          "End a client's secret or key and its tokens, and print the path of its new properties file.")
  void resetSecret(@Parameters(paramLabel = "NAME") String name)
      throws IOException, CommandException {
    Administrator administrator = admin.administrator();
    printFile(administrator, name, administrator.resetSecret(name));
  }

  private static void printFile(Administrator administrator, String name, Changed change) {
    change.olderGrantsExpireAt().ifPresent(time -> Notices.say(TOKENS_ENDED + time));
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
