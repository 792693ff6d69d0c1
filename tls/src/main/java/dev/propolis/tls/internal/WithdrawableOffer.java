package dev.propolis.tls.internal;

import java.security.PublicKey;
import java.util.Optional;

/**
 * An offer for contexts that outlive its owner, whose callbacks then know of no revocation.
 * Thread-safe.
 */
public final class WithdrawableOffer {
  private volatile ServerOffer current;

  public WithdrawableOffer(ServerOffer offer) {
    current = offer;
  }

  /** Returns an offer of the same features, which accepts no key after {@link #withdraw}. */
  public ServerOffer view() {
    ServerOffer offer = current;
    return new ServerOffer(
        offer.preSharedKeys() == null ? null : this::keyOf,
        offer.rawClientKeys() == null ? null : this::accepts,
        offer.applicationProtocol(),
        offer.helloExtension());
  }

  /** Lets go of the callbacks, and of the keys that they hold. */
  public void withdraw() {
    current = current.certificatesOnly();
  }

  private Optional<byte[]> keyOf(byte[] identity) {
    var keys = current.preSharedKeys();
    return keys == null ? Optional.empty() : keys.apply(identity);
  }

  private boolean accepts(PublicKey key) {
    var accepted = current.rawClientKeys();
    return accepted != null && accepted.test(key);
  }
}
