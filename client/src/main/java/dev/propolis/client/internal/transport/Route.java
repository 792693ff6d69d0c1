package dev.propolis.client.internal.transport;

import dev.propolis.client.ProofMethod;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.tls.Exporter;
import java.net.InetSocketAddress;
import java.util.List;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;

/** How a client reaches its broker. */
public record Route(
    Network network,
    ServerTrust trust,
    List<KeyManager> keys,
    List<Exporter> exporters,
    ProofMethod proofMethod,
    boolean mqtt311,
    @Nullable Tokenless tokenless) {
  /**
   * Marks a client without an authorization server, which shows the broker its own login or
   * nothing.
   */
  public record Tokenless(@Nullable String user, @Nullable String password) {
    @Override
    public String toString() {
      return "Tokenless[redacted]";
    }
  }

  public Route(
      InetSocketAddress broker,
      ServerTrust trust,
      List<KeyManager> keys,
      List<Exporter> exporters,
      ProofMethod proofMethod,
      boolean mqtt311) {
    this(Network.direct(broker), trust, keys, exporters, proofMethod, mqtt311, null);
  }

  /** Whether TLS does the proving, so that CONNECT has no credentials (RFC 9431 section 2.2.3). */
  boolean provesInHandshake() {
    return proofMethod == ProofMethod.PSK || proofMethod == ProofMethod.RAW_PUBLIC_KEY;
  }

  /**
   * Whether a new token takes a new connection. MQTT allows AUTH only on one whose CONNECT had an
   * Authentication Method.
   */
  public boolean handsOver() {
    return tokenless == null && (mqtt311 || provesInHandshake());
  }
}
