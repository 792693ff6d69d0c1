package dev.propolis.tls.internal;

import java.security.KeyPair;
import org.jspecify.annotations.Nullable;

/**
 * How client engines authenticate, and whom they accept, beyond key and trust managers.
 *
 * @param rawKey the Ed25519 pair to present instead of a certificate
 */
public record ClientFeatures(
    @Nullable PreSharedKey preSharedKey,
    @Nullable KeyPair rawKey,
    @Nullable KeyPin serverKey,
    @Nullable ExtensionData extension) {
  public static final ClientFeatures NONE = new ClientFeatures(null, null, null, null);

  public ClientFeatures {
    if (preSharedKey != null && (rawKey != null || serverKey != null)) {
      throw new IllegalArgumentException(
          "A handshake with a pre-shared key has no public keys to present or to pin");
    }
    if (rawKey != null && KeyKind.of(rawKey.getPublic()).orElse(null) != KeyKind.ED25519) {
      throw new IllegalArgumentException("A client's raw key must be an Ed25519 key");
    }
  }
}
