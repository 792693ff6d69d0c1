package dev.propolis.protocol.internal.ace;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.util.Base64URL;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;

/** Our keys as JSON Web Keys (RFC 7517, RFC 8037). */
public final class Jwks {
  private Jwks() {}

  /** Returns the public JWK, with its thumbprint (RFC 7638) as its key id. */
  public static OctetKeyPair toJwk(VerifyingKey key) {
    try {
      return new OctetKeyPair.Builder(Curve.Ed25519, Base64URL.encode(key.toByteArray()))
          .keyIDFromThumbprint()
          .build();
    } catch (JOSEException e) {
      throw new IllegalStateException("this JVM has no SHA-256", e);
    }
  }

  public static OctetSequenceKey toJwk(Secret secret) {
    return new OctetSequenceKey.Builder(secret.reveal())
        .algorithm(JWSAlgorithm.HS256)
        .keyID(new ConfirmationKey.Symmetric(secret).id())
        .build();
  }

  public static VerifyingKey toVerifyingKey(JWK jwk) throws FormatException {
    if (jwk instanceof OctetKeyPair pair
        && Curve.Ed25519.equals(pair.getCurve())
        && !pair.isPrivate()) {
      return VerifyingKey.of(pair.getDecodedX());
    }
    throw new FormatException("the key is not an Ed25519 public key");
  }

  public static Secret toSecret(JWK jwk) throws FormatException {
    if (jwk instanceof OctetSequenceKey key) {
      return Secret.of(key.toByteArray());
    }
    throw new FormatException("the key is not a symmetric key");
  }
}
