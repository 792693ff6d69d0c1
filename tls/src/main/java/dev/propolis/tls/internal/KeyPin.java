package dev.propolis.tls.internal;

import java.security.MessageDigest;
import java.security.PublicKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.TlsFatalAlert;

/**
 * The one key that a client accepts from its server.
 *
 * @param raw whether the server is to present it bare (RFC 7250), and not in a certificate
 */
public record KeyPin(PublicKey key, boolean raw) {
  public KeyPin {
    if (KeyKind.of(key).isEmpty()) {
      throw new IllegalArgumentException("The pinned key must be " + KeyKind.SUPPORTED);
    }
  }

  /** Leaves the algorithm identifier out: a JWK cannot say that an RSA key is for PSS alone. */
  void check(PublicKey presented) throws TlsFatalAlert {
    if (!MessageDigest.isEqual(bits(key), bits(presented))) {
      throw new TlsFatalAlert(
          AlertDescription.bad_certificate, "The server's key is not the pinned one");
    }
  }

  private static byte[] bits(PublicKey key) {
    return SubjectPublicKeyInfo.getInstance(key.getEncoded()).getPublicKeyData().getBytes();
  }
}
