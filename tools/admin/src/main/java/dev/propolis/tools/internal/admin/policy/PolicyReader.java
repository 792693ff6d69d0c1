package dev.propolis.tools.internal.admin.policy;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.GroupEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.ProtectionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RetentionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RoleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RuleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a policy file. It checks the file's shape, and leaves its meaning to the server. */
public final class PolicyReader {
  public static final int MAX_FILE_SIZE = 16 << 20;

  static final String VERSION = "1";

  private static final List<String> SECTIONS =
      List.of("version", "protections", "retention", "roles", "groups", "clients", "end");
  private static final Map<String, Boolean> FLAGS = Map.of("true", true, "false", false);
  private static final Map<String, Action> ACTIONS =
      Map.of("pub", Action.PUBLISH, "sub", Action.SUBSCRIBE);
  private static final Map<String, ClientState> STATES =
      Stream.of(ClientState.values()).collect(Collectors.toMap(AdminJson::label, state -> state));
  private static final Map<String, ProtectionLevel> LEVELS =
      Map.of(
          "plain",
          ProtectionLevel.PLAIN,
          "sealed",
          ProtectionLevel.SEALED,
          "e2e",
          ProtectionLevel.E2E,
          PolicyWriter.UNSIGNED,
          ProtectionLevel.E2E);

  private interface Reading<F, T> {
    T read(F from) throws FormatException;
  }

  private PolicyReader() {}

  /** {@code source} is the file's name, for a refusal. */
  public static WholePolicy read(String source, String text) throws CommandException {
    return CommandException.checked(
        "nothing was changed: " + Printable.of(source) + ", ", () -> policy(YamlNode.parse(text)));
  }

  private static WholePolicy policy(YamlNode root) throws FormatException {
    if (root.has("version") && !root.get("version").text().equals(VERSION)) {
      throw root.get("version").refuse("this release reads version " + VERSION + " only");
    }
    List<YamlNode.Entry> sections = root.withKeys(SECTIONS.toArray(String[]::new)).entries();
    // Most of a YAML file's beginnings are YAML too, and would take away all that is missing.
    YamlNode last = sections.isEmpty() ? root : sections.get(sections.size() - 1).key();
    if (!root.has("end")
        || !last.text().equals("end")
        || !root.get("end").text().equalsIgnoreCase("true")) {
      throw last.refuse("the last line must be `end: true`; the file may have been cut off");
    }
    for (String section : SECTIONS) {
      if (!root.has(section)) {
        throw root.refuse("the key '" + section + "' is missing");
      }
    }
    return new WholePolicy(
        each(root.get("protections").entries(), PolicyReader::protection),
        each(
            root.get("retention").entries(),
            entry ->
                new RetentionEntry(
                    entry.key().text(),
                    entry.value().oneOf(Map.of("keep", true, "token", false)),
                    lineOf(entry))),
        each(
            root.get("roles").entries(),
            entry ->
                new RoleEntry(
                    name(entry.key()), rules(entry.value().withKeys("rules")), lineOf(entry))),
        each(
            root.get("groups").entries(),
            entry ->
                new GroupEntry(
                    name(entry.key()),
                    names(entry.value().withKeys("roles").get("roles")),
                    lineOf(entry))),
        each(root.get("clients").entries(), PolicyReader::client));
  }

  private static ProtectionEntry protection(YamlNode.Entry entry) throws FormatException {
    return new ProtectionEntry(
        entry.key().text(),
        entry.value().oneOf(LEVELS),
        entry.value().text().equalsIgnoreCase(PolicyWriter.UNSIGNED),
        lineOf(entry));
  }

  private static ClientEntry client(YamlNode.Entry entry) throws FormatException {
    YamlNode client = entry.value().withKeys("state", "roles", "groups", "attributes", "rules");
    return new ClientEntry(
        checked(entry.key(), Names::check),
        optional(client, "state", state -> state.oneOf(STATES)),
        names(client.get("roles")),
        names(client.get("groups")),
        each(
            client.get("attributes").entries(),
            each -> new Attribute(name(each.key()), each.value().text())),
        rules(client),
        lineOf(entry));
  }

  private static List<RuleEntry> rules(YamlNode owner) throws FormatException {
    return each(owner.get("rules").list(), PolicyReader::rule);
  }

  private static RuleEntry rule(YamlNode rule) throws FormatException {
    rule.withKeys(
        "allow", "deny", "filter", "expires", "max_qos", "retain", "share_groups", "added_by");
    if (rule.has("allow") == rule.has("deny") || !rule.has("filter")) {
      throw rule.refuse("a rule has either allow or deny, and a filter");
    }
    Effect effect = rule.has("allow") ? Effect.ALLOW : Effect.DENY;
    return new RuleEntry(
        effect,
        rule.get(effect.label()).oneOf(ACTIONS),
        rule.get("filter").text(),
        optional(rule, "expires", YamlNode::text),
        optional(rule, "max_qos", qos -> qos.oneOf(Map.of("0", 0, "1", 1, "2", 2))),
        optional(rule, "retain", flag -> flag.oneOf(FLAGS)),
        optional(rule, "share_groups", groups -> each(groups.list(), YamlNode::text)),
        optional(rule, "added_by", PolicyReader::name),
        Optional.of(rule.line));
  }

  private static List<String> names(YamlNode list) throws FormatException {
    return each(list.list(), PolicyReader::name);
  }

  private static String name(YamlNode node) throws FormatException {
    return checked(node, Names::checkAscii);
  }

  private static String checked(YamlNode node, Reading<String, String> check)
      throws FormatException {
    String text = node.text();
    try {
      return check.read(text);
    } catch (FormatException e) {
      throw node.refuse("'" + Printable.of(text) + "': " + e.getMessage());
    }
  }

  private static Optional<Integer> lineOf(YamlNode.Entry entry) {
    return Optional.of(entry.key().line);
  }

  private static <T> Optional<T> optional(YamlNode map, String key, Reading<YamlNode, T> reading)
      throws FormatException {
    return map.has(key) ? Optional.of(reading.read(map.get(key))) : Optional.empty();
  }

  private static <F, T> List<T> each(List<F> all, Reading<F, T> reading) throws FormatException {
    List<T> read = new ArrayList<>();
    for (F one : all) {
      read.add(reading.read(one));
    }
    return read;
  }
}
