package dev.propolis.tls.internal;

import java.io.IOException;
import org.bouncycastle.tls.crypto.Tls13Verifier;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCertificate;

/** A certificate that knows its key's kind, and verifies only the schemes that fit it. */
final class StrictCertificate extends BcTlsCertificate {
  StrictCertificate(Crypto crypto, byte[] encoding) throws IOException {
    super(crypto, encoding);
  }

  /** Refuses a key that may not sign a handshake. Issuers' keys are the trust manager's concern. */
  KeyKind requireSupportedKey() throws IOException {
    return KeyKind.require(certificate.getSubjectPublicKeyInfo());
  }

  @Override
  public Tls13Verifier createVerifier(int signatureScheme) throws IOException {
    Scheme.requireFitForTls13(signatureScheme, requireSupportedKey());
    return super.createVerifier(signatureScheme);
  }
}
