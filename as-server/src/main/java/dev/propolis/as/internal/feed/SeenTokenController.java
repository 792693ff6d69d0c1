package dev.propolis.as.internal.feed;

import dev.propolis.adminapi.internal.CommonApi.Done;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.IdentityKey;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.feed.SeenToken;
import java.security.Principal;
import java.time.Clock;
import java.util.List;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/**
 * Lets a broker show which clients have had tokens for it. A restored backup lacks the latest of
 * them, and the broker would not hear of their revocation.
 */
@RestController
record SeenTokenController(IdentityKey identity, ClientStore clients, Ledger ledger, Clock clock) {

  /** The answer is the same for every token, so that it confirms no guessed name. */
  @PostMapping(SeenToken.PATH)
  Done show(Principal broker, @RequestAttribute Body body) {
    String audience = broker.getName();
    List<String> forgotten =
        tokensIn(body).stream()
            .filter(token -> identity.hasIssued(audience, token))
            .map(SeenToken::client)
            .filter(client -> !clients.isKnownTo(audience, client))
            .toList();
    if (!forgotten.isEmpty()) {
      ledger.run(
          () ->
              forgotten.forEach(client -> clients.introduceTo(audience, client, clock.instant())));
    }
    return new Done();
  }

  private static List<SeenToken> tokensIn(Body body) {
    List<SeenToken> tokens =
        Refusal.unlessMalformed(
            "The body is not usable", () -> SeenToken.parse(body.json().toJson()));
    if (tokens.size() > SeenToken.MAX_PER_REQUEST) {
      throw Refusal.invalidRequest(
          "A request takes up to " + SeenToken.MAX_PER_REQUEST + " tokens.");
    }
    return tokens;
  }
}
