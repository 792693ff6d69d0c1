package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.wire.Bytes;

/**
 * A client's key as the host has it: sealed inside its hello. Sending the hello again restores the
 * key to a relay that has evicted or lost it.
 */
final class ClientKey {
  private final Hello hello;
  private final Grant grant;

  /** Checks that {@code root} stands behind the hello's grant, and that its holder has signed. */
  ClientKey(Hello hello, VerifyingKey root) throws NotAuthenticException {
    this.hello = hello;
    grant = hello.verify(root).get();
  }

  Bytes id() {
    return hello.keyId();
  }

  byte[] hello() {
    return hello.toByteArray();
  }

  Grant grant() {
    return grant;
  }
}
