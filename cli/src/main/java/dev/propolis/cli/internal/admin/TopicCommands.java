package dev.propolis.cli.internal.admin;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin topic}. */
@Command(name = "topic", description = "Set what holds for topics, whoever uses them.")
final class TopicCommands {
  enum Retention {
    KEEP,
    TOKEN,
    DEFAULT
  }

  @ParentCommand AdminCommand admin;

  @Command(name = "protect", description = "Set who can read the payloads of a filter's topics.")
  void protect(
      @Parameters(paramLabel = "FILTER") String filter,
      @Parameters(paramLabel = "plain|sealed|e2e") ProtectionLevel level,
      @Option(
              names = "--unsigned",
              description = "With e2e: leave out the signature on each message.")
          boolean unsigned,
      @Option(
              names = "--dry-run",
              description = "List the clients that would lose access, and change nothing.")
          boolean dryRun)
      throws IOException, CommandException {
    if (!dryRun) {
      System.out.println(admin.administrator().protect(filter, level, unsigned));
      return;
    }
    List<String> losers = admin.administrator().wouldLoseAccess(filter, level, unsigned);
    losers.forEach(System.out::println);
    System.err.println(
        "propolis: nothing was changed; clients that would or might lose access: " + losers.size());
    if (level != ProtectionLevel.PLAIN) {
      System.err.println(
          "propolis: clients of another extension, such as File RBAC, are not listed, and would all lose these topics");
    }
  }

  @Command(
      name = "retain",
      description =
          "End retained messages with their publisher's token, keep them even so, or remove the setting.")
  void retain(
      @Parameters(paramLabel = "FILTER") String filter,
      @Parameters(paramLabel = "token|keep|default") Retention retention)
      throws IOException, CommandException {
    if (retention == Retention.DEFAULT) {
      Json answer = admin.api().call("POST", "/retention/remove", Map.of("filter", filter));
      for (Json other : answer.objects("still_set_by")) {
        System.err.println("propolis: this still applies: " + retentionSetting(other));
      }
      System.out.println(Wording.whole(filter) + " has no retention setting");
      return;
    }
    boolean keep = retention == Retention.KEEP;
    Json answer =
        admin.api().call("PUT", "/retention", Map.of("filter", filter, "outlives_token", keep));
    for (Json other : answer.objects("still_kept_by")) {
      System.err.println(
          "propolis: those under " + Wording.whole(other.text("filter")) + " are still kept");
    }
    System.out.println(
        "retained messages under "
            + Wording.whole(filter)
            + (keep ? " outlive" : " end with")
            + " their publisher's token");
  }

  @Command(
      name = "list",
      description = "List the filters that are protected, or have a retention setting.")
  void list() throws IOException, CommandException {
    AdminApi api = admin.api();
    for (Json each : api.call("GET", "/protections", null).objects("protections")) {
      System.out.println(
          "protect "
              + Wording.whole(each.text("filter"))
              + " "
              + each.text("level")
              + (each.flag("unsigned") ? " --unsigned" : ""));
    }
    for (Json each : api.call("GET", "/retention", null).objects("retention")) {
      System.out.println(retentionSetting(each));
    }
  }

  private static String retentionSetting(Json setting) throws CommandException {
    return "retain "
        + Wording.whole(setting.text("filter"))
        + (setting.flag("outlives_token") ? " keep" : " token");
  }
}
