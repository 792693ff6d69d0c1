package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Instant;

/**
 * A client's key as the host has it: sealed inside its hello. Sending the hello again restores the
 * key to a relay that has evicted or lost it.
 */
record ClientKey(Hello hello, Instant issuedAt) {
  Bytes id() {
    return hello.keyId();
  }
}
