package dev.propolis.tls.internal;

import dev.propolis.tls.internal.Settings.ClientAuth;
import java.io.IOException;
import java.security.PublicKey;
import java.util.Hashtable;
import java.util.List;
import java.util.Vector;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.tls.AbstractTlsServer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.CertificateType;
import org.bouncycastle.tls.ClientCertificateType;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.ProtocolName;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.SecurityParameters;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsCredentialedSigner;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsExtensionsUtils;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsPSKExternal;
import org.bouncycastle.tls.TlsPSKIdentityManager;
import org.bouncycastle.tls.TlsUtils;
import org.bouncycastle.util.Arrays;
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
  private final ServerFeatures features;
  private final List<Suite> suites;
  private final BooleanSupplier usesTls13Psk;
  private @Nullable PskSelection psks;
  private boolean clientOffersRawKey;
  private @Nullable TlsCredentialedSigner signer;

  /**
   * @param usesTls13Psk whether BouncyCastle verified a binder and keyed the handshake by it
   */
  ServerPeer(Handshake handshake, BooleanSupplier usesTls13Psk) {
    super(handshake.shared.crypto());
    this.handshake = handshake;
    settings = handshake.settings;
    negotiated = handshake.negotiated;
    this.usesTls13Psk = usesTls13Psk;
    ServerFeatures configured = handshake.shared.features().server();
    features = settings.clientAuth == ClientAuth.NEED ? configured.certificatesOnly() : configured;
    psks = features.preSharedKeys() == null ? null : new PskSelection(features.preSharedKeys());
    suites = psks == null ? settings.usableSuites() : settings.usableSuitesWithPsk();
  }

  @Override
  protected ProtocolVersion[] getSupportedVersions() {
    return Version.codesFor(suites);
  }

  @Override
  protected int[] getSupportedCipherSuites() {
    return Suite.codes(suites);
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
    SecurityParameters parameters = context.getSecurityParametersHandshake();
    negotiated.version = Version.negotiatedIn(context);
    negotiated.peerSchemes = Scheme.among(parameters.getClientSigAlgs());
    negotiated.serverNames = Sni.accept(parameters.getClientServerNames(), settings.sniMatchers);
    negotiated.applicationProtocol = clientProtocolNames == null ? Alpn.NONE : null;
    short[] types = TlsExtensionsUtils.getClientCertificateTypeExtensionClient(extensions);
    clientOffersRawKey = types != null && Arrays.contains(types, CertificateType.RawPublicKey);
    if (features.helloExtension() != null) {
      negotiated.helloExtension.set(ExtensionData.in(extensions, features.helloExtension()));
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public Hashtable getServerExtensions() throws IOException {
    Hashtable extensions = super.getServerExtensions();
    if (negotiated.helloExtension.get() != null) {
      extensions.put(features.helloExtension(), TlsUtils.EMPTY_BYTES);
    }
    return extensions;
  }

  @Override
  public @Nullable TlsPSKExternal getExternalPSK(Vector identities) {
    PreSharedKey key = psks != null && hasPskSuiteInCommon() ? psks.selectAmong(identities) : null;
    return key == null ? null : key.forTls13(handshake.shared.crypto());
  }

  @Override
  public @Nullable TlsPSKIdentityManager getPSKIdentityManager() {
    return psks;
  }

  private boolean hasPskSuiteInCommon() {
    Version version = Version.negotiatedIn(context);
    return suites.stream()
        .filter(suite -> suite.version() == version && suite.worksWithPsk())
        .anyMatch(suite -> Arrays.contains(offeredCipherSuites, suite.code));
  }

  /**
   * On TLS 1.2 the identity comes after the suite. Only a client with a key offers PSK suites, but
   * OpenSSL's lists them last, so they win whatever the order.
   */
  private boolean expectsPsk() {
    return negotiated.version == Version.TLS_1_2
        ? hasPskSuiteInCommon()
        : psks != null && psks.candidate() != null;
  }

  private boolean usesTls12Psk() {
    Suite suite = negotiated.suite;
    return suite != null && suite.needsPsk();
  }

  @Override
  public int getSelectedCipherSuite() throws IOException {
    if (expectsPsk()) {
      cipherSuites = Suite.codes(suites.stream().filter(Suite::worksWithPsk).toList());
    }
    return super.getSelectedCipherSuite();
  }

  /** A TLS 1.2 suite names the kind of key, so it can be chosen only along with a credential. */
  @Override
  protected boolean selectCipherSuite(int code) throws IOException {
    Suite suite = Suite.withCode(code);
    boolean tls12 = suite.version() == Version.TLS_1_2;
    if (tls12 && selectECDH(0) < 0) {
      return false;
    }
    if (tls12 && !suite.needsPsk()) {
      int[] groups = context.getSecurityParametersHandshake().getClientSupportedGroups();
      signer =
          handshake
              .chooseSigner(
                  context,
                  key -> suite.allows(key) && key.fitsGroups(groups),
                  null,
                  presentsRawKey())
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
    String choice =
        Alpn.select(
            clientProtocolNames, settings, features.applicationProtocol(), handshake.engine);
    negotiated.applicationProtocol = choice;
    return choice.isEmpty() ? null : Alpn.encode(choice);
  }

  /** A client that takes either form gets the certificate, which says more. */
  private boolean presentsRawKey() throws IOException {
    short[] types = TlsExtensionsUtils.getServerCertificateTypeExtensionClient(clientExtensions);
    return types != null
        && Arrays.contains(types, CertificateType.RawPublicKey)
        && !Arrays.contains(types, CertificateType.X509);
  }

  /** Null leaves the client's extension unanswered, which means X.509 (RFC 7250 section 4.2). */
  @Override
  protected short @Nullable [] getAllowedClientCertificateTypes() {
    if (!clientOffersRawKey || features.rawClientKeys() == null || usesTls12Psk()) {
      return null;
    }
    return settings.clientAuth == ClientAuth.NONE
        ? new short[] {CertificateType.RawPublicKey}
        : new short[] {CertificateType.RawPublicKey, CertificateType.X509};
  }

  private boolean expectsRawKey() {
    return context.getSecurityParametersHandshake().getClientCertificateType()
        == CertificateType.RawPublicKey;
  }

  @Override
  public @Nullable TlsCredentials getCredentials() throws IOException {
    if (signer == null && !usesTls12Psk()) {
      signer =
          handshake
              .chooseSigner(context, key -> true, null, presentsRawKey())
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
    if (expectsRawKey()) {
      return request(List.of(Scheme.ED25519.algorithm()), List.of());
    }
    return settings.clientAuth == ClientAuth.NONE
        ? null
        : request(Scheme.algorithms(), handshake.shared.trust().issuerHints());
  }

  private CertificateRequest request(
      List<SignatureAndHashAlgorithm> algorithms, List<X500Name> hints) throws IOException {
    Vector<SignatureAndHashAlgorithm> schemes = new Vector<>(algorithms);
    Vector<X500Name> issuers = hints.isEmpty() ? null : new Vector<>(hints);
    if (negotiated.version == Version.TLS_1_3) {
      return new CertificateRequest(TlsUtils.EMPTY_BYTES, schemes, null, issuers);
    }
    short[] types = {ClientCertificateType.ecdsa_sign, ClientCertificateType.rsa_sign};
    return new CertificateRequest(types, schemes, issuers);
  }

  @Override
  public void notifyClientCertificate(Certificate presented) throws IOException {
    if (!presented.isEmpty() && expectsRawKey()) {
      negotiated.peerRawKey = accept(RawKey.onlyEntryOf(presented));
    } else if (!presented.isEmpty()) {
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

  private PublicKey accept(RawKey presented) throws IOException {
    if (presented.kind != KeyKind.ED25519) {
      throw new TlsFatalAlert(
          AlertDescription.unsupported_certificate, "A client's raw key must be an Ed25519 key");
    }
    PublicKey key = presented.toJdk();
    if (features.rawClientKeys() == null || !features.rawClientKeys().test(key)) {
      throw new TlsFatalAlert(
          AlertDescription.certificate_unknown, "The client's raw public key is not accepted");
    }
    return key;
  }

  @Override
  public void notifyHandshakeComplete() throws IOException {
    // A candidate proves nothing: a client can name a key and then drop it from its second
    // ClientHello.
    boolean keyedByPsk = usesTls12Psk() || usesTls13Psk.getAsBoolean();
    handshake.complete(context, keyedByPsk && psks != null ? psks.candidate() : null);
    psks = null;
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
