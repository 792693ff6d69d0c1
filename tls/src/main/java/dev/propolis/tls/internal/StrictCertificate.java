package dev.propolis.tls.internal;

import java.io.IOException;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.SignatureScheme;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.crypto.Tls13Verifier;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCertificate;

/** A certificate that knows its key's kind, and verifies only the schemes that fit it. */
final class StrictCertificate extends BcTlsCertificate {
  StrictCertificate(Crypto crypto, byte[] encoding) throws IOException {
    super(crypto, encoding);
  }

  /** Refuses a key that may not sign a handshake. Issuers' keys are the trust manager's concern. */
  KeyKind requireSupportedKey() throws IOException {
    return KeyKind.of(certificate.getSubjectPublicKeyInfo())
        .orElseThrow(
            () ->
                new TlsFatalAlert(
                    AlertDescription.unsupported_certificate,
                    "The certificate's key must be RSA of 2048 bits or more, P-256, P-384, P-521"
                        + " or Ed25519"));
  }

  /**
   * BouncyCastle accepts any scheme that we offered, but the offer also serves TLS 1.2 and
   * certificates. RFC 8446 section 4.4.3 is narrower for CertificateVerify.
   */
  @Override
  public Tls13Verifier createVerifier(int signatureScheme) throws IOException {
    KeyKind key = requireSupportedKey();
    if (Scheme.ALL.stream()
        .noneMatch(s -> s.code == signatureScheme && s.fits(key, Version.TLS_1_3))) {
      throw new TlsFatalAlert(
          AlertDescription.illegal_parameter,
          "TLS 1.3 forbids " + SignatureScheme.getName(signatureScheme) + " with this key");
    }
    return super.createVerifier(signatureScheme);
  }
}
