package dev.propolis.as.internal.policy;

import java.time.Instant;
import java.util.Optional;

/**
 * A registered client.
 *
 * @param revoked whether its access has ended for good, as that of a retired one has
 * @param retiredAt present while it is revoked and what it had sent is still delivered
 * @param revision of the latest change to its authorization
 * @param tokensFrom its tokens of a lower revision are dead
 */
public record Client(
    String name, boolean revoked, Optional<Instant> retiredAt, long revision, long tokensFrom) {
  public boolean retired() {
    return retiredAt.isPresent();
  }
}
