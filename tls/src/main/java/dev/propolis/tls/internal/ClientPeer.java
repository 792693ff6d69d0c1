package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.Principal;
import java.util.Hashtable;
import java.util.List;
import java.util.Vector;
import java.util.stream.IntStream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.tls.AbstractTlsClient;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.CertificateStatusRequest;
import org.bouncycastle.tls.ClientCertificateType;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsServerCertificate;
import org.jspecify.annotations.Nullable;

/** The client's answers to BouncyCastle's handshake. */
// BouncyCastle's callbacks take and return raw Vectors and Hashtables.
@SuppressWarnings({"rawtypes", "JdkObsolete"})
final class ClientPeer extends AbstractTlsClient {
  private final Handshake handshake;
  private final Settings settings;
  private final Negotiated negotiated;

  ClientPeer(Handshake handshake) {
    super(handshake.shared.crypto());
    this.handshake = handshake;
    settings = handshake.settings;
    negotiated = handshake.negotiated;
    negotiated.serverNames =
        settings.serverNames == null
            ? Sni.forHost(handshake.engine.getPeerHost())
            : settings.serverNames;
  }

  @Override
  protected ProtocolVersion[] getSupportedVersions() {
    return settings.usableVersions();
  }

  @Override
  protected int[] getSupportedCipherSuites() {
    return settings.usableSuites();
  }

  @Override
  protected Vector getSupportedGroups(Vector roles) {
    return new Vector<>(Crypto.GROUPS);
  }

  @Override
  protected Vector getSupportedSignatureAlgorithms() {
    return new Vector<>(Scheme.algorithms());
  }

  /** Without it, two TLS 1.2 connections can be made to export one value (RFC 7627 section 5.4). */
  @Override
  public boolean requiresExtendedMasterSecret() {
    return true;
  }

  /** Nothing here reads a stapled response, so none is asked for. */
  @Override
  protected @Nullable CertificateStatusRequest getCertificateStatusRequest() {
    return null;
  }

  @Override
  protected @Nullable Vector getSNIServerNames() {
    return unlessEmpty(negotiated.serverNames.stream().map(Sni::encode).toList());
  }

  @Override
  protected @Nullable Vector getProtocolNames() {
    return unlessEmpty(settings.applicationProtocols.stream().map(Alpn::encode).toList());
  }

  private static @Nullable Vector unlessEmpty(List<?> items) {
    return items.isEmpty() ? null : new Vector<>(items);
  }

  @Override
  public void notifySelectedCipherSuite(int suite) {
    negotiated.version = Version.negotiatedIn(context);
    negotiated.suite = Suite.withCode(suite);
  }

  @Override
  public void processServerExtensions(@Nullable Hashtable extensions) throws IOException {
    super.processServerExtensions(extensions);
    negotiated.applicationProtocol =
        Alpn.accept(context.getSecurityParametersHandshake().getApplicationProtocol(), settings);
  }

  @Override
  public TlsAuthentication getAuthentication() {
    return new TlsAuthentication() {
      @Override
      public void notifyServerCertificate(TlsServerCertificate presented) throws IOException {
        handshake.verifyPeer(presented.getCertificate());
      }

      @Override
      public @Nullable TlsCredentials getClientCredentials(CertificateRequest request)
          throws IOException {
        negotiated.peerSchemes = Scheme.among(request.getSupportedSignatureAlgorithms());
        return handshake
            .chooseSigner(context, key -> allows(request, key), issuers(request))
            .orElse(null);
      }
    };
  }

  /** Only a TLS 1.2 request lists certificate types (RFC 8422 section 5.5). */
  private static boolean allows(CertificateRequest request, KeyKind key) {
    short[] types = request.getCertificateTypes();
    short needed = key.isRsa() ? ClientCertificateType.rsa_sign : ClientCertificateType.ecdsa_sign;
    return types == null || IntStream.range(0, types.length).anyMatch(i -> types[i] == needed);
  }

  private static Principal @Nullable [] issuers(CertificateRequest request) throws IOException {
    List<?> names = request.getCertificateAuthorities();
    if (names == null || names.isEmpty()) {
      return null;
    }
    X500Principal[] issuers = new X500Principal[names.size()];
    for (int i = 0; i < issuers.length; i++) {
      issuers[i] = new X500Principal(((X500Name) names.get(i)).getEncoded());
    }
    return issuers;
  }

  @Override
  public void notifyHandshakeComplete() throws IOException {
    handshake.complete(context);
    // The peer lives as long as the connection.
    supportedGroups = null;
    supportedSignatureAlgorithms = null;
  }
}
