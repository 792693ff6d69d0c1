package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;

/** Decides whom a credential stands for. Expiry is the caller's check. */
@FunctionalInterface
public interface Judge {
  Peer judge(Credential credential) throws FormatException, NotAuthenticException;

  /** Takes the grants that {@code root} stands behind, for the broker named {@code audience}. */
  static Judge ofGrants(VerifyingKey root, String audience) {
    return new GrantJudge(root, audience);
  }
}
