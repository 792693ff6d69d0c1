package dev.propolis.as.internal.credentials;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import java.security.Principal;

/** A client, and what it has authenticated this request with. */
public sealed interface ClientLogin extends Principal {
  String name();

  @Override
  default String getName() {
    return name();
  }

  /** By {@code client_secret_basic}. */
  record BySecret(String name, SecretHash secret) implements ClientLogin {}

  /** By {@code private_key_jwt}. */
  record ByKey(String name, VerifyingKey key) implements ClientLogin {}
}
