package dev.propolis.as.internal.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.Base64URL;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.storage.internal.SavedText;
import java.io.ByteArrayInputStream;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPublicKey;
import java.security.interfaces.RSAPublicKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** Takes the key for {@code rs_cnf} (RFC 9201 section 3.2) from a broker's certificate. */
final class TlsKeys {
  private TlsKeys() {}

  /** Returns the key of the first certificate, which in a chain is the broker's own. */
  static JWK ofCertificate(String pem) {
    if (pem.contains("PRIVATE KEY")) {
      throw Refusal.invalidRequest("The text holds a private key; send the certificate alone.");
    }
    PublicKey key = publicKey(SavedText.withoutMark(pem));
    if (key instanceof RSAPublicKey rsa) {
      return new RSAKey.Builder(rsa).build();
    }
    if (key instanceof ECPublicKey ec && Curve.forECParameterSpec(ec.getParams()) != null) {
      return new ECKey.Builder(Curve.forECParameterSpec(ec.getParams()), ec).build();
    }
    if (key instanceof EdECPublicKey edwards && edwards.getParams().getName().equals("Ed25519")) {
      return new OctetKeyPair.Builder(
              Curve.Ed25519,
              Base64URL.encode(
                  SubjectPublicKeyInfo.getInstance(key.getEncoded())
                      .getPublicKeyData()
                      .getOctets()))
          .build();
    }
    throw Refusal.invalidRequest(
        "The certificate's key must be RSA, EC on a NIST curve, or Ed25519.");
  }

  private static PublicKey publicKey(String pem) {
    try {
      return CertificateFactory.getInstance("X.509")
          .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8)))
          .getPublicKey();
    } catch (CertificateException e) {
      throw Refusal.invalidRequest("The certificate must be X.509 in PEM.");
    }
  }
}
