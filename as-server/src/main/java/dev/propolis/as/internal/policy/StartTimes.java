package dev.propolis.as.internal.policy;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * Works out since when a client has held every topic of an allow rule without a break.
 *
 * <p>Every change records what its clients then hold. Between that record and now, only expiries
 * and the change in progress can have happened, so comparing the two is enough, whatever the cause.
 */
final class StartTimes {
  private final List<HeldRule> unbrokenAllows;
  private final List<HeldRule> endedDenies;
  private final Instant now;

  StartTimes(List<HeldRule> recorded, List<HeldRule> current, Instant now) {
    this.now = now;
    unbrokenAllows =
        HeldRule.only(Effect.ALLOW, recorded).stream()
            .filter(allow -> now.isBefore(allow.end()))
            .toList();
    // A deny that another still covers has freed nothing. The other counts when it ends.
    List<HeldRule> denies = HeldRule.only(Effect.DENY, current);
    endedDenies =
        HeldRule.only(Effect.DENY, recorded).stream()
            .filter(
                old -> denies.stream().noneMatch(deny -> deny.covers(old.action(), old.filter())))
            .toList();
  }

  Instant of(HeldRule allow) {
    Instant start =
        unbrokenAllows.stream()
            .filter(old -> old.covers(allow.action(), allow.filter()))
            .map(HeldRule::since)
            .min(Comparator.naturalOrder())
            .orElse(now);
    // A grant has one start for a whole filter, so the topics that were freed last decide it.
    for (HeldRule deny : endedDenies) {
      Instant freedAt = deny.end().isBefore(now) ? deny.end() : now;
      if (deny.overlaps(allow.action(), allow.filter()) && freedAt.isAfter(start)) {
        start = freedAt;
      }
    }
    return start;
  }
}
