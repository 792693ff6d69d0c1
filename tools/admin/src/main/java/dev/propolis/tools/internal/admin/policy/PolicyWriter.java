package dev.propolis.tools.internal.admin.policy;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.GroupEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.ProtectionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RetentionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RoleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RuleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.api.lowlevel.Serialize;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Writes a policy file, with a line for each rule, so that a change reads well as a difference. */
public final class PolicyWriter {
  static final String UNSIGNED = "e2e-unsigned";

  /** What every YAML reader takes for text, of version 1.1 too. */
  private static final Pattern NEEDS_NO_QUOTES =
      Pattern.compile(
          "(?!(?i:y|n|yes|no|on|off|true|false|null|e[-0-9]+)$)[A-Za-z][A-Za-z0-9._-]*");

  private final List<NodeTuple> entries = new ArrayList<>();

  private PolicyWriter() {}

  public static String write(WholePolicy policy) {
    Node root =
        new PolicyWriter()
            .put("version", plain(Tag.INT, PolicyReader.VERSION))
            .put(
                "protections",
                map(
                    policy.protections(),
                    ProtectionEntry::filter,
                    each -> text(each.unsigned() ? UNSIGNED : each.level().label())))
            .put(
                "retention",
                map(
                    policy.retention(),
                    RetentionEntry::filter,
                    each -> text(each.outlivesToken() ? "keep" : "token")))
            .put(
                "roles",
                map(
                    policy.roles(),
                    RoleEntry::name,
                    role -> new PolicyWriter().putRules(role.rules()).as(FlowStyle.BLOCK)))
            .put(
                "groups",
                map(
                    policy.groups(),
                    GroupEntry::name,
                    group ->
                        new PolicyWriter().putNames("roles", group.roles()).as(FlowStyle.BLOCK)))
            .put("clients", map(policy.clients(), ClientEntry::name, PolicyWriter::client))
            .put("end", plain(Tag.BOOL, true))
            .as(FlowStyle.BLOCK);
    DumpSettings settings =
        DumpSettings.builder()
            .setSplitLines(false)
            .setIndicatorIndent(2)
            .setIndentWithIndicator(true)
            .setMaxSimpleKeyLength(1024)
            .build();
    String yaml =
        new Present(settings).emitToString(new Serialize(settings).serializeOne(root).iterator());
    // The library leaves some invisible characters as they are. They can only be between double
    // quotes.
    StringBuilder visible = new StringBuilder();
    yaml.codePoints()
        .forEach(
            c -> {
              if (c == '\u00A0' || (c > '~' && YamlNode.isHidden(c))) {
                visible.append("\\U%08X".formatted(c));
              } else {
                visible.appendCodePoint(c);
              }
            });
    return visible.toString();
  }

  private static Node client(ClientEntry client) {
    PolicyWriter map = new PolicyWriter();
    client.state().ifPresent(state -> map.put("state", text(AdminJson.label(state))));
    map.putNames("roles", client.roles()).putNames("groups", client.groups());
    if (!client.attributes().isEmpty()) {
      map.put("attributes", map(client.attributes(), Attribute::name, each -> text(each.value())));
    }
    return map.putRules(client.rules()).as(FlowStyle.BLOCK);
  }

  private static Node rule(RuleEntry rule) {
    PolicyWriter map =
        new PolicyWriter()
            .put(rule.effect().label(), text(rule.action().label()))
            .put("filter", text(rule.filter()));
    rule.expiresAt().ifPresent(time -> map.put("expires", text(time)));
    rule.maxQos().ifPresent(qos -> map.put("max_qos", plain(Tag.INT, qos)));
    rule.retain().ifPresent(retain -> map.put("retain", plain(Tag.BOOL, retain)));
    rule.shareGroups().ifPresent(groups -> map.put("share_groups", texts(groups)));
    rule.addedBy().ifPresent(owner -> map.put("added_by", text(owner)));
    return map.as(FlowStyle.FLOW);
  }

  private PolicyWriter putRules(List<RuleEntry> rules) {
    return rules.isEmpty()
        ? this
        : put(
            "rules",
            new SequenceNode(
                Tag.SEQ, rules.stream().map(PolicyWriter::rule).toList(), FlowStyle.BLOCK));
  }

  private PolicyWriter putNames(String key, List<String> names) {
    return names.isEmpty() ? this : put(key, texts(names));
  }

  private PolicyWriter put(String key, Node value) {
    entries.add(new NodeTuple(text(key), value));
    return this;
  }

  private Node as(FlowStyle style) {
    return new MappingNode(Tag.MAP, entries, style);
  }

  private static <T> Node map(List<T> items, Function<T, String> key, Function<T, Node> value) {
    PolicyWriter map = new PolicyWriter();
    items.forEach(item -> map.put(key.apply(item), value.apply(item)));
    return map.as(FlowStyle.BLOCK);
  }

  private static Node texts(List<String> texts) {
    return new SequenceNode(
        Tag.SEQ, texts.stream().map(PolicyWriter::text).toList(), FlowStyle.FLOW);
  }

  private static Node text(String text) {
    return new ScalarNode(
        Tag.STR,
        text,
        NEEDS_NO_QUOTES.matcher(text).matches() ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
  }

  private static Node plain(Tag tag, Object value) {
    return new ScalarNode(tag, value.toString(), ScalarStyle.PLAIN);
  }
}
