package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin rule}. */
@Command(name = "rule", description = "Manage the rules of clients and roles.")
final class RuleCommands {
  enum Effect {
    ALLOW,
    DENY
  }

  enum Permission {
    PUB,
    SUB
  }

  /** What an allow rule can hold back. */
  static final class LimitOptions {
    @Option(names = "--max-qos", paramLabel = "0|1|2", description = "The highest QoS.")
    @Nullable Integer maxQos;

    @Option(names = "--no-retain", description = "For pub: without the retain flag.")
    boolean noRetain;

    @Option(
        names = "--share-group",
        paramLabel = "GROUP",
        description = "For sub: share only in these groups.")
    List<String> shareGroups = new ArrayList<>();

    @Option(names = "--no-share", description = "For sub: share in no group.")
    boolean noShare;

    void addTo(Map<String, Object> rule) throws CommandException {
      if (noShare && !shareGroups.isEmpty()) {
        throw new CommandException("--no-share and --share-group contradict each other");
      }
      if (maxQos != null) {
        rule.put("max_qos", maxQos);
      }
      if (noRetain) {
        rule.put("retain", false);
      }
      if (noShare || !shareGroups.isEmpty()) {
        rule.put("share_groups", shareGroups);
      }
    }
  }

  @ParentCommand AdminCommand admin;

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  @Command(name = "add", description = "Add a rule. Deny wins.")
  void add(
      @ArgGroup(multiplicity = "1") ClientOrRole owner,
      @Parameters(paramLabel = "allow|deny") Effect effect,
      @Parameters(paramLabel = "pub|sub") Permission action,
      @Parameters(paramLabel = "FILTER") String filter,
      @Option(names = "--expires", paramLabel = "TIME", description = "As in 2030-01-31T18:00:00Z.")
          @Nullable String expiresAt,
      @Mixin LimitOptions limits)
      throws IOException, CommandException {
    Map<String, Object> rule =
        new HashMap<>(Map.of("effect", label(effect), "action", label(action), "filter", filter));
    if (expiresAt != null) {
      rule.put("expires_at", expiresAt);
    }
    limits.addTo(rule);
    Json answer = admin.api().call("POST", owner.subject().path() + "/rules", rule);
    Wording.printChange("added " + Wording.rule(answer), answer);
  }

  @Command(name = "list", description = "List a client's or a role's own rules.")
  void list(@ArgGroup(multiplicity = "1") ClientOrRole owner) throws IOException, CommandException {
    for (Json rule :
        admin.api().call("GET", owner.subject().path() + "/rules", null).objects("rules")) {
      System.out.println(
          Wording.rule(rule) + (Wording.isTrue(rule, "expired") ? " (expired)" : ""));
    }
  }

  @Command(name = "remove", description = "Remove a rule by its number.")
  void remove(
      @ArgGroup(multiplicity = "1") ClientOrRole owner, @Parameters(paramLabel = "NUMBER") long id)
      throws IOException, CommandException {
    Json answer = admin.api().call("DELETE", owner.subject().path() + "/rules/" + id, null);
    Wording.printChange("removed " + Wording.rule(answer), answer);
  }
}
