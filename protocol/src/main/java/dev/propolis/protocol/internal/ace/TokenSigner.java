package dev.propolis.protocol.internal.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;

/** Issues access tokens. */
public final class TokenSigner {
  /** Leaves room for the length and a proof in MQTT's 65,535 bytes of Authentication Data. */
  public static final int MAX_TOKEN_LENGTH = 60_000;

  private final SigningKey key;
  private final JWSHeader header;

  public TokenSigner(SigningKey key) {
    this.key = key;
    header =
        new JWSHeader.Builder(JWSAlgorithm.EdDSA)
            .type(new JOSEObjectType("at+jwt"))
            .keyID(Jwks.toJwk(key.verifyingKey()).getKeyID())
            .build();
  }

  /**
   * Returns the token in compact form. JWT times are whole seconds, rounded down.
   *
   * @param brokerKey encrypts a symmetric confirmation key for the audience
   * @throws FormatException if the token would be too long
   */
  public String sign(TokenClaims claims, Secret brokerKey) throws FormatException {

    // Nimbus's own Ed25519 signer needs Tink, so it only builds the signing input here.
    byte[] input = new JWSObject(header, claims.toJwt(brokerKey).toPayload()).getSigningInput();
    String token = new String(input, US_ASCII) + "." + Base64Url.encode(key.sign(input));
    if (token.length() > MAX_TOKEN_LENGTH) {
      throw new FormatException(
          "a token cannot be longer than " + MAX_TOKEN_LENGTH + " characters");
    }
    return token;
  }
}
