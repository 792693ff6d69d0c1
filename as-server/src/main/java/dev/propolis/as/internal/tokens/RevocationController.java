package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.TokenClaims;
import java.security.Principal;
import java.time.Clock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** Lets a client end one of its own tokens (RFC 7009). */
@RestController
class RevocationController {
  private static final Logger LOG = LoggerFactory.getLogger(RevocationController.class);

  private final AccessTokens tokens;
  private final RevokedTokenStore revoked;
  private final Ledger ledger;
  private final Clock clock;

  RevocationController(AccessTokens tokens, RevokedTokenStore revoked, Ledger ledger, Clock clock) {
    this.tokens = tokens;
    this.revoked = revoked;
    this.ledger = ledger;
    this.clock = clock;
  }

  /** A token that is unknown or has expired needs no revoking, and gets 200 too (section 2.2). */
  @PostMapping("/revoke")
  ResponseEntity<byte[]> revoke(Principal client, @RequestAttribute Body body) {
    tokens
        .read(body.parameters().text("token"))
        .ifPresent(token -> revoke(client.getName(), token.claims()));
    return Json.ok(Json.object());
  }

  private void revoke(String client, TokenClaims token) {
    if (!token.subject().equals(client)) {
      throw Refusal.badRequest("invalid_grant", "The token was issued to another client.");
    }
    boolean isNews =
        ledger.commit(
            () -> {
              if (revoked.contains(token.id())) {
                return false;
              }
              revoked.insert(token, clock.instant());
              return true;
            });
    if (isNews) {
      LOG.info("The client {} revoked its token {}", client, token.id());
    }
  }
}
