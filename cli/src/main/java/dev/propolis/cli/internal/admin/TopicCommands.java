package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.TopicApi.Loss;
import dev.propolis.adminapi.internal.TopicApi.PlacedQuery;
import dev.propolis.adminapi.internal.TopicApi.ProtectedFilter;
import dev.propolis.adminapi.internal.TopicApi.ProtectionChange;
import dev.propolis.adminapi.internal.TopicApi.ProtectionDryRun;
import dev.propolis.adminapi.internal.TopicApi.RetentionChange;
import dev.propolis.adminapi.internal.TopicApi.RetentionSetting;
import dev.propolis.adminapi.internal.TopicApi.Warnings;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.util.List;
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

  record Settings(List<ProtectedFilter> protections, List<RetentionSetting> retention) {}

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
      ProtectionChange answer = admin.api().protect(filter, level, unsigned);
      for (ProtectedFilter other : answer.stillProtectedBy()) {
        Notices.say(
            "topics under %s stay %s, since protection beats plain"
                .formatted(Printable.of(other.filter()), other.level().label()));
      }
      if (unsigned) {
        Notices.say(
            "without signatures, a subscriber and the broker together can forge messages for the other subscribers");
      }
      warn(answer.warnings());
      Report.change(Wording.protection(answer.protection()), answer.change());
      return;
    }
    ProtectionDryRun preview = admin.api().previewProtection(filter, level, unsigned);
    warn(preview.warnings());
    List<Loss> losers = preview.wouldLoseAccess();
    losers.forEach(loss -> System.out.println(Printable.of(loss.name()) + ": " + cause(loss)));
    Notices.say("nothing was changed; clients that would or might lose access: " + losers.size());
    if (level != ProtectionLevel.PLAIN) {
      Notices.say(
          "clients of another extension, such as File RBAC, are not listed, and would all lose these topics");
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
      for (RetentionSetting other : admin.api().removeRetention(filter).stillSetBy()) {
        Notices.say("this still applies: " + retentionSetting(other));
      }
      System.out.println(Printable.whole(filter) + " has no retention setting");
      return;
    }
    boolean keep = retention == Retention.KEEP;
    RetentionChange answer = admin.api().setRetention(new RetentionSetting(filter, keep));
    for (RetentionSetting other : answer.stillKeptBy()) {
      Notices.say("those under " + Printable.whole(other.filter()) + " are still kept");
    }
    System.out.println(
        "retained messages under "
            + Printable.whole(filter)
            + (keep ? " outlive" : " end with")
            + " their publisher's token");
  }

  @Command(
      name = "list",
      description = "List the filters that are protected, or have a retention setting.")
  void list() throws IOException, CommandException {
    AdminApi api = admin.api();
    Settings all = new Settings(api.protections(), api.retention());
    admin.json.show(
        all,
        () -> {
          all.protections().forEach(each -> System.out.println(protection(each)));
          all.retention().forEach(each -> System.out.println(retentionSetting(each)));
        });
  }

  private static String protection(ProtectedFilter of) {
    return "protect %s %s%s"
        .formatted(
            Printable.whole(of.filter()), of.level().label(), of.unsigned() ? " --unsigned" : "");
  }

  private static String retentionSetting(RetentionSetting of) {
    return "retain " + Printable.whole(of.filter()) + (of.outlivesToken() ? " keep" : " token");
  }

  private static void warn(Warnings warnings) {
    if (warnings.weakensE2e()) {
      Notices.say("WARNING: this weakens the filter's end-to-end protection");
    }
    for (PlacedQuery query : warnings.stopsQueries().orElse(List.of())) {
      Notices.say(
          "WARNING: this stops the query %s on %s, whose topics must be sealed"
              .formatted(Printable.of(query.name()), Printable.of(query.audience())));
    }
  }

  private static String cause(Loss loss) {
    return switch (loss.reason()) {
      case NO_GRANT -> "its last token was a stock client's, with no grant";
      case NO_TOKEN_YET -> "unknown, as it has never taken a token";
      case OLD_MQTT -> "it speaks MQTT 3.1.1, and sealed topics need MQTT 5";
      case DEVELOPMENT_TEE -> "its broker has a development TEE, which it does not accept";
      case MAYBE_DEVELOPMENT_TEE ->
          "unknown, as it has not said whether it accepts a development TEE";
      case NO_RELAY -> "its broker has no relay enrolled";
    };
  }
}
