package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Judges grants, and remembers the last few that it has taken, since each key delivery repeats its
 * publisher's. A verdict depends on nothing but the grant's bytes, the root and the audience.
 */
final class GrantJudge implements Judge {
  private static final int REMEMBERED = 4;

  private record GrantKey(VerifyingKey key) implements Peer.Key {
    @Override
    public boolean verifies(byte[] message, byte[] signature) {
      return key.verifies(message, signature);
    }
  }

  private final VerifyingKey root;
  private final String audience;
  private final Map<Credential, Peer> lately = new LinkedHashMap<>(2, 0.75f, true);

  GrantJudge(VerifyingKey root, String audience) {
    this.root = root;
    this.audience = audience;
  }

  @Override
  public Peer judge(Credential credential) throws FormatException, NotAuthenticException {
    synchronized (lately) {
      Peer known = lately.get(credential);
      if (known != null) {
        return known;
      }
    }
    Peer peer = verify(credential);
    synchronized (lately) {
      lately.put(credential, peer);
      if (lately.size() > REMEMBERED) {
        lately.remove(lately.keySet().iterator().next());
      }
    }
    return peer;
  }

  private Peer verify(Credential credential) throws FormatException, NotAuthenticException {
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
  }
}
