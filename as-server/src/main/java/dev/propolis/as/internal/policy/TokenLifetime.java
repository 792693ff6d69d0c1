package dev.propolis.as.internal.policy;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Says when a token ends, given the expiry of an allow rule in it. Its times are whole seconds, as
 * a JWT's are, and round down so that it outlasts neither the lifetime nor the rule.
 */
record TokenLifetime(Duration full) {
  private static final Duration SHORTEST = Duration.ofSeconds(30);

  /**
   * Clients renew at half-life. Without a floor their tokens would halve towards a rule's expiry,
   * until one ended before its renewal and took the client's other rights with it.
   */
  Duration shortest() {
    Duration half = full.dividedBy(2);
    return half.compareTo(SHORTEST) < 0 ? half : SHORTEST;
  }

  boolean canCarry(Instant ruleEnd, Instant now) {
    return !ruleEnd.truncatedTo(ChronoUnit.SECONDS).isBefore(now.plus(shortest()));
  }

  Instant end(Instant ruleEnd, Instant now) {
    Instant latest = now.plus(full);
    return (ruleEnd.isBefore(latest) ? ruleEnd : latest).truncatedTo(ChronoUnit.SECONDS);
  }
}
