package dev.propolis.protocol.internal.ace;

import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a token says beyond RFC 9431's scope: deny rules, limits, protections, its revision, that it
 * has no grant, and when its device replaced another.
 */
record PrivateClaim(
    List<Rule> denied,
    List<Rule> limited,
    List<Protection> protections,
    long revision,
    boolean lacksGrant,
    long replacedAt) {
  static final String NAME = "propolis";
  private static final int VERSION = 1;

  static PrivateClaim of(Policy policy, long revision, boolean lacksGrant, long replacedAt) {
    // An entry takes the place of the scope's right, so one beside an unlimited rule would narrow
    // it.
    Set<Rule> unlimited =
        policy.allowed().stream()
            .filter(rule -> rule.limits().equals(Limits.NONE))
            .map(PrivateClaim::asInScope)
            .collect(Collectors.toSet());
    return new PrivateClaim(
        policy.denied(),
        policy.allowed().stream().filter(rule -> !unlimited.contains(asInScope(rule))).toList(),
        policy.protections(),
        revision,
        lacksGrant,
        replacedAt);
  }

  static PrivateClaim read(@Nullable Object claim) throws FormatException {
    if (claim == null) {
      return new PrivateClaim(List.of(), List.of(), List.of(), 0, false, 0);
    }
    JsonMembers json = JsonMembers.of(claim, NAME + " claim");
    if (json.number("v") != VERSION) {
      throw new FormatException("its " + NAME + " claim is of an unknown version");
    }
    return new PrivateClaim(
        Scope.parse(json.text("deny")),
        json.has("limits") ? json.objects("limits", PolicyJson::readRule) : List.of(),
        PolicyJson.readProtections(json.array("protect")),
        json.has("rev") ? json.number("rev") : 0,
        json.has("no_grant") && json.flag("no_grant"),
        json.has("replaced") ? json.number("replaced") : 0);
  }

  Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("v", VERSION);
    json.put("rev", revision);
    json.put("deny", Scope.encode(denied));
    json.put("protect", PolicyJson.write(protections));
    if (!limited.isEmpty()) {
      json.put("limits", limited.stream().map(PolicyJson::write).distinct().toList());
    }
    if (lacksGrant) {
      json.put("no_grant", true);
    }
    if (replacedAt > 0) {
      json.put("replaced", replacedAt);
    }
    return json;
  }

  /** Returns the policy of a token with this claim and {@code scope}, which it can only narrow. */
  Policy applyTo(List<Rule> scope) {
    Map<Rule, List<Rule>> variants =
        limited.stream().collect(Collectors.groupingBy(PrivateClaim::asInScope));
    return new Policy(
        scope.stream()
            .flatMap(rule -> variants.getOrDefault(rule, List.of(rule)).stream())
            .toList(),
        denied,
        protections);
  }

  private static Rule asInScope(Rule rule) {
    return new Rule(rule.action(), rule.filter());
  }
}
