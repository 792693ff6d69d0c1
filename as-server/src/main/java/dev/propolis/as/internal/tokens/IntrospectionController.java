package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.protocol.internal.ace.Introspection;
import dev.propolis.protocol.internal.ace.TokenClaims;
import java.security.Principal;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** Tells a broker what one of its tokens says (RFC 7662, RFC 9200 section 5.9). */
@RestController
record IntrospectionController(
    AccessTokens tokens, RevokedTokenStore revoked, ClientStore clients) {

  @PostMapping("/introspect")
  ResponseEntity<byte[]> introspect(Principal broker, @RequestAttribute Body body) {
    Optional<AccessTokens.Genuine> token = tokens.read(body.parameters().text("token"));
    if (token.isPresent() && !token.get().claims().audience().equals(broker.getName())) {
      return ResponseEntity.status(HttpStatus.FORBIDDEN).build();
    }
    // RFC 7662 clients expect plain JSON, and RFC 9431 section 1 gives ACE's own a type.
    return Json.ok(
        body.hasType(Body.ACE_JSON) ? Body.ACE_JSON : MediaType.APPLICATION_JSON,
        token
            .filter(found -> isLive(found.claims()))
            .map(live -> Introspection.active(live.claims(), live.broker().tokenKey()))
            .orElse(Introspection.INACTIVE));
  }

  private boolean isLive(TokenClaims token) {
    return !revoked.contains(token.id())
        && clients
            .find(token.subject())
            .filter(client -> !client.revoked() && token.revision() >= client.tokensFrom())
            .isPresent();
  }
}
