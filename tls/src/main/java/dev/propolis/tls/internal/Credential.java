package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateEntry;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsContext;
import org.bouncycastle.tls.TlsCredentialedSigner;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsUtils;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;

/** A certificate chain and its private key, parsed for BouncyCastle. Shared between connections. */
final class Credential {
  private final Crypto crypto;
  private final List<X509Certificate> chain;
  private final List<StrictCertificate> parsedChain = new ArrayList<>();
  private final KeyKind kind;
  private final AsymmetricKeyParameter privateKey;

  Credential(Crypto crypto, List<X509Certificate> chain, PrivateKey key) throws IOException {
    this.crypto = crypto;
    this.chain = chain;
    try {
      for (X509Certificate certificate : chain) {
        parsedChain.add(new StrictCertificate(crypto, certificate.getEncoded()));
      }
    } catch (CertificateException e) {
      throw new TlsFatalAlert(AlertDescription.internal_error, "Unreadable local certificate", e);
    }
    kind = parsedChain.get(0).requireSupportedKey();
    byte[] pkcs8 = key.getEncoded();
    if (pkcs8 == null) {
      throw new TlsFatalAlert(
          AlertDescription.internal_error, "The private key cannot be read out of its key store");
    }
    privateKey = PrivateKeyFactory.createKey(pkcs8);
  }

  List<X509Certificate> chain() {
    return chain;
  }

  KeyKind kind() {
    return kind;
  }

  /** Returns a signer for the first of the schemes that this key and certificate allow. */
  Optional<TlsCredentialedSigner> signer(TlsContext context, List<Scheme> schemes)
      throws IOException {
    Version version = Version.negotiatedIn(context);
    for (Scheme scheme : schemes) {
      SignatureAndHashAlgorithm algorithm = scheme.algorithm();
      if (scheme.fits(kind, version)
          && parsedChain.get(0).supportsSignatureAlgorithm(algorithm.getSignature())) {
        return Optional.of(
            new BcDefaultTlsCredentialedSigner(
                new TlsCryptoParameters(context), crypto, privateKey, message(version), algorithm));
      }
    }
    return Optional.empty();
  }

  private Certificate message(Version version) {
    // RFC 8446 section 4.3.2: the request context is empty during the handshake.
    byte[] requestContext = version == Version.TLS_1_3 ? TlsUtils.EMPTY_BYTES : null;
    return new Certificate(
        requestContext,
        parsedChain.stream()
            .map(certificate -> new CertificateEntry(certificate, null))
            .toArray(CertificateEntry[]::new));
  }
}
