package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A rule's limits as the admin API reads and writes them. */
final class LimitsJson {
  private static final int MAX_GROUPS = 32;

  private LimitsJson() {}

  static Limits read(Members request, Effect effect, Action action) {
    if (effect == Effect.DENY
        && Stream.of("max_qos", "retain", "share_groups").anyMatch(request::has)) {
      throw Refusal.invalidRequest("Only an allow rule has limits; a deny rule denies all.");
    }
    if (action == Action.PUBLISH && request.has("share_groups")) {
      throw Refusal.invalidRequest("Only a sub rule has share groups.");
    }
    if (action == Action.SUBSCRIBE && request.has("retain")) {
      throw Refusal.invalidRequest("Only a pub rule limits the retain flag.");
    }
    return new Limits(
        request.optionalNumber("max_qos", 0, Limits.HIGHEST_QOS).orElse(Limits.HIGHEST_QOS),
        !request.has("retain") || request.flag("retain"),
        request.has("share_groups")
            ? Optional.of(groups(request.texts("share_groups")))
            : Optional.empty());
  }

  /** Returns the limits that hold anything back. */
  static ObjectNode write(Limits limits) {
    ObjectNode json = Json.object();
    if (limits.maxQos() < Limits.HIGHEST_QOS) {
      json.put("max_qos", limits.maxQos());
    }
    if (!limits.retain()) {
      json.put("retain", false);
    }
    limits.shareGroups().ifPresent(groups -> groups.forEach(json.putArray("share_groups")::add));
    return json;
  }

  private static Set<String> groups(List<String> names) {
    if (names.size() > MAX_GROUPS) {
      throw Refusal.invalidRequest("A rule can name " + MAX_GROUPS + " share groups.");
    }
    for (String name : names) {
      if (!Attributes.isOneLevel(name) || FilterTemplate.resemblesPlaceholder(name)) {
        throw Refusal.invalidRequest(
            "The share group '"
                + Printable.of(name)
                + "' is refused: it must be one topic level of up to 128 bytes, with no wildcard, placeholder or leading $.");
      }
    }
    return Set.copyOf(names);
  }
}
