package dev.propolis.as.internal.policy;

import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;

/** Works out the policy that a token and its grant carry. */
public final class Policies {
  private Policies() {}

  /** Returns the rules with every protection that overlaps one of them. */
  public static Policy of(List<Rule> rules, List<Protection> protections) {
    return new Policy(
        rules,
        List.of(),
        protections.stream().filter(protection -> overlaps(rules, protection.filter())).toList());
  }

  /**
   * Returns the requested rules that one allowed rule covers (RFC 9431 section 2.3), each starting
   * when the earliest such rule did.
   */
  public static List<Rule> narrow(List<Rule> allowed, List<Rule> requested) {
    List<Rule> granted = new ArrayList<>();
    for (Rule wanted : new LinkedHashSet<>(requested)) {
      allowed.stream()
          .filter(rule -> rule.action() == wanted.action() && rule.filter().covers(wanted.filter()))
          .map(Rule::since)
          .min(Comparator.naturalOrder())
          .ifPresent(since -> granted.add(new Rule(wanted.action(), wanted.filter(), since)));
    }
    return granted;
  }

  static boolean overlaps(List<Rule> rules, TopicFilter filter) {
    return rules.stream().anyMatch(rule -> rule.filter().overlaps(filter));
  }
}
