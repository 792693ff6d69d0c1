package dev.propolis.tls.internal;

import java.security.PublicKey;
import java.util.Optional;

/**
 * Features for contexts that outlive their owner, whose callbacks then know of no revocation.
 * Thread-safe.
 */
public final class WithdrawableFeatures {
  private volatile ServerFeatures current;

  public WithdrawableFeatures(ServerFeatures features) {
    current = features;
  }

  /** Returns the same features, which accept no key after {@link #withdraw}. */
  public ServerFeatures view() {
    ServerFeatures features = current;
    return new ServerFeatures(
        features.preSharedKeys() == null ? null : this::keyOf,
        features.rawClientKeys() == null ? null : this::accepts,
        features.applicationProtocol(),
        features.helloExtension());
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
