package dev.propolis.tls;

import java.security.PublicKey;
import java.util.Optional;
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

  /** The identity of the pre-shared key by which both ends authenticated, if they did. */
  Optional<byte[]> pskIdentity();

  /** The raw public key (RFC 7250) with which the peer signed the handshake, if it did. */
  Optional<PublicKey> peerRawKey();

  /** The data of the declared TLS extension, if the peer sent it. A server's answer is empty. */
  Optional<byte[]> helloExtension();
}
