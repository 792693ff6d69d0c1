package dev.propolis.as.internal.tokens;

import dev.propolis.adminapi.internal.CommonApi.Done;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.credentials.ClientLogins;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.TokenClaims;
import java.time.Instant;
import java.util.Map;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** Lets a client end one of its own tokens (RFC 7009). */
@RestController
record RevocationController(
    AccessTokens tokens,
    RevokedTokenStore revoked,
    ClientLogins logins,
    ClientStore clients,
    Ledger ledger,
    AuditLog audit) {
  /** Of revoked tokens that have expired. Each takes room here, and in a broker. */
  private static final int MAX_EXPIRED_PER_CLIENT = 1000;

  private enum Outcome {
    ALREADY_DEAD,
    REVOKED,
    ALL_ENDED
  }

  /**
   * An unknown token gets 200 too (section 2.2). An expired one may have retained messages to end.
   */
  @PostMapping("/revoke")
  Done revoke(@AuthenticationPrincipal ClientLogin client, @RequestAttribute Body body) {
    tokens
        .readEvenIfExpired(body.parameters().text("token"))
        .ifPresent(token -> revoke(client, token.claims()));
    return new Done();
  }

  private void revoke(ClientLogin client, TokenClaims token) {
    if (!token.subject().equals(client.getName())) {
      throw Refusal.badRequest("invalid_grant", "The token was issued to another client.");
    }
    Outcome outcome = ledger.commit(now -> end(client, token, now));
    if (outcome == Outcome.REVOKED) {
      audit.decision("token_revoked", Map.of("actor", client.getName(), "token_id", token.id()));
    } else if (outcome == Outcome.ALL_ENDED) {
      audit.decision("all_tokens_revoked", Map.of("actor", client.getName()));
    }
  }

  private Outcome end(ClientLogin client, TokenClaims token, Instant now) {
    logins.confirm(client);
    String name = client.getName();
    if (revoked.contains(token.id())
        || token.revision() < clients.find(name).orElseThrow().retainedFrom()) {
      return Outcome.ALREADY_DEAD;
    }
    // JWTs are not counted, so a client can gather any number first. A revocation must not fail,
    // and section 2.1 lets it take related tokens with it.
    if (now.isBefore(token.expiresAt())
        && revoked.countUnexpired(name, now) >= AccessTokens.MAX_RECORDS_PER_CLIENT) {
      clients.endTokens(name, now);
      return Outcome.ALL_ENDED;
    }
    revoked.insert(token, now);
    // A token that is forgotten must stay revoked, so it takes the client's older ones with it.
    revoked
        .newestExpiredBeyond(name, MAX_EXPIRED_PER_CLIENT, now)
        .ifPresent(
            forgotten -> {
              clients.endTokensThrough(name, forgotten, now);
              revoked.deleteThrough(name, forgotten);
            });
    return Outcome.REVOKED;
  }
}
