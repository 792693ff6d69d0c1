package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.ProtectionLevel;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One principal's rights, and the protections on them. Anything unlisted is denied.
 *
 * @param topicStarts only the relay reads them, so a token does not say, and gives none
 */
public record Policy(
    Rules allowed, Rules denied, List<Protection> protections, List<TopicStart> topicStarts) {
  public Policy {
    protections = List.copyOf(protections);
    topicStarts = List.copyOf(topicStarts);
  }

  public Policy(List<Rule> allowed, List<Rule> denied, List<Protection> protections) {
    this(Rules.copyOf(allowed), Rules.copyOf(denied), protections, List.of());
  }

  public Policy withTopicStarts(List<TopicStart> starts) {
    return new Policy(allowed, denied, protections, starts);
  }

  /** Whether the principal may publish to, or be sent messages from, this topic. */
  public boolean allows(Action action, String topic) {
    return anyMatches(allowed, action, topic) && !anyMatches(denied, action, topic);
  }

  /**
   * Whether one allow rule permits the topic, the QoS and the retain flag, and no rule denies it.
   */
  public boolean allowsPublish(String topic, int qos, boolean retain) {
    return allowed.anyFor(
            topic,
            rule -> rule.action() == Action.PUBLISH && rule.limits().permitsPublish(qos, retain))
        && !denies(Action.PUBLISH, topic);
  }

  /**
   * Whether the filter is allowed, and one of the rules that cover it permits its QoS and share
   * group.
   */
  public boolean allowsSubscription(Subscription subscription) {
    TopicFilter filter = subscription.filter();
    return (subscription.shareGroup().isPresent()
            ? allowsSharedSubscription(filter)
            : allowsSubscription(filter))
        && allowed.stream()
            .anyMatch(
                rule ->
                    rule.action() == Action.SUBSCRIBE
                        && rule.limits().permits(subscription)
                        && rule.filter().covers(filter));
  }

  /**
   * Whether one allow rule covers the whole filter (RFC 9431 section 3.3). A deny rule on a part of
   * it does not refuse the subscription; it skips those deliveries.
   */
  public boolean allowsSubscription(TopicFilter filter) {
    Predicate<Rule> covers =
        rule -> rule.action() == Action.SUBSCRIBE && rule.filter().covers(filter);
    return allowed.stream().anyMatch(covers) && denied.stream().noneMatch(covers);
  }

  /** No deny may touch it: messages that no member may have would fill the group's queue. */
  public boolean allowsSharedSubscription(TopicFilter filter) {
    return allowsSubscription(filter)
        && denied.stream()
            .noneMatch(rule -> rule.action() == Action.SUBSCRIBE && rule.filter().overlaps(filter));
  }

  /** Whether a deny rule, rather than the lack of an allow rule, stands against the action. */
  public boolean denies(Action action, String topic) {
    return anyMatches(denied, action, topic);
  }

  /** Returns since when the principal has had a right that it has, or else {@link Instant#MAX}. */
  public Instant startOf(Action action, String topic) {
    Stream<Instant> rules =
        allowed.stream()
            .filter(rule -> rule.action() == action && rule.filter().matches(topic))
            .map(Rule::since);
    Stream<Instant> earlier =
        topicStarts.stream()
            .filter(start -> action == Action.SUBSCRIBE && start.filter().matches(topic))
            .limit(1)
            .map(TopicStart::since);
    return Stream.concat(rules, earlier).min(Comparator.naturalOrder()).orElse(Instant.MAX);
  }

  public ProtectionLevel levelOf(String topic) {
    return levelOf(topic, protections);
  }

  /** Returns the highest of the levels that match the topic. */
  public static ProtectionLevel levelOf(String topic, List<Protection> protections) {
    ProtectionLevel highest = ProtectionLevel.PLAIN;
    for (Protection protection : protections) {
      if (protection.level().compareTo(highest) > 0 && protection.filter().matches(topic)) {
        highest = protection.level();
      }
    }
    return highest;
  }

  /**
   * Whether messages on an e2e topic must be signed: they must if any of its protections says so.
   */
  public boolean demandsSignatures(String topic) {
    return demandsSignatures(topic, protections);
  }

  public static boolean demandsSignatures(String topic, List<Protection> protections) {
    for (Protection protection : protections) {
      if (!protection.unsigned() && protection.filter().matches(topic)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the principal may do this on some topic of that level, deny rules aside. */
  public boolean reaches(Action action, ProtectionLevel level) {
    for (Rule rule : allowed) {
      if (rule.action() == action && touches(rule.filter(), level)) {
        return true;
      }
    }
    return false;
  }

  /** Whether some topic of the filter has this level. */
  public boolean touches(TopicFilter filter, ProtectionLevel level) {
    for (Protection protection : protections) {
      if (protection.level() == level && protection.filter().overlaps(filter)) {
        return true;
      }
    }
    return false;
  }

  private static boolean anyMatches(Rules rules, Action action, String topic) {
    return rules.anyFor(topic, rule -> rule.action() == action);
  }
}
