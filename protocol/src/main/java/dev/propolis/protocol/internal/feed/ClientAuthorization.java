package dev.propolis.protocol.internal.feed;

import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * All that one client may do since the change with {@code revision}. It narrows the client's older
 * tokens, and never widens one.
 *
 * @param revoked whether its access has ended for good
 * @param retired whether it is revoked, and what it had sent is still delivered
 * @param tokensFrom tokens with a lower revision are dead
 * @param retainedFrom what was retained under a lower revision has ended. It is below {@code
 *     tokensFrom} after a suspension
 */
public record ClientAuthorization(
    String client,
    long revision,
    boolean revoked,
    boolean retired,
    long tokensFrom,
    long retainedFrom,
    List<Right> allowed,
    List<Rule> denied) {

  /** An allow rule, and its expiry if it has one. */
  public record Right(Rule rule, Optional<Instant> until) {}

  public ClientAuthorization {
    allowed = List.copyOf(allowed);
    denied = List.copyOf(denied);
  }

  /** Returns the rules in force at {@code time}, without protections. */
  public Policy policyAt(Instant time) {
    return new Policy(
        allowed.stream()
            .filter(right -> right.until().map(time::isBefore).orElse(true))
            .map(Right::rule)
            .toList(),
        denied,
        List.of());
  }

  /** Returns when {@link #policyAt} next changes. */
  public Optional<Instant> nextChangeAfter(Instant time) {
    return allowed.stream()
        .flatMap(right -> right.until().stream())
        .filter(time::isBefore)
        .min(Comparator.naturalOrder());
  }
}
