package dev.propolis.tools.internal.admin.migration;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One {@code <permission>} as rules. A rule can cap the QoS, and forbid retaining or sharing, but
 * cannot demand any of them.
 *
 * @param rules whose filters have {@link #NAME} for either placeholder, perhaps within a level
 * @param demands what the permission demands and no rule can
 */
record RbacPermission(List<ImportPlan.Rule> rules, List<String> demands, boolean usesClientId) {
  static final String NAME = "${{clientid}}";
  private static final Pattern PLACEHOLDER = Pattern.compile("(?i)\\$\\{\\{(clientid|username)}}");
  private static final int NO_QOS = -1;

  static RbacPermission read(RbacElement permission, boolean widen) throws FormatException {
    permission.only("topic", "activity", "qos", "retain", "shared-subscription", "shared-group");
    String topic = permission.text("topic", "");
    // File RBAC takes these literally, and here they would be filled in.
    if (topic.contains("§${{") || topic.contains("${{attr.")) {
      throw new FormatException(
          Syntax.quoted(topic)
              + ": a filter cannot hold an escaped placeholder, or an unknown placeholder");
    }
    String filter = PLACEHOLDER.matcher(topic).replaceAll(Matcher.quoteReplacement(NAME));
    Syntax.filter(filter.replace(NAME, "NAME"));
    String activity = permission.choice("activity", "PUBLISH", "SUBSCRIBE");
    String qos = permission.choice("qos", "ZERO", "ONE", "TWO", "ZERO_ONE", "ZERO_TWO", "ONE_TWO");
    String retain = permission.choice("retain", "RETAINED", "NOT_RETAINED");
    String shared = permission.choice("shared-subscription", "SHARED", "NOT_SHARED");
    String group = permission.text("shared-group", "#");

    List<String> demands = new ArrayList<>();
    if (capWithin(qos) != capAround(qos)) {
      demands.add("<qos> " + qos);
    }
    int maxQos = widen ? capAround(qos) : capWithin(qos);
    List<ImportPlan.Rule> rules = new ArrayList<>();
    if (!activity.equals("SUBSCRIBE")) {
      boolean demanded = retain.equals("RETAINED");
      if (demanded) {
        demands.add("<retain> RETAINED");
      }
      if (maxQos != NO_QOS && (widen || !demanded)) {
        rules.add(new ImportPlan.Rule("pub", filter, maxQos, !retain.equals("NOT_RETAINED"), null));
      }
    }
    if (!activity.equals("PUBLISH")) {
      boolean demanded = shared.equals("SHARED");
      if (demanded) {
        demands.add("<shared-subscription> SHARED");
      }
      if (maxQos != NO_QOS && (widen || !demanded)) {
        rules.add(new ImportPlan.Rule("sub", filter, maxQos, true, shareGroups(shared, group)));
      }
    }
    return new RbacPermission(rules, demands, topic.toLowerCase(Locale.ROOT).contains(NAME));
  }

  /** Whether a role can hold the rule. Otherwise each client needs its own, filled in. */
  static boolean suitsARole(ImportPlan.Rule rule) {
    return !Syntax.PLACEHOLDER.matcher(rule.filter()).replaceAll("+").contains(NAME);
  }

  private static @Nullable List<String> shareGroups(String shared, String group)
      throws FormatException {
    if (shared.equals("NOT_SHARED")) {
      return List.of();
    }
    return group.equals("#") ? null : List.of(Syntax.level(group));
  }

  /** The highest cap that allows no other QoS than these. */
  private static int capWithin(String qos) {
    return switch (qos) {
      case "ALL" -> 2;
      case "ZERO_ONE" -> 1;
      case "ZERO", "ZERO_TWO" -> 0;
      default -> NO_QOS;
    };
  }

  /** The lowest cap that allows all of these. */
  private static int capAround(String qos) {
    return switch (qos) {
      case "ZERO" -> 0;
      case "ONE", "ZERO_ONE" -> 1;
      default -> 2;
    };
  }
}
