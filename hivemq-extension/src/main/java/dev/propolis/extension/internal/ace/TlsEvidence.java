package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import java.security.PublicKey;
import java.security.cert.CertificateEncodingException;
import java.util.Optional;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** What a connection's TLS handshake has shown about the client. */
public final class TlsEvidence {
  /** RFC 9431 section 2.2.4.2.1. TLS 1.2 tells an empty context from none; the RFC means empty. */
  public static final Exporter EXPORTER =
      Exporter.of(AuthenticationData.EXPORTER_LABEL, new byte[0], AuthenticationData.EXPORTER_SIZE);

  private final @Nullable SSLSession session;

  private TlsEvidence(@Nullable SSLSession session) {
    this.session = session;
  }

  static TlsEvidence of(Connection connection) {
    return new TlsEvidence(connection.tlsSession());
  }

  boolean isPresent() {
    return session != null;
  }

  /** Whether the client used a pre-shared or a raw key, which only a token can have given it. */
  boolean namesToken() {
    return pskIdentity().isPresent() || rawPublicKey().isPresent();
  }

  Optional<byte[]> pskIdentity() {
    return session instanceof ExportingSession ours ? ours.pskIdentity() : Optional.empty();
  }

  Optional<byte[]> helloExtension() {
    return session instanceof ExportingSession ours ? ours.helloExtension() : Optional.empty();
  }

  Optional<PublicKey> rawPublicKey() {
    return session instanceof ExportingSession ours ? ours.peerRawKey() : Optional.empty();
  }

  Optional<ConfirmationKey.Certificate> certificate() {
    try {
      return session == null
          ? Optional.empty()
          : Optional.of(
              ConfirmationKey.Certificate.ofDer(session.getPeerCertificates()[0].getEncoded()));
    } catch (SSLPeerUnverifiedException | CertificateEncodingException e) {
      return Optional.empty();
    }
  }

  /** Returns the value that an exporter proof covers. */
  byte[] exporterValue() throws RefusedException {
    if (session instanceof ExportingSession exporting) {
      return exporting.export(EXPORTER);
    }
    // The JDK exports from Java 25 on. On TLS 1.2 it gives resumed connections each other's values.
    if (session instanceof ExtendedSSLSession && session.getProtocol().equals("TLSv1.3")) {
      try {
        return (byte[])
            ExtendedSSLSession.class
                .getMethod("exportKeyingMaterialData", String.class, byte[].class, int.class)
                .invoke(
                    session,
                    AuthenticationData.EXPORTER_LABEL,
                    new byte[0],
                    AuthenticationData.EXPORTER_SIZE);
      } catch (ReflectiveOperationException e) {
        // Refused below.
      }
    }
    throw RefusedException.notAuthorized(
        RefusalReason.WRONG_PROOF_METHOD,
        "this listener has the JDK's TLS, which exports only on Java 25 and TLS 1.3; use the challenge");
  }
}
