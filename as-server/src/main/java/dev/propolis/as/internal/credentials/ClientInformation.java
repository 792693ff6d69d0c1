package dev.propolis.as.internal.credentials;

import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.as.internal.http.Json;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/** The answer that gives a client its credentials (RFC 7591 section 3.2.1). */
public final class ClientInformation {
  public static final String SECRET_METHOD = "client_secret_basic";
  public static final String KEY_METHOD = "private_key_jwt";

  private static final long NEVER = 0;

  private ClientInformation() {}

  public static ObjectNode withSecret(String name, Instant registeredAt, ClientSecret secret) {
    return common(name, registeredAt, SECRET_METHOD)
        .put("client_secret", secret.secret().reveal())
        .put(
            "client_secret_expires_at",
            secret.expiresAt().map(Instant::getEpochSecond).orElse(NEVER));
  }

  public static ObjectNode withKey(String name, Instant registeredAt, VerifyingKey key) {
    return common(name, registeredAt, KEY_METHOD)
        .put("client_secret_expires_at", NEVER)
        .putPOJO("jwks", new JWKSet(Jwks.toJwk(key)).toJSONObject());
  }

  private static ObjectNode common(String name, Instant registeredAt, String method) {
    ObjectNode json =
        Json.object()
            .put("client_id", name)
            .put("client_id_issued_at", registeredAt.getEpochSecond())
            .put("token_endpoint_auth_method", method);
    json.putArray("grant_types").add("client_credentials");
    return json;
  }
}
