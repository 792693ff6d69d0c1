package dev.propolis.tls;

import javax.net.ssl.SSLSession;

/**
 * The session of a completed handshake. {@code SSLEngine.getSession()} has this type only from then
 * on, so holding one shows that the handshake succeeded. Thread-safe.
 */
public interface ExportingSession extends SSLSession {
  /**
   * Returns a copy of this connection's value for an exporter. Treat it as a secret.
   *
   * @throws IllegalArgumentException if the exporter was not declared before the handshake
   */
  byte[] export(Exporter declared);
}
