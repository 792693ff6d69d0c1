package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.KeyPair;
import java.security.Principal;
import java.security.PublicKey;
import java.util.Hashtable;
import java.util.List;
import java.util.Vector;
import java.util.stream.IntStream;
import javax.net.ssl.SSLHandshakeException;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.tls.AbstractTlsClient;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.CertificateStatusRequest;
import org.bouncycastle.tls.CertificateType;
import org.bouncycastle.tls.ClientCertificateType;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.PskKeyExchangeMode;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsPSK;
import org.bouncycastle.tls.TlsPSKIdentity;
import org.bouncycastle.tls.TlsServerCertificate;
import org.bouncycastle.tls.TlsUtils;
import org.jspecify.annotations.Nullable;

/** The client's answers to BouncyCastle's handshake. */
// BouncyCastle's callbacks take and return raw Vectors and Hashtables.
@SuppressWarnings({"rawtypes", "JdkObsolete"})
final class ClientPeer extends AbstractTlsClient {
  private final Handshake handshake;
  private final Settings settings;
  private final Negotiated negotiated;
  private final ClientFeatures features;
  private final List<Suite> suites;
  private boolean presentedRawKey;

  ClientPeer(Handshake handshake) throws SSLHandshakeException {
    super(handshake.shared.crypto());
    this.handshake = handshake;
    settings = handshake.settings;
    negotiated = handshake.negotiated;
    features = handshake.shared.features().client();
    suites =
        features.preSharedKey() == null
            ? settings.usableSuites()
            : settings.usableSuitesWithPsk().stream().filter(Suite::worksWithPsk).toList();
    if (suites.isEmpty()) {
      throw new SSLHandshakeException("No enabled cipher suite works with a pre-shared key");
    }
    negotiated.serverNames =
        settings.serverNames == null
            ? Sni.forHost(handshake.engine.getPeerHost())
            : settings.serverNames;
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
  public @Nullable Vector getExternalPSKs() {
    PreSharedKey key = features.preSharedKey();
    return key == null ? null : TlsUtils.vectorOfOne(key.forTls13(handshake.shared.crypto()));
  }

  /** Never the key alone, which has no forward secrecy. */
  @Override
  public short[] getPskKeyExchangeModes() {
    return new short[] {PskKeyExchangeMode.psk_dhe_ke};
  }

  @Override
  public @Nullable TlsPSKIdentity getPSKIdentity() {
    return features.preSharedKey() == null ? null : features.preSharedKey().forTls12();
  }

  /** TLS 1.3 only. On TLS 1.2 a client with a key offers no suite that works without it. */
  @Override
  public void notifySelectedPSK(@Nullable TlsPSK selected) throws IOException {
    if (selected == null && features.preSharedKey() != null) {
      throw new TlsFatalAlert(
          AlertDescription.handshake_failure, "The server does not know the pre-shared key");
    }
  }

  @Override
  protected short @Nullable [] getAllowedClientCertificateTypes() {
    return features.rawKey() == null ? null : new short[] {CertificateType.RawPublicKey};
  }

  @Override
  protected short @Nullable [] getAllowedServerCertificateTypes() {
    KeyPin pin = features.serverKey();
    return pin != null && pin.raw() ? new short[] {CertificateType.RawPublicKey} : null;
  }

  @Override
  @SuppressWarnings("unchecked")
  public Hashtable getClientExtensions() throws IOException {
    Hashtable extensions = super.getClientExtensions();
    if (features.extension() != null) {
      extensions.put(features.extension().type(), features.extension().data());
    }
    return extensions;
  }

  @Override
  public void notifySelectedCipherSuite(int suite) {
    negotiated.version = Version.negotiatedIn(context);
    negotiated.suite = Suite.withCode(suite);
  }

  @Override
  public void processServerExtensions(@Nullable Hashtable extensions) throws IOException {
    super.processServerExtensions(extensions);
    if (features.extension() != null) {
      negotiated.helloExtension.set(ExtensionData.in(extensions, features.extension().type()));
    }
    negotiated.applicationProtocol =
        Alpn.accept(context.getSecurityParametersHandshake().getApplicationProtocol(), settings);
  }

  @Override
  public TlsAuthentication getAuthentication() {
    return new TlsAuthentication() {
      @Override
      public void notifyServerCertificate(TlsServerCertificate presented) throws IOException {
        verifyServer(presented.getCertificate());
      }

      @Override
      public @Nullable TlsCredentials getClientCredentials(CertificateRequest request)
          throws IOException {
        negotiated.peerSchemes = Scheme.among(request.getSupportedSignatureAlgorithms());
        if (features.rawKey() != null) {
          return rawKeySigner(features.rawKey());
        }
        return handshake
            .chooseSigner(context, key -> allows(request, key), issuers(request), false)
            .orElse(null);
      }
    };
  }

  private void verifyServer(Certificate presented) throws IOException {
    KeyPin pin = features.serverKey();
    if (pin != null && pin.raw()) {
      PublicKey key = RawKey.onlyEntryOf(presented).toJdk();
      pin.check(key);
      negotiated.peerRawKey = key;
      return;
    }
    handshake.verifyPeer(presented);
    if (pin != null) {
      pin.check(negotiated.peerChain.get(0).getPublicKey());
    }
  }

  private TlsCredentials rawKeySigner(KeyPair pair) throws IOException {
    if (context.getSecurityParametersHandshake().getClientCertificateType()
        != CertificateType.RawPublicKey) {
      throw rawKeyUnwanted();
    }
    TlsCredentials signer =
        Credential.raw(handshake.shared.crypto(), pair)
            .signer(context, negotiated.peerSchemes)
            .orElseThrow(ClientPeer::rawKeyUnwanted);
    presentedRawKey = true;
    return signer;
  }

  private static TlsFatalAlert rawKeyUnwanted() {
    return new TlsFatalAlert(
        AlertDescription.handshake_failure, "The server does not take a raw Ed25519 key");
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
    if (features.rawKey() != null && !presentedRawKey) {
      throw rawKeyUnwanted();
    }
    handshake.complete(context, features.preSharedKey());
    // The peer lives as long as the connection.
    supportedGroups = null;
    supportedSignatureAlgorithms = null;
  }
}
