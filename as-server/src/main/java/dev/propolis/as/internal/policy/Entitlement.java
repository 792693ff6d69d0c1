package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** All that one client may do at one moment. Tokens, explanations and size checks start here. */
public final class Entitlement {
  /** What a token and its grant say. */
  public record Granted(Policy policy, Instant expiresAt) {}

  /** A rule in force, and what it comes to for this client. */
  public record Applied(StoredRule source, HeldRule held) {}

  private final List<Applied> applied;
  private final List<String> missingAttributes;
  private final List<HeldRule> allows;
  private final List<HeldRule> denies;
  private final List<Protection> protections;
  private final StartTimes starts;
  private final TokenLifetime lifetime;
  private final Instant now;

  Entitlement(
      List<Applied> applied,
      List<String> missingAttributes,
      List<Protection> protections,
      StartTimes starts,
      TokenLifetime lifetime,
      Instant now) {
    this.applied = List.copyOf(applied);
    this.missingAttributes = List.copyOf(missingAttributes);
    this.starts = starts;
    this.lifetime = lifetime;
    this.now = now;
    List<HeldRule> held = applied.stream().map(Applied::held).distinct().toList();
    allows = HeldRule.only(Effect.ALLOW, held);
    denies = HeldRule.only(Effect.DENY, held);
    // Narrowed once, so that a long requested scope is not held against every protection there is.
    this.protections = overlapping(protections, rules(allows));
  }

  /** Returns what a request without a scope is granted. */
  public Granted granted() {
    return grantCovered(rules(allows));
  }

  /**
   * Grants each requested rule that one allow rule covers (RFC 9431 section 2.3) and no deny. It
   * comes once with each covering rule's limits: merged, they would permit what no rule does.
   */
  public Granted granted(List<Rule> scope) {
    return grantCovered(
        scope.stream()
            .distinct()
            .filter(rule -> covering(denies, rule).isEmpty())
            .flatMap(
                rule ->
                    covering(allows, rule).stream()
                        .map(
                            cover ->
                                new Rule(
                                    rule.action(), rule.filter(), rule.since(), cover.limits()))
                        .distinct())
            .toList());
  }

  /**
   * Returns the most that a request without a scope is granted, now or later: time only takes away.
   * Topic starts do not count, since they take only the room that is left.
   */
  Policy largestPolicy() {
    return policy(rules(allows));
  }

  List<Applied> applied() {
    return applied;
  }

  List<HeldRule> held() {
    return Stream.concat(allows.stream(), denies.stream()).toList();
  }

  /** Returns what the client held after the last change that reached it. */
  List<HeldRule> heldBefore() {
    return starts.recorded();
  }

  TopicStarts topicStarts() {
    return starts.ofTopics(allows);
  }

  /** Returns since when the client has read all of the topics, which one allow rule covers. */
  Instant readsSince(TopicFilter topics) {
    return starts.ofTopics(allows, topics);
  }

  /** Returns the attributes that the client's rules name and it lacks. */
  List<String> missingAttributes() {
    return missingAttributes;
  }

  private Granted grantCovered(List<Rule> wanted) {
    List<Rule> granted = new ArrayList<>();
    Instant firstEnd = Instant.MAX;
    for (Rule rule : wanted) {
      List<HeldRule> covers = covering(allows, rule);
      // A right lasts while any rule gives the whole of it.
      Instant end =
          covers.stream()
              .filter(cover -> cover.permitsAllOf(rule.limits()))
              .map(HeldRule::end)
              .max(Comparator.naturalOrder())
              .orElse(now);
      if (lifetime.canCarry(end, now)) {
        Instant since =
            covers.stream().map(HeldRule::since).min(Comparator.naturalOrder()).orElseThrow();
        granted.add(new Rule(rule.action(), rule.filter(), since, rule.limits()));
        firstEnd = end.isBefore(firstEnd) ? end : firstEnd;
      }
    }
    Policy policy = policy(granted);
    // A deny rule's expiry shortens nothing: a token that outlasts it errs on the safe side.
    return new Granted(
        policy.withTopicStarts(starts.forGrant(allows, policy)), lifetime.end(firstEnd, now));
  }

  private Policy policy(List<Rule> allowed) {
    return new Policy(allowed, rules(denies), overlapping(protections, allowed));
  }

  private static List<Protection> overlapping(List<Protection> protections, List<Rule> rules) {
    return protections.stream()
        .filter(each -> rules.stream().anyMatch(rule -> rule.filter().overlaps(each.filter())))
        .toList();
  }

  private static List<HeldRule> covering(List<HeldRule> held, Rule rule) {
    return held.stream().filter(each -> each.covers(rule.action(), rule.filter())).toList();
  }

  private static List<Rule> rules(List<HeldRule> held) {
    return held.stream().map(HeldRule::toRule).distinct().toList();
  }
}
