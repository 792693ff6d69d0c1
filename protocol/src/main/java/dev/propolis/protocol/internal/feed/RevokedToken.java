package dev.propolis.protocol.internal.feed;

import java.time.Instant;
import java.util.Optional;

/**
 * A revoked token, by its {@code jti}. The record outlasts the token, as what it retained would.
 *
 * @param issue tells when {@link ClientAuthorization#tokensFrom} makes this record needless
 */
public record RevokedToken(String id, Instant expiresAt, Optional<Issue> issue) {
  /** Whom the token was issued to, and a revision that is no lower than the token's. */
  public record Issue(String client, long revision) {}
}
