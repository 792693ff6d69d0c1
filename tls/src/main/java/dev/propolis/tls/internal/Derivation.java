package dev.propolis.tls.internal;

import org.bouncycastle.tls.TlsContext;

/** Computes one exporter's value from a handshake that is just completing. */
@FunctionalInterface
public interface Derivation {
  byte[] derive(TlsContext handshake);
}
