package dev.propolis.client.internal.bootstrap;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.propolis.client.internal.server.Account;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Optional;

/** A name and a registered Ed25519 key: {@code private_key_jwt} (RFC 7523 section 2.2). */
record KeyAccount(String name, SigningKey key) implements Account {
  private static final Duration ASSERTION_LIFETIME = Duration.ofMinutes(2);

  @Override
  public Optional<String> authenticate(AuthorizationServer server, Map<String, Object> parameters) {
    Instant now = server.now();
    JWTClaimsSet claims =
        new JWTClaimsSet.Builder()
            .issuer(name)
            .subject(name)
            // The URL that we have authenticated, so that the server cannot get one for another.
            .audience(server.url().toString())
            .issueTime(Date.from(now))
            .expirationTime(Date.from(now.plus(ASSERTION_LIFETIME)))
            .jwtID(Base64Url.encode(Entropy.bytes(16)))
            .build();
    // Nimbus's own Ed25519 signer needs Tink, so it only builds the signing input here.
    byte[] input =
        new JWSObject(new JWSHeader(JWSAlgorithm.EdDSA), claims.toPayload()).getSigningInput();
    parameters.put(
        "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    parameters.put(
        "client_assertion", new String(input, US_ASCII) + "." + Base64Url.encode(key.sign(input)));
    return Optional.empty();
  }
}
