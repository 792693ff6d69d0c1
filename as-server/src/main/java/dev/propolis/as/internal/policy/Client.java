package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.ClientState;
import java.time.Instant;
import java.util.Optional;

/**
 * A registered client.
 *
 * @param revoked whether its access has ended for good, as that of a retired one has
 * @param retiredAt present while it is revoked and what it had sent is still delivered
 * @param revision of the latest change to its authorization
 * @param tokensFrom its tokens of a lower revision are dead
 * @param retainedFrom what it retained under tokens of a lower revision has ended
 * @param replacedAt the revision at which its device took the place of another, or 0
 */
public record Client(
    String name,
    boolean revoked,
    Optional<Instant> retiredAt,
    boolean suspended,
    long revision,
    long tokensFrom,
    long retainedFrom,
    long replacedAt) {
  public boolean retired() {
    return retiredAt.isPresent();
  }

  public ClientState state() {
    return ClientState.of(revoked, retired(), suspended);
  }
}
