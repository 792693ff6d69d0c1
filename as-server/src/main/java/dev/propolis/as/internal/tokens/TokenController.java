package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.wire.Base64Url;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.time.Duration;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Answers token requests (RFC 9200 section 5.8.2). */
@RestController
class TokenController {
  private final TokenIssuer issuer;
  private final KeyRing keys;

  TokenController(TokenIssuer issuer, KeyRing keys) {
    this.issuer = issuer;
    this.keys = keys;
  }

  @PostMapping("/token")
  ResponseEntity<byte[]> token(
      Principal client, @RequestAttribute Body body, HttpServletRequest request) {
    // Ignoring a scope there would grant more than the client asked for.
    if (request.getQueryString() != null) {
      throw Refusal.invalidRequest("Parameters belong in the body, not in the URL.");
    }
    Credentials credentials = issuer.issue(TokenRequest.read(client.getName(), body));
    return Json.answer(HttpStatus.OK, TokenRequest.ACE_JSON, toJson(credentials));
  }

  private ObjectNode toJson(Credentials credentials) {
    TokenClaims claims = credentials.claims();
    ObjectNode json =
        Json.object()
            .put("access_token", credentials.token())
            .put("token_type", "PoP")
            .put("expires_in", Duration.between(claims.issuedAt(), claims.expiresAt()).toSeconds())
            .put("scope", Scope.encode(claims.policy().allowed()))
            .put("ace_profile", TokenRequest.PROFILE);
    if (claims.confirmation() instanceof ConfirmationKey.Symmetric symmetric) {
      json.putObject("cnf").putPOJO("jwk", Jwks.toJwk(symmetric.secret()).toJSONObject());
    }
    credentials
        .grant()
        .ifPresent(
            grant ->
                json.put("propolis_grant", Base64Url.encode(grant.toByteArray()))
                    .put("propolis_root_key", Base64Url.encode(keys.root().toByteArray())));
    return json;
  }
}
