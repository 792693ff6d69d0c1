package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.PolicyApi.AppliedRule;
import dev.propolis.adminapi.internal.PolicyApi.Decision;
import dev.propolis.adminapi.internal.PolicyApi.Question;
import dev.propolis.adminapi.internal.PolicyApi.Reason;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin explain}. The server decides; this only words its answer. */
@Command(name = "explain", description = "Name the rule that decides what a new token allows.")
final class ExplainCommand implements Callable<Integer> {
  @ParentCommand AdminCommand admin;

  @Parameters(index = "0", paramLabel = "CLIENT")
  String client;

  @Parameters(index = "1", paramLabel = "pub|sub")
  RuleCommands.Permission action;

  @Parameters(
      index = "2",
      paramLabel = "TOPIC",
      description = "For sub, also a filter or $share/GROUP/FILTER.")
  String topic;

  @Option(names = "--qos", paramLabel = "0|1|2", description = "With this QoS; 0 by default.")
  int qos;

  @Option(names = "--retain", description = "For pub: with the retain flag.")
  boolean retain;

  @Override
  public Integer call() throws IOException, CommandException {
    Decision answer = admin.api().explain(client, new Question(action.action, topic, qos, retain));
    System.out.println(verdict(answer.reason()));
    for (AppliedRule rule : answer.decidedBy()) {
      System.out.println("by " + withSource(rule));
      for (String limit : rule.refusedBy().orElse(List.of())) {
        System.out.println("  which does not allow " + beyond(limit));
      }
    }
    answer.exceptions().forEach(rule -> System.out.println("except by " + withSource(rule)));
    answer
        .missingAttributes()
        .forEach(each -> System.out.println("missing attribute: " + each.name()));
    System.out.println("protection: " + answer.level().label());
    return 0;
  }

  private static String verdict(Reason reason) {
    return switch (reason) {
      case ALLOW_RULE -> "allowed";
      case DENY_RULE -> "denied";
      case LIMIT -> "denied: each rule for these topics has a limit against it";
      case NO_RULE -> "denied: no rule allows it";
      case EXPIRING_RULE -> "denied: the rule expires too soon for a new token";
      case REVOKED -> "denied: the client is revoked";
      case RETIRED -> "denied: the client is retired";
      case SUSPENDED -> "denied: the client is suspended";
    };
  }

  private String beyond(String limit) {
    return switch (limit) {
      case "max_qos" -> "QoS " + qos;
      case "retain" -> "the retain flag";
      case "share_groups" -> "this share group";
      default -> Printable.of(limit);
    };
  }

  private String withSource(AppliedRule rule) {
    String filled = rule.filledFilter();
    return Wording.rule(rule.rule())
        + (filled.equals(rule.rule().filter()) ? "" : ", here " + Printable.whole(filled))
        + rule.role().map(role -> ", from role " + role).orElse(", from client " + client)
        + rule.group().map(group -> " in group " + group).orElse("")
        + rule.since().map(time -> ", since " + time).orElse("");
  }
}
