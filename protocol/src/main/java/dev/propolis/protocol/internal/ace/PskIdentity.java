package dev.propolis.protocol.internal.ace;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The TLS-PSK identity that names an uploaded token by its key (RFC 9431 section 2.2.3.2). */
public final class PskIdentity {
  private PskIdentity() {}

  public static String of(Secret key) {
    Map<String, Object> jwk = new LinkedHashMap<>();
    jwk.put("kty", "oct");
    jwk.put("kid", new ConfirmationKey.Symmetric(key).id());
    return JSONObjectUtils.toJSONString(Map.of("cnf", Map.of("jwk", jwk)));
  }

  /** Returns the key id in an identity. */
  public static String keyId(String identity) throws FormatException {
    JsonMembers jwk = JsonMembers.parse(identity, "PSK identity").object("cnf").object("jwk");
    // The RFC's figure spells the key type out; JWK itself says "oct".
    if (!Set.of("oct", "symmetric").contains(jwk.text("kty"))) {
      throw jwk.invalid("kty");
    }
    return jwk.text("kid");
  }
}
