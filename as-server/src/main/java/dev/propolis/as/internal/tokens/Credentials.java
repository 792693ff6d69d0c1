package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.grant.SignedGrant;
import java.time.Instant;
import java.util.Optional;

/**
 * A token, what it says, and the grant that goes with it if the client claimed a key.
 *
 * @param grantKeys as of the decision, so that no new root vouches for a relay of the old one
 * @param secretExpiresAt of the secret that the request was made with
 */
record Credentials(
    String token,
    TokenClaims claims,
    Broker broker,
    KeyRing.GrantKeys grantKeys,
    Optional<Instant> secretExpiresAt,
    Optional<SignedGrant> grant) {
  Credentials with(SignedGrant signed) {
    return new Credentials(token, claims, broker, grantKeys, secretExpiresAt, Optional.of(signed));
  }

  @Override
  public String toString() {
    return "Credentials[redacted]";
  }
}
