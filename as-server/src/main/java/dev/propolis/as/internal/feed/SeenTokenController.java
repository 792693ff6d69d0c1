package dev.propolis.as.internal.feed;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.IdentityKey;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.wire.FormatException;
import java.security.Principal;
import java.time.Clock;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/**
 * Lets a broker show which clients have had tokens for it. A restored backup lacks the latest of
 * them, and the broker would not hear of their revocation.
 */
@RestController
class SeenTokenController {
  private final IdentityKey identity;
  private final ClientStore clients;
  private final Ledger ledger;
  private final Clock clock;

  SeenTokenController(IdentityKey identity, ClientStore clients, Ledger ledger, Clock clock) {
    this.identity = identity;
    this.clients = clients;
    this.ledger = ledger;
    this.clock = clock;
  }

  /** The answer is the same for every token, so that it confirms no guessed name. */
  @PostMapping(SeenToken.PATH)
  ResponseEntity<byte[]> show(Principal broker, @RequestAttribute Body body) {
    String audience = broker.getName();
    List<String> forgotten =
        tokensIn(body).stream()
            .filter(token -> identity.hasIssued(audience, token))
            .map(SeenToken::client)
            .filter(client -> !clients.isKnownTo(audience, client))
            .toList();
    if (!forgotten.isEmpty()) {
      ledger.commit(
          () -> {
            forgotten.forEach(client -> clients.introduceTo(audience, client, clock.instant()));
            return forgotten;
          });
    }
    return Json.ok(Json.object());
  }

  private static List<SeenToken> tokensIn(Body body) {
    try {
      List<SeenToken> tokens = SeenToken.parse(body.json().toJson());
      if (tokens.size() > SeenToken.MAX_PER_REQUEST) {
        throw Refusal.invalidRequest(
            "A request takes up to " + SeenToken.MAX_PER_REQUEST + " tokens.");
      }
      return tokens;
    } catch (FormatException e) {
      throw Refusal.invalidRequest("The body is not usable: " + e.getMessage() + ".");
    }
  }
}
