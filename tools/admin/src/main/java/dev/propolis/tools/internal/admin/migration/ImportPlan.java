package dev.propolis.tools.internal.admin.migration;

import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RuleEntry;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tools.internal.common.CommandException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The roles and clients that an import is to make. Every text in it has passed {@link Syntax}, and
 * so is safe in a route, a file's name and a terminal.
 *
 * @param notices where the plan differs from its source
 */
public record ImportPlan(List<Role> roles, List<Client> clients, List<String> notices) {
  public static final int MAX_FILE_SIZE = 32 << 20;
  static final int MAX_CLIENTS = 100_000;
  private static final int MAX_PROBLEMS_SHOWN = 20;

  /**
   * An allow rule.
   *
   * @param action {@code pub} or {@code sub}
   * @param shareGroups null for any
   */
  public record Rule(
      String action,
      String filter,
      int maxQos,
      boolean retain,
      @Nullable List<String> shareGroups) {
    public static final int ANY_QOS = 2;

    static Rule unlimited(String action, String filter) {
      return new Rule(action, filter, ANY_QOS, true, null);
    }

    Rule withFilter(String other) {
      return new Rule(action, other, maxQos, retain, shareGroups);
    }

    NewRule toRequest() {
      return new NewRule(
          Effect.ALLOW,
          Action.ofLabel(action).orElseThrow(),
          filter,
          Optional.empty(),
          Optional.of(maxQos),
          retain ? Optional.empty() : Optional.of(false),
          Optional.ofNullable(shareGroups));
    }

    RuleEntry toEntry() {
      NewRule rule = toRequest();
      return new RuleEntry(
          rule.effect(),
          rule.action(),
          filter,
          rule.expiresAt(),
          rule.maxQos(),
          rule.retain(),
          rule.shareGroups(),
          Optional.empty(),
          Optional.empty());
    }

    /** Returns the names of the attributes that fill its filter. */
    public Stream<String> attributes() {
      return Syntax.PLACEHOLDER
          .matcher(filter)
          .results()
          .map(found -> found.group(2))
          .filter(Objects::nonNull);
    }

    /** Whether it shares a topic with a filter, for some client. */
    public boolean mayOverlap(String other) {
      try {
        return TopicFilter.of(Syntax.PLACEHOLDER.matcher(filter).replaceAll("+"))
            .overlaps(TopicFilter.of(other));
      } catch (FormatException e) {
        return true;
      }
    }

    public String describe() {
      return "allow "
          + action
          + " "
          + filter
          + (maxQos < ANY_QOS ? ", QoS up to " + maxQos : "")
          + (retain ? "" : ", no retain")
          + (shareGroups == null
              ? ""
              : shareGroups.isEmpty()
                  ? ", no sharing"
                  : ", share groups " + String.join(" ", shareGroups));
    }
  }

  /** A role with all its rules. */
  public record Role(String name, List<Rule> rules) {
    public String describe() {
      return block("role " + name, rules.stream().map(Rule::describe));
    }
  }

  /** A client with all that it is given. */
  public record Client(
      String name,
      List<String> roles,
      List<String> groups,
      Map<String, String> attributes,
      List<Rule> rules,
      Optional<Integer> line) {
    /** Returns a problem with this client, behind its line if the source has lines. */
    String withLine(String problem) {
      return line.map(number -> "line " + number + ": ").orElse("") + problem;
    }

    ClientEntry toRequest() {
      return new ClientEntry(
          name,
          Optional.empty(),
          roles,
          groups,
          attributes.entrySet().stream()
              .map(each -> new Attribute(each.getKey(), each.getValue()))
              .toList(),
          rules.stream().map(Rule::toEntry).toList(),
          line);
    }

    /** Equal terms give equal text, in whatever order the source has them. */
    public String describe() {
      return block(
          "client " + name,
          Stream.of(
                  roles.stream().map("role "::concat),
                  groups.stream().map("group "::concat),
                  attributes.entrySet().stream()
                      .map(each -> "attr " + each.getKey() + " " + each.getValue()),
                  rules.stream().map(Rule::describe))
              .flatMap(Function.identity())
              .sorted());
    }
  }

  public static void refuseIfAny(List<String> problems) throws CommandException {
    if (!problems.isEmpty()) {
      int more = problems.size() - MAX_PROBLEMS_SHOWN;
      throw new CommandException(
          block("nothing was imported:", problems.stream().limit(MAX_PROBLEMS_SHOWN))
              + (more > 0 ? "\n  and " + more + " more" : ""));
    }
  }

  private static String block(String heading, Stream<String> lines) {
    return heading + lines.map("\n  "::concat).collect(Collectors.joining());
  }
}
