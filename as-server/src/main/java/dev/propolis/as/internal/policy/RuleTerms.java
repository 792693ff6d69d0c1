package dev.propolis.as.internal.policy;

import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.Optional;

/** What a rule says, whoever has it. */
public record RuleTerms(
    Effect effect,
    Action action,
    FilterTemplate filter,
    Optional<Instant> expiresAt,
    Limits limits) {
  public static RuleTerms allow(Action action, FilterTemplate filter) {
    return new RuleTerms(Effect.ALLOW, action, filter, Optional.empty(), Limits.NONE);
  }

  public boolean isLiveAt(Instant time) {
    return expiresAt.map(time::isBefore).orElse(true);
  }

  /** Returns words that are safe in a log. */
  @Override
  public String toString() {
    return String.join(" ", effect.label, action.label(), Printable.of(filter.text()))
        + expiresAt.map(time -> " until " + time).orElse("")
        + (limits.equals(Limits.NONE) ? "" : " " + LimitsJson.write(limits));
  }
}
