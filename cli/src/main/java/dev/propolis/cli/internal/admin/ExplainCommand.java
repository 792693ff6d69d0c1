package dev.propolis.cli.internal.admin;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Subject;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.Map;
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
    Json answer =
        admin
            .api()
            .call(
                "POST",
                Subject.client(client).path() + "/explain",
                Map.of(
                    "action",
                    RuleCommands.label(action),
                    "topic",
                    topic,
                    "qos",
                    qos,
                    "retain",
                    retain));
    System.out.println(verdict(answer.text("reason")));
    for (Json rule : answer.objects("decided_by")) {
      System.out.println("by " + withSource(rule));
      if (rule.optionalText("refused_by").isPresent()) {
        for (String limit : rule.texts("refused_by")) {
          System.out.println("  which does not allow " + beyond(limit));
        }
      }
    }
    for (Json rule : answer.objects("exceptions")) {
      System.out.println("except by " + withSource(rule));
    }
    for (Json attribute : answer.objects("missing_attributes")) {
      System.out.println("missing attribute: " + attribute.text("name"));
    }
    System.out.println("protection: " + answer.text("level"));
    return 0;
  }

  private static String verdict(String reason) throws CommandException {
    return switch (reason) {
      case "allow_rule" -> "allowed";
      case "deny_rule" -> "denied";
      case "limit" -> "denied: each rule for these topics has a limit against it";
      case "no_rule" -> "denied: no rule allows it";
      case "expiring_rule" -> "denied: the rule expires too soon for a new token";
      case "revoked" -> "denied: the client is revoked";
      case "retired" -> "denied: the client is retired";
      default ->
          throw new CommandException("the server gave the unknown reason " + Printable.of(reason));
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

  private String withSource(Json rule) throws CommandException {
    String filled = rule.text("filled_filter");
    return Wording.rule(rule)
        + (filled.equals(rule.text("filter")) ? "" : ", here " + Wording.whole(filled))
        + rule.optionalText("role")
            .map(role -> ", from role " + role)
            .orElse(", from client " + client)
        + rule.optionalText("group").map(group -> " in group " + group).orElse("")
        + rule.optionalText("since").map(time -> ", since " + time).orElse("");
  }
}
