package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Describes the server (RFC 8414). Its URLs come from the issuer, never from a request's Host. */
@RestController
class MetadataController {
  private final String issuer;
  private final HttpsUrl base;

  MetadataController(Settings settings) throws FormatException {
    issuer = settings.issuer();
    base = HttpsUrl.parse(issuer);
  }

  @GetMapping("/.well-known/oauth-authorization-server")
  ResponseEntity<byte[]> metadata() {
    ObjectNode answer =
        Json.object()
            .put("issuer", issuer)
            .put("token_endpoint", base.endpoint("/token").toString())
            .put("jwks_uri", base.endpoint("/jwks").toString());
    answer.putArray("grant_types_supported").add(TokenRequest.CLIENT_CREDENTIALS);
    answer.putArray("token_endpoint_auth_methods_supported").add("client_secret_basic");
    // The member is required, and there is no authorization endpoint to take a response type.
    answer.putArray("response_types_supported");
    return Json.ok(answer);
  }
}
