package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.KeyPair;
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
import org.bouncycastle.tls.CertificateType;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsContext;
import org.bouncycastle.tls.TlsCredentialedSigner;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsUtils;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsRawKeyCertificate;

/**
 * A certificate chain or a raw public key, and its private key, parsed for BouncyCastle. Shared
 * between connections.
 */
final class Credential {
  private final Crypto crypto;

  /** Empty for a raw key. */
  private final List<X509Certificate> chain;

  private final List<? extends BcTlsRawKeyCertificate> parsedChain;
  private final KeyKind kind;
  private final AsymmetricKeyParameter privateKey;

  private Credential(
      Crypto crypto,
      List<X509Certificate> chain,
      List<? extends BcTlsRawKeyCertificate> parsedChain,
      AsymmetricKeyParameter privateKey)
      throws IOException {
    this.crypto = crypto;
    this.chain = chain;
    this.parsedChain = parsedChain;
    this.privateKey = privateKey;
    kind = KeyKind.require(parsedChain.get(0).getSubjectPublicKeyInfo());
  }

  static Credential certified(Crypto crypto, List<X509Certificate> chain, PrivateKey key)
      throws IOException {
    List<StrictCertificate> parsed = new ArrayList<>();
    try {
      for (X509Certificate certificate : chain) {
        parsed.add(new StrictCertificate(crypto, certificate.getEncoded()));
      }
    } catch (CertificateException e) {
      throw new TlsFatalAlert(AlertDescription.internal_error, "Unreadable local certificate", e);
    }
    return new Credential(crypto, chain, parsed, parse(key));
  }

  static Credential raw(Crypto crypto, KeyPair pair) throws IOException {
    RawKey key = RawKey.parse(crypto, pair.getPublic().getEncoded());
    return new Credential(crypto, List.of(), List.of(key), parse(pair.getPrivate()));
  }

  private static AsymmetricKeyParameter parse(PrivateKey key) throws IOException {
    byte[] pkcs8 = key.getEncoded();
    if (pkcs8 == null) {
      throw new TlsFatalAlert(
          AlertDescription.internal_error, "The private key cannot be read out of its key store");
    }
    return PrivateKeyFactory.createKey(pkcs8);
  }

  /** The same key without its certificates. */
  Credential asRawKey() throws IOException {
    RawKey key = new RawKey(crypto, parsedChain.get(0).getSubjectPublicKeyInfo());
    return new Credential(crypto, List.of(), List.of(key), privateKey);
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
        chain.isEmpty() ? CertificateType.RawPublicKey : CertificateType.X509,
        requestContext,
        parsedChain.stream()
            .map(certificate -> new CertificateEntry(certificate, null))
            .toArray(CertificateEntry[]::new));
  }
}
