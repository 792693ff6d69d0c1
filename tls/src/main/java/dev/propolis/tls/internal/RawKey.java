package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.crypto.Tls13Verifier;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsRawKeyCertificate;

/** A raw public key (RFC 7250), under the same rules as the key of a {@link StrictCertificate}. */
final class RawKey extends BcTlsRawKeyCertificate {
  final KeyKind kind;

  RawKey(Crypto crypto, SubjectPublicKeyInfo key) throws IOException {
    super(crypto, key);
    kind = KeyKind.require(key);
  }

  static RawKey parse(Crypto crypto, byte[] encoding) throws IOException {
    try {
      return new RawKey(crypto, SubjectPublicKeyInfo.getInstance(encoding));
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new TlsFatalAlert(AlertDescription.bad_certificate, "Unreadable raw public key", e);
    }
  }

  /** RFC 8446 section 4.4.2: a raw key comes alone. */
  static RawKey onlyEntryOf(Certificate presented) throws TlsFatalAlert {
    if (presented.getLength() == 1 && presented.getCertificateAt(0) instanceof RawKey key) {
      return key;
    }
    throw new TlsFatalAlert(
        AlertDescription.unsupported_certificate, "The peer did not present one raw public key");
  }

  PublicKey toJdk() throws IOException {
    try {
      return KeyFactory.getInstance(kind.keyType)
          .generatePublic(new X509EncodedKeySpec(getEncoded()));
    } catch (GeneralSecurityException e) {
      throw new TlsFatalAlert(AlertDescription.bad_certificate, "Unreadable raw public key", e);
    }
  }

  @Override
  public Tls13Verifier createVerifier(int signatureScheme) throws IOException {
    Scheme.requireFitForTls13(signatureScheme, kind);
    return super.createVerifier(signatureScheme);
  }
}
