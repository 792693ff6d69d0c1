package dev.propolis.tls.internal;

import dev.propolis.tls.internal.Settings.ClientAuth;
import java.io.IOException;
import java.util.Hashtable;
import java.util.List;
import java.util.Vector;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.tls.AbstractTlsServer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.ClientCertificateType;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.ProtocolName;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.SecurityParameters;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsCredentialedSigner;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsUtils;
import org.jspecify.annotations.Nullable;

/**
 * The server's answers to BouncyCastle's handshake. It keeps the inherited refusal to resume: no
 * session gets an id or a ticket.
 */
// BouncyCastle's callbacks take and return raw Vectors and Hashtables.
@SuppressWarnings({"rawtypes", "JdkObsolete"})
final class ServerPeer extends AbstractTlsServer {
  private final Handshake handshake;
  private final Settings settings;
  private final Negotiated negotiated;
  private @Nullable TlsCredentialedSigner signer;

  ServerPeer(Handshake handshake) {
    super(handshake.shared.crypto());
    this.handshake = handshake;
    settings = handshake.settings;
    negotiated = handshake.negotiated;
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
  protected boolean preferLocalCipherSuites() {
    return settings.preferLocalSuites;
  }

  @Override
  public int[] getSupportedGroups() {
    return Crypto.GROUPS.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Without it, two TLS 1.2 connections can be made to export one value (RFC 7627 section 5.4). */
  @Override
  public boolean requiresExtendedMasterSecret() {
    return true;
  }

  @Override
  protected boolean allowCertificateStatus() {
    return false;
  }

  /** The newest version in common, in whatever order the client lists its own. */
  @Override
  public ProtocolVersion getServerVersion() throws IOException {
    for (ProtocolVersion version : getProtocolVersions()) {
      if (ProtocolVersion.contains(context.getClientSupportedVersions(), version)) {
        return version;
      }
    }
    throw new TlsFatalAlert(AlertDescription.protocol_version, "No protocol in common");
  }

  @Override
  public void processClientExtensions(@Nullable Hashtable extensions) throws IOException {
    super.processClientExtensions(extensions);
    SecurityParameters hello = context.getSecurityParametersHandshake();
    negotiated.version = Version.negotiatedIn(context);
    negotiated.peerSchemes = Scheme.among(hello.getClientSigAlgs());
    negotiated.serverNames = Sni.accept(hello.getClientServerNames(), settings.sniMatchers);
    negotiated.applicationProtocol = clientProtocolNames == null ? Alpn.NONE : null;
  }

  /** A TLS 1.2 suite names the kind of key, so it can be chosen only along with a credential. */
  @Override
  protected boolean selectCipherSuite(int code) throws IOException {
    Suite suite = Suite.withCode(code);
    if (suite.version() == Version.TLS_1_2) {
      int[] groups = context.getSecurityParametersHandshake().getClientSupportedGroups();
      if (selectECDH(0) < 0) {
        return false;
      }
      signer =
          handshake
              .chooseSigner(context, key -> suite.allows(key) && key.fitsGroups(groups), null)
              .orElse(null);
      if (signer == null) {
        return false;
      }
    }
    negotiated.suite = suite;
    return super.selectCipherSuite(code);
  }

  @Override
  protected String getDetailMessageNoCipherSuite() {
    return "No cipher suite in common that fits the server's certificates and groups";
  }

  /** On TLS 1.2 BouncyCastle would take any curve that the client lists, however small. */
  @Override
  protected int selectECDH(int minimumBits) {
    int[] offered = context.getSecurityParametersHandshake().getClientSupportedGroups();
    return offered == null
        ? NamedGroup.secp256r1
        : IntStream.of(offered).filter(Crypto.GROUPS::contains).findFirst().orElse(-1);
  }

  /** Late, so that a selector sees the cipher suite in the handshake session. */
  @Override
  protected boolean shouldSelectProtocolNameEarly() {
    return false;
  }

  @Override
  protected @Nullable ProtocolName selectProtocolName() throws IOException {
    String choice = Alpn.select(clientProtocolNames, settings, handshake.engine);
    negotiated.applicationProtocol = choice;
    return choice.isEmpty() ? null : Alpn.encode(choice);
  }

  @Override
  public TlsCredentials getCredentials() throws IOException {
    if (signer == null) {
      signer =
          handshake
              .chooseSigner(context, key -> true, null)
              .orElseThrow(
                  () ->
                      new TlsFatalAlert(
                          AlertDescription.handshake_failure,
                          "No server certificate fits the client's signature schemes"));
    }
    return signer;
  }

  @Override
  public @Nullable CertificateRequest getCertificateRequest() throws IOException {
    if (settings.clientAuth == ClientAuth.NONE) {
      return null;
    }
    Vector<SignatureAndHashAlgorithm> schemes = new Vector<>(Scheme.algorithms());
    List<X500Name> hints = handshake.shared.trust().issuerHints();
    Vector<X500Name> issuers = hints.isEmpty() ? null : new Vector<>(hints);
    if (negotiated.version == Version.TLS_1_3) {
      return new CertificateRequest(TlsUtils.EMPTY_BYTES, schemes, null, issuers);
    }
    short[] types = {ClientCertificateType.ecdsa_sign, ClientCertificateType.rsa_sign};
    return new CertificateRequest(types, schemes, issuers);
  }

  @Override
  public void notifyClientCertificate(Certificate presented) throws IOException {
    if (!presented.isEmpty()) {
      handshake.verifyPeer(presented);
    } else if (settings.clientAuth == ClientAuth.NEED) {
      // RFC 8446 section 4.4.2.4, RFC 5246 section 7.4.6.
      throw new TlsFatalAlert(
          negotiated.version == Version.TLS_1_3
              ? AlertDescription.certificate_required
              : AlertDescription.handshake_failure,
          "The client sent no certificate");
    }
  }

  @Override
  public void notifyHandshakeComplete() throws IOException {
    handshake.complete(context);
    // The peer lives as long as the connection, and the client chose the size of these.
    clientExtensions = null;
    clientProtocolNames = null;
    offeredCipherSuites = null;
    certificateStatusRequest = null;
    statusRequestV2 = null;
    trustedCAKeys = null;
    signer = null;
  }
}
