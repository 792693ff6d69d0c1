package dev.propolis.tls.internal;

import dev.propolis.tls.internal.pem.PemTrust;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyManagementException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.crypto.TlsCertificate;
import org.jspecify.annotations.Nullable;

/** Decides whether a peer's chain is trusted, and whether it names the peer that we meant. */
final class PeerTrust {
  /** Half of the handshake message size that the JDK and BouncyCastle accept by default. */
  private static final int MAX_ISSUER_HINT_BYTES = 16 * 1024;

  private final X509TrustManager manager;

  private PeerTrust(X509TrustManager manager) {
    this.manager = manager;
  }

  /** Only null selects the JDK's default trust: a list that is unusable must not widen to it. */
  static PeerTrust from(TrustManager @Nullable [] managers) throws KeyManagementException {
    for (TrustManager manager : managers == null ? jdkDefault() : managers) {
      if (manager instanceof X509TrustManager x509) {
        return new PeerTrust(x509);
      }
    }
    throw new KeyManagementException("None of the trust managers is an X509TrustManager");
  }

  private static TrustManager[] jdkDefault() throws KeyManagementException {
    try {
      return PemTrust.trustManagers(null);
    } catch (IOException e) {
      throw new KeyManagementException("The JDK's default trust store cannot be loaded", e);
    }
  }

  /** The names for a CertificateRequest. They are only a hint, so an oversized list is left out. */
  List<X500Name> issuerHints() {
    List<byte[]> names =
        Stream.of(manager.getAcceptedIssuers())
            .map(issuer -> issuer.getSubjectX500Principal().getEncoded())
            .toList();
    return names.stream().mapToInt(name -> name.length + 2).sum() > MAX_ISSUER_HINT_BYTES
        ? List.of()
        : names.stream().map(X500Name::getInstance).toList();
  }

  /** Returns the chain, leaf first, if the peer of the engine may be who it says. */
  List<X509Certificate> verify(Certificate presented, Suite suite, Engine engine)
      throws IOException {
    if (presented.isEmpty() || !(presented.getCertificateAt(0) instanceof StrictCertificate leaf)) {
      throw new TlsFatalAlert(AlertDescription.bad_certificate, "No X.509 certificate");
    }
    KeyKind key = leaf.requireSupportedKey();
    String authType = engine.getUseClientMode() ? suite.authType() : key.keyType;
    try {
      List<X509Certificate> chain = toJdk(presented);
      checkPath(chain, authType, engine);
      if (engine.getSSLParameters().getEndpointIdentificationAlgorithm() != null) {
        // The caller's manager may not look at names, whichever interface it implements.
        HostNameCheck.verify(chain.get(0), authType, engine);
      }
      return chain;
    } catch (GeneralSecurityException e) {
      throw new TlsFatalAlert(AlertDescription.certificate_unknown, e.getMessage(), e);
    }
  }

  private void checkPath(List<X509Certificate> certificates, String authType, SSLEngine engine)
      throws CertificateException {
    X509Certificate[] chain = certificates.toArray(X509Certificate[]::new);
    if (manager instanceof X509ExtendedTrustManager extended) {
      if (engine.getUseClientMode()) {
        extended.checkServerTrusted(chain, authType, engine);
      } else {
        extended.checkClientTrusted(chain, authType, engine);
      }
    } else if (engine.getUseClientMode()) {
      manager.checkServerTrusted(chain, authType);
    } else {
      manager.checkClientTrusted(chain, authType);
    }
  }

  private static List<X509Certificate> toJdk(Certificate presented)
      throws CertificateException, IOException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<X509Certificate> chain = new ArrayList<>();
    for (TlsCertificate certificate : presented.getCertificateList()) {
      var encoding = new ByteArrayInputStream(certificate.getEncoded());
      chain.add((X509Certificate) factory.generateCertificate(encoding));
    }
    return List.copyOf(chain);
  }
}
