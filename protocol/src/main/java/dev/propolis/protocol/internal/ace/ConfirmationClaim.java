package dev.propolis.protocol.internal.ace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.DirectDecrypter;
import com.nimbusds.jose.crypto.DirectEncrypter;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.text.ParseException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The {@code cnf} claim. A symmetric key in it is encrypted for the broker (RFC 7800 section 3.3).
 */
final class ConfirmationClaim {
  private static final String NAME = "cnf";
  private static final String PUBLIC_KEY = "jwk";
  private static final String ENCRYPTED_KEY = "jwe";

  private static final String CERTIFICATE = "x5t#S256";

  private ConfirmationClaim() {}

  static void write(JWTClaimsSet.Builder claims, ConfirmationKey key, Secret brokerKey) {
    if (key instanceof ConfirmationKey.Symmetric symmetric) {
      claims.claim(NAME, Map.of(ENCRYPTED_KEY, encrypt(symmetric.secret(), brokerKey)));
    } else if (key instanceof ConfirmationKey.Certificate certificate) {
      claims.claim(NAME, Map.of(CERTIFICATE, certificate.thumbprint().toString()));
    } else {
      claims.claim(
          NAME,
          Map.of(PUBLIC_KEY, Jwks.toJwk(((ConfirmationKey.Asymmetric) key).key()).toJSONObject()));
    }
  }

  /** Unknown members are ignored, and exactly one key must be there (RFC 7800 section 3.1). */
  static ConfirmationKey read(JWTClaimsSet claims, Secret brokerKey) throws FormatException {
    try {
      Map<String, Object> members = requireNonNullElse(claims.getJSONObjectClaim(NAME), Map.of());
      Map<String, Object> publicKey = JSONObjectUtils.getJSONObject(members, PUBLIC_KEY);
      String encryptedKey = JSONObjectUtils.getString(members, ENCRYPTED_KEY);
      String thumbprint = JSONObjectUtils.getString(members, CERTIFICATE);
      if (Stream.of(publicKey, encryptedKey, thumbprint).filter(Objects::nonNull).count() != 1) {
        throw new FormatException("cnf must hold exactly one of jwk, jwe and " + CERTIFICATE);
      }
      if (publicKey != null) {
        return new ConfirmationKey.Asymmetric(Jwks.toVerifyingKey(JWK.parse(publicKey)));
      }
      if (encryptedKey != null) {
        return new ConfirmationKey.Symmetric(decrypt(encryptedKey, brokerKey));
      }
      return new ConfirmationKey.Certificate(
          Bytes.copyOf(Base64Url.decode(requireNonNull(thumbprint), CERTIFICATE)));
    } catch (ParseException | RuntimeException e) {
      // Nimbus lets unchecked exceptions out for some malformed keys and headers.
      throw new FormatException("cnf is malformed");
    }
  }

  private static String encrypt(Secret secret, Secret brokerKey) {
    JWEHeader header =
        new JWEHeader.Builder(JWEAlgorithm.DIR, EncryptionMethod.A256GCM)
            .contentType("jwk+json")
            .build();
    JWEObject jwe = new JWEObject(header, new Payload(Jwks.toJwk(secret).toJSONObject()));
    try {
      jwe.encrypt(new DirectEncrypter(brokerKey.reveal()));
    } catch (JOSEException e) {
      throw new IllegalArgumentException("the broker's token key is not an AES-256 key", e);
    }
    return jwe.serialize();
  }

  private static Secret decrypt(String compact, Secret brokerKey)
      throws FormatException, ParseException {
    JWEObject jwe = JWEObject.parse(compact);
    try {
      jwe.decrypt(new DirectDecrypter(brokerKey.reveal()));
    } catch (JOSEException e) {
      throw new FormatException("cnf is not encrypted with this broker's token key");
    }
    return Jwks.toSecret(JWK.parse(jwe.getPayload().toString()));
  }
}
