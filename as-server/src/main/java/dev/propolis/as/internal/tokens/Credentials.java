package dev.propolis.as.internal.tokens;

import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.grant.SignedGrant;
import java.util.Optional;

/** A token, what it says, and the grant that goes with it if the client claimed a key. */
record Credentials(String token, TokenClaims claims, Optional<SignedGrant> grant) {
  @Override
  public String toString() {
    return "Credentials[redacted]";
  }
}
