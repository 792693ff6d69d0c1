package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * Works out since when a client has held its topics without a break.
 *
 * <p>Every change records what its clients then hold. Between that record and now, only expiries
 * and the change in progress can have happened, so comparing the two is enough, whatever the cause.
 */
final class StartTimes {
  private final List<HeldRule> recorded;
  private final TopicStarts recordedStarts;
  private final List<HeldRule> unbrokenAllows;
  private final List<HeldRule> denies;

  /** Each with the time when it ended as its start. */
  private final List<HeldRule> endedDenies;

  private final Instant now;

  StartTimes(
      List<HeldRule> recorded, TopicStarts recordedStarts, List<HeldRule> current, Instant now) {
    this.recorded = recorded;
    this.recordedStarts = recordedStarts;
    this.now = now;
    unbrokenAllows =
        HeldRule.only(Effect.ALLOW, recorded).stream()
            .filter(allow -> now.isBefore(allow.end()))
            .toList();
    // A deny that another still covers has freed nothing. The other counts when it ends.
    denies = HeldRule.only(Effect.DENY, current);
    endedDenies =
        HeldRule.only(Effect.DENY, recorded).stream()
            .filter(
                old -> denies.stream().noneMatch(deny -> deny.covers(old.action(), old.filter())))
            .map(old -> old.startingAt(old.end().isBefore(now) ? old.end() : now))
            .toList();
  }

  List<HeldRule> recorded() {
    return recorded;
  }

  /** Returns a time since which the client has held every topic of the rule. */
  Instant of(HeldRule allow) {
    Instant start =
        unbrokenAllows.stream()
            .filter(old -> old.covers(allow.action(), allow.filter()))
            .map(HeldRule::since)
            .min(Comparator.naturalOrder())
            .orElse(now);
    for (HeldRule deny : endedDenies) {
      if (deny.overlaps(allow.action(), allow.filter()) && deny.since().isAfter(start)) {
        start = deny.since();
      }
    }
    return start;
  }

  /**
   * Returns the topics that the client has read for longer than its rules say.
   *
   * @param allows those in force, each with the start that {@link #of} gives it
   */
  TopicStarts ofTopics(List<HeldRule> allows) {
    TopicStarts before = reading(HeldRule.only(Effect.ALLOW, recorded));
    TopicStarts unbroken = reading(unbrokenAllows);
    TopicStarts current = reading(allows);
    TopicStarts freed = reading(endedDenies).reversed();
    if (freed.entries().isEmpty() && unbroken.hasAllOf(before) && current.hasAllOf(before)) {
      return recordedStarts;
    }
    return freed
        .then(recordedStarts)
        .then(before)
        .within(unbroken)
        .within(current)
        .simplified(current, reading(denies))
        .fitting(TopicStarts.MAX_SIZE, current);
  }

  /** Returns since when the client has read all of the topics, which one of the rules covers. */
  Instant ofTopics(List<HeldRule> allows, TopicFilter topics) {
    return ofTopics(allows).startOf(topics, reading(allows));
  }

  /**
   * Returns the topic starts of a grant. It may lack the rule that gives a topic its start, since
   * that rule is about to expire or is outside the scope.
   */
  List<TopicStart> forGrant(List<HeldRule> allows, Policy policy) {
    if (policy.protections().stream().noneMatch(each -> each.level() == ProtectionLevel.SEALED)) {
      return List.of();
    }
    TopicStarts held = reading(allows);
    TopicStarts granted = TopicStarts.of(policy.allowed());
    TopicStarts starts = ofTopics(allows);
    if (!granted.hasAllOf(held)) {
      starts = starts.then(held).within(granted).simplified(granted, reading(denies));
    }
    starts = starts.keeping(filter -> policy.touches(filter, ProtectionLevel.SEALED));
    if (starts.entries().isEmpty()) {
      return List.of();
    }
    int room = Math.min(TopicStarts.MAX_SIZE, SignedGrant.roomBeside(policy));
    return starts.fitting(room, granted).entries();
  }

  private static TopicStarts reading(List<HeldRule> rules) {
    return TopicStarts.of(rules.stream().map(HeldRule::toRule).toList());
  }
}
