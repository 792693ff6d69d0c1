package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Makes a client's signed assertion (RFC 7523 §3). */
final class ClientAssertion {
  private ClientAssertion() {}

  static String sign(
      SigningKey signer, String header, String name, Instant expiry, Map<String, ?> changes) {
    Map<String, Object> claims =
        new HashMap<>(
            Map.of(
                "iss",
                name,
                "sub",
                name,
                "aud",
                Installation.ISSUER,
                "exp",
                expiry.getEpochSecond(),
                "jti",
                UUID.randomUUID().toString()));
    claims.putAll(changes);
    String input =
        Base64Url.encode(header.getBytes(UTF_8))
            + "."
            + Base64Url.encode(Api.json(claims).getBytes(UTF_8));
    return input + "." + Base64Url.encode(signer.sign(input.getBytes(UTF_8)));
  }
}
