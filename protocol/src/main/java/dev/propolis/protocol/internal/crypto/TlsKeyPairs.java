package dev.propolis.protocol.internal.crypto;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;

/** Checks the EC and RSA keys of TLS servers. */
public final class TlsKeyPairs {
  private TlsKeyPairs() {}

  /** It is false for a key of any other kind. */
  public static boolean isKeyOf(PrivateKey key, X509Certificate certificate) {
    try {
      Signature signature =
          Signature.getInstance(
              key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
      signature.initSign(key);
      byte[] overNothing = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(overNothing);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
