package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A rule as one client holds it, with its placeholders filled.
 *
 * @param since an allow rule's start time; the epoch for a deny rule, which has none
 */
public record HeldRule(
    Effect effect,
    Action action,
    TopicFilter filter,
    Instant since,
    Optional<Instant> expiresAt,
    Limits limits) {
  boolean covers(Action wanted, TopicFilter topics) {
    return action == wanted && filter.covers(topics);
  }

  boolean overlaps(Action wanted, TopicFilter topics) {
    return action == wanted && filter.overlaps(topics);
  }

  /** Whether this rule's limits let through all that {@code other} does. */
  boolean permitsAllOf(Limits other) {
    return limits.maxQos() >= other.maxQos()
        && (limits.retain() || !other.retain())
        && limits
            .shareGroups()
            .map(mine -> other.shareGroups().map(mine::containsAll).orElse(false))
            .orElse(true);
  }

  /** Returns the expiry, or the end of time. */
  Instant end() {
    return expiresAt.orElse(Instant.MAX);
  }

  HeldRule startingAt(Instant start) {
    return new HeldRule(effect, action, filter, start, expiresAt, limits);
  }

  Rule toRule() {
    return new Rule(action, filter, since, limits);
  }

  static List<HeldRule> only(Effect effect, List<HeldRule> rules) {
    return rules.stream().filter(rule -> rule.effect == effect).toList();
  }

  static List<HeldRule> liveAt(Instant now, List<HeldRule> rules) {
    return rules.stream().filter(rule -> now.isBefore(rule.end())).toList();
  }
}
