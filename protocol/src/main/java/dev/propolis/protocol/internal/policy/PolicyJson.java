package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Rules and protections as tokens and the feed both write them. */
public final class PolicyJson {
  private PolicyJson() {}

  /** Returns the rule without its start time. A limit that does not apply is left out. */
  public static Map<String, Object> write(Rule rule) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("action", rule.action().label());
    json.put("filter", rule.filter().toString());
    Limits limits = rule.limits();
    if (limits.maxQos() < Limits.HIGHEST_QOS) {
      json.put("max_qos", limits.maxQos());
    }
    if (!limits.retain()) {
      json.put("retain", false);
    }
    limits.shareGroups().ifPresent(groups -> json.put("share_groups", List.copyOf(groups)));
    return json;
  }

  public static Rule readRule(JsonMembers json) throws FormatException {
    long maxQos = json.has("max_qos") ? json.number("max_qos") : Limits.HIGHEST_QOS;
    if (maxQos < 0 || maxQos > Limits.HIGHEST_QOS) {
      throw json.invalid("max_qos");
    }
    return new Rule(
        Action.ofLabel(json.text("action")).orElseThrow(() -> json.invalid("action")),
        TopicFilter.of(json.text("filter")),
        Instant.EPOCH,
        new Limits(
            (int) maxQos,
            !json.has("retain") || json.flag("retain"),
            json.has("share_groups")
                ? Optional.of(Set.copyOf(json.texts("share_groups")))
                : Optional.empty()));
  }

  public static List<List<String>> write(List<Protection> protections) {
    return protections.stream().map(p -> List.of(p.filter().toString(), p.label())).toList();
  }

  public static List<Protection> readProtections(List<?> entries) throws FormatException {
    List<Protection> protections = new ArrayList<>();
    for (Object entry : entries) {
      if (!(entry instanceof List<?> pair
          && pair.size() == 2
          && pair.get(0) instanceof String filter
          && pair.get(1) instanceof String label)) {
        throw new FormatException("a protection is not [filter, level]");
      }
      protections.add(
          Protection.ofLabel(TopicFilter.of(filter), label)
              .orElseThrow(() -> new FormatException("a protection level is unknown")));
    }
    return protections;
  }

  public static List<String> writeFilters(List<TopicFilter> filters) {
    return filters.stream().map(TopicFilter::toString).toList();
  }

  public static List<TopicFilter> readFilters(JsonMembers json, String name)
      throws FormatException {
    List<TopicFilter> filters = new ArrayList<>();
    for (String filter : json.texts(name)) {
      filters.add(TopicFilter.of(filter));
    }
    return filters;
  }
}
