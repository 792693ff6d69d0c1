package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.credentials.ClientInformation;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.settings.ListenerSettings;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.util.List;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Describes the server (RFC 8414). Its URLs come from the issuer, never from a request's Host. */
@RestController
class MetadataController {
  private final String issuer;
  private final HttpsUrl base;
  private final boolean asksForCertificates;

  MetadataController(Settings settings, Environment environment) throws FormatException {
    issuer = settings.issuer();
    base = HttpsUrl.parse(issuer);
    asksForCertificates = ListenerSettings.asksForCertificates(environment);
  }

  @GetMapping("/.well-known/oauth-authorization-server")
  ResponseEntity<byte[]> metadata() {
    ObjectNode answer =
        Json.object()
            .put("issuer", issuer)
            .put("token_endpoint", base.endpoint("/token").toString())
            .put("jwks_uri", base.endpoint("/jwks").toString())
            .put("registration_endpoint", base.endpoint("/register").toString())
            .put("introspection_endpoint", base.endpoint("/introspect").toString())
            .put("revocation_endpoint", base.endpoint("/revoke").toString())
            .put("propolis_secret_endpoint", base.endpoint("/secret").toString())
            .put("propolis_feed_endpoint", base.endpoint("/feed").toString())
            .put("tls_client_certificate_bound_access_tokens", asksForCertificates);
    answer.putArray("grant_types_supported").add(TokenRequest.CLIENT_CREDENTIALS);
    for (String endpoint : List.of("token_endpoint", "revocation_endpoint")) {
      answer
          .putArray(endpoint + "_auth_methods_supported")
          .add(ClientInformation.SECRET_METHOD)
          .add(ClientInformation.KEY_METHOD);
      answer.putArray(endpoint + "_auth_signing_alg_values_supported").add("EdDSA");
    }
    answer
        .putArray("introspection_endpoint_auth_methods_supported")
        .add(ClientInformation.SECRET_METHOD);
    // The member is required, and there is no authorization endpoint to take a response type.
    answer.putArray("response_types_supported");
    return Json.ok(answer);
  }
}
