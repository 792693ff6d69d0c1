package dev.propolis.client.internal.credentials;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetKeyPair;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** Our keys and JWKs in the form that TLS takes. */
public final class JcaKeys {
  private static final String ED25519 = "Ed25519";

  private JcaKeys() {}

  public static PublicKey publicKey(JWK jwk) throws FormatException {
    try {
      // Nimbus does not convert an OKP key.
      if (jwk instanceof OctetKeyPair) {
        return publicKey(Jwks.toVerifyingKey(jwk));
      } else if (jwk instanceof AsymmetricJWK asymmetric) {
        return asymmetric.toPublicKey();
      }
    } catch (JOSEException e) {
      // Reported below.
    }
    throw new FormatException("the key is not an EC, RSA or Ed25519 public key");
  }

  public static KeyPair keyPair(SigningKey key) {
    try {
      return new KeyPair(
          publicKey(key.verifyingKey()),
          KeyFactory.getInstance(ED25519)
              .generatePrivate(
                  new EdECPrivateKeySpec(NamedParameterSpec.ED25519, key.revealSeed())));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM has no Ed25519", e);
    }
  }

  private static PublicKey publicKey(VerifyingKey key) {
    try {
      byte[] encoded =
          new SubjectPublicKeyInfo(
                  new AlgorithmIdentifier(EdECObjectIdentifiers.id_Ed25519), key.toByteArray())
              .getEncoded();
      return KeyFactory.getInstance(ED25519).generatePublic(new X509EncodedKeySpec(encoded));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("this JVM has no Ed25519", e);
    }
  }
}
