package dev.propolis.protocol.internal.ace;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Where a client can get a token (RFC 9431 section 2.4.1). It comes from the broker, so nothing in
 * it is trusted.
 *
 * @param tokenEndpoint an absolute URI
 * @param cnonce in base64url, for the client to copy into its token request
 */
public record ServerHint(String tokenEndpoint, Optional<String> audience, Optional<String> cnonce) {
  /** The User Property that carries it. */
  public static final String PROPERTY = "ace_as_hint";

  public static ServerHint parse(String text) throws FormatException {
    JsonMembers json = JsonMembers.parse(text, PROPERTY);
    return new ServerHint(
        json.text("AS"), json.optionalText("audience"), json.optionalText("cnonce"));
  }

  public String toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("AS", tokenEndpoint);
    audience.ifPresent(value -> json.put("audience", value));
    cnonce.ifPresent(value -> json.put("cnonce", value));
    return JSONObjectUtils.toJSONString(json);
  }
}
