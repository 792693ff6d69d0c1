package dev.propolis.tls.internal;

import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SNIServerName;
import org.jspecify.annotations.Nullable;

/**
 * What a handshake has negotiated so far. The handshake writes it under the engine's lock, and
 * sessions read it from any thread.
 */
final class Negotiated {
  volatile @Nullable Version version;
  volatile @Nullable Suite suite;
  volatile List<SNIServerName> serverNames = List.of();
  volatile List<Scheme> peerSchemes = List.of();
  volatile List<X509Certificate> localChain = List.of();

  /** Empty until the trust manager has accepted it. */
  volatile List<X509Certificate> peerChain = List.of();

  /** Accepted, but proved only once the handshake is complete. */
  volatile @Nullable PublicKey peerRawKey;

  /** The peer's data in the declared TLS extension. */
  final AtomicReference<byte @Nullable []> helloExtension = new AtomicReference<>();

  /** Null while undecided, and empty if ALPN is not in use. */
  volatile @Nullable String applicationProtocol;
}
