package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.WholePolicyApi.RightChange;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Says on which topics a client can do more, or less, than before. How its rules are arranged does
 * not count.
 */
final class RightChanges {
  private RightChanges() {}

  static List<RightChange> between(String client, List<HeldRule> before, List<HeldRule> after) {
    return Stream.concat(
            beyond(client, /* gained= */ true, after, before),
            beyond(client, /* gained= */ false, before, after))
        .distinct()
        .sorted(
            Comparator.comparing(RightChange::gained)
                .thenComparing(RightChange::action)
                .thenComparing(RightChange::filter))
        .toList();
  }

  /** Returns what {@code more} allows, and {@code less} does not allow as widely or as long. */
  private static Stream<RightChange> beyond(
      String client, boolean gained, List<HeldRule> more, List<HeldRule> less) {
    return HeldRule.only(Effect.ALLOW, more).stream()
        .flatMap(
            allow -> {
              Action action = allow.action();
              boolean isInBoth =
                  HeldRule.only(Effect.ALLOW, less).stream()
                      .anyMatch(
                          other ->
                              other.covers(action, allow.filter())
                                  && other.permitsAllOf(allow.limits())
                                  && !other.end().isBefore(allow.end()));
              Stream<TopicFilter> topics =
                  isInBoth
                      ? HeldRule.only(Effect.DENY, less).stream()
                          .filter(deny -> deny.action() == action)
                          .flatMap(
                              deny ->
                                  deny.filter().intersection(allow.filter()).stream()
                                      .filter(freed -> !denies(more, action, freed, deny.end())))
                      : Stream.of(allow.filter());
              return topics
                  .filter(filter -> !denies(more, action, filter, allow.end()))
                  .map(filter -> new RightChange(client, gained, action, filter.toString()));
            });
  }

  private static boolean denies(
      List<HeldRule> rules, Action action, TopicFilter topics, Instant until) {
    return HeldRule.only(Effect.DENY, rules).stream()
        .anyMatch(deny -> deny.covers(action, topics) && !deny.end().isBefore(until));
  }
}
