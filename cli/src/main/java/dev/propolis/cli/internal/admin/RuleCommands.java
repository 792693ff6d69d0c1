package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.ChangedRule;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

  enum Permission {
    PUB(Action.PUBLISH),
    SUB(Action.SUBSCRIBE);

    final Action action;

    Permission(Action action) {
      this.action = action;
    }
  }

  /** What an allow rule can hold back. */
  static final class LimitOptions {
    @Option(names = "--max-qos", paramLabel = "0|1|2", description = "The highest QoS.")
    Optional<Integer> maxQos = Optional.empty();

    @Option(names = "--no-retain", description = "For pub: without the retain flag.")
    boolean noRetain;

    @Option(
        names = "--share-group",
        paramLabel = "GROUP",
        description = "For sub: share only in these groups.")
    List<String> shareGroups = new ArrayList<>();

    @Option(names = "--no-share", description = "For sub: share in no group.")
    boolean noShare;

    Optional<List<String>> sharing() throws CommandException {
      if (noShare && !shareGroups.isEmpty()) {
        throw new CommandException("--no-share and --share-group contradict each other");
      }
      return noShare || !shareGroups.isEmpty() ? Optional.of(shareGroups) : Optional.empty();
    }
  }

  @ParentCommand AdminCommand admin;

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
    Optional<Boolean> retain = limits.noRetain ? Optional.of(false) : Optional.empty();
    NewRule rule =
        new NewRule(
            effect,
            action.action,
            filter,
            Optional.ofNullable(expiresAt),
            limits.maxQos,
            retain,
            limits.sharing());
    ChangedRule added = admin.api().addRule(owner.subject(), rule);
    Report.change("added " + Wording.rule(added.rule()), added.change());
  }

  @Command(name = "list", description = "List a client's or a role's own rules.")
  void list(@ArgGroup(multiplicity = "1") ClientOrRole owner) throws IOException, CommandException {
    admin.json.list(
        admin.api().rules(owner.subject()),
        each -> Wording.rule(each.rule()) + (each.expired() ? " (expired)" : ""));
  }

  @Command(name = "remove", description = "Remove a rule by its number.")
  void remove(
      @ArgGroup(multiplicity = "1") ClientOrRole owner, @Parameters(paramLabel = "NUMBER") long id)
      throws IOException, CommandException {
    ChangedRule removed = admin.api().removeRule(owner.subject(), id);
    Report.change("removed " + Wording.rule(removed.rule()), removed.change());
  }
}
