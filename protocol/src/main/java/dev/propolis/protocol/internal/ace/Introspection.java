package dev.propolis.protocol.internal.ace;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.crypto.Secret;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The answer to introspection (RFC 7662 section 2.2). {@link TokenVerifier#verifyIntrospected}
 * reads it.
 */
public final class Introspection {
  public static final String INACTIVE = "{\"active\":false}";

  private Introspection() {}

  /**
   * Returns the answer for a live token. A symmetric key in it is encrypted for the broker, as in a
   * JWT, so the answer can be stored.
   */
  public static String active(TokenClaims claims, Secret brokerKey) {
    Map<String, Object> answer = new LinkedHashMap<>(claims.toJwt(brokerKey).toJSONObject());
    answer.put("active", true);
    answer.put("token_type", "PoP");
    answer.put("ace_profile", "mqtt_tls");
    return JSONObjectUtils.toJSONString(answer);
  }
}
