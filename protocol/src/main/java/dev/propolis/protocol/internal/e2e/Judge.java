package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.FormatException;

/** Decides whom a credential stands for. Expiry is the caller's check. */
@FunctionalInterface
public interface Judge {
  Peer judge(Credential credential) throws FormatException, NotAuthenticException;

  /** Takes the grants that {@code root} stands behind, for the broker named {@code audience}. */
  static Judge ofGrants(VerifyingKey root, String audience) {
    record GrantKey(VerifyingKey key) implements Peer.Key {
      @Override
      public boolean verifies(byte[] message, byte[] signature) {
        return key.verifies(message, signature);
      }
    }
    return credential -> {
      if (credential.kind() != Credential.Kind.GRANT) {
        throw new NotAuthenticException("the peer shows a certificate, and needs a grant");
      }
      Grant grant = SignedGrant.parse(credential.encoded().toByteArray()).verify(root).get();
      if (!grant.audience().equals(audience)) {
        throw new NotAuthenticException("the peer's grant is for another broker");
      }
      return new Peer(
          grant.principal(),
          new GrantKey(grant.publicKey()),
          grant.expiresAt(),
          grant.policy()::allows,
          grant);
    };
  }
}
