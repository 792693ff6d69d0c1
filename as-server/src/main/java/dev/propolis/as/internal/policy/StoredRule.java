package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.PolicyApi.Rule;
import dev.propolis.adminapi.internal.Subject;
import java.util.Optional;

/**
 * A rule of a client or a role.
 *
 * @param id never reused
 * @param group the group that gives a client the owning role, when the rule is read for a client
 * @param addedBy the resource owner that added it; empty for the administrator
 */
public record StoredRule(
    long id, Subject owner, Optional<String> group, RuleTerms terms, Optional<String> addedBy) {
  Rule describe() {
    return new Rule(
        id,
        terms.effect(),
        terms.action(),
        terms.filter().text(),
        terms.expiresAt(),
        addedBy,
        terms.describeLimits());
  }
}
