package dev.propolis.client.internal;

import dev.propolis.client.ProofMethod;
import dev.propolis.tls.Exporter;
import java.net.InetSocketAddress;
import java.util.List;
import javax.net.ssl.KeyManager;

/** How a client reaches its broker. */
public record Route(
    InetSocketAddress broker,
    ServerTrust trust,
    List<KeyManager> keys,
    List<Exporter> exporters,
    ProofMethod proofMethod,
    boolean mqtt311) {
  /** Whether TLS does the proving, so that CONNECT has no credentials (RFC 9431 section 2.2.3). */
  boolean provesInHandshake() {
    return proofMethod == ProofMethod.PSK || proofMethod == ProofMethod.RAW_PUBLIC_KEY;
  }

  /** MQTT allows AUTH only on a connection whose CONNECT had an Authentication Method. */
  boolean canReauthenticate() {
    return !mqtt311 && !provesInHandshake();
  }
}
