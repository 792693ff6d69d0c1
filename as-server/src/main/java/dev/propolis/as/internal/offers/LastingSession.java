package dev.propolis.as.internal.offers;

import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.policy.Names;
import java.time.Duration;

/**
 * The MQTT session that a client asks a token for.
 *
 * @param expiry for how long it outlasts a connection, and at most for as long as an offer can last
 */
public record LastingSession(String clientId, Duration expiry) {
  /** Reads the parameter {@code propolis_session} of a request by {@code client}. */
  public static LastingSession read(Members session, String client) {
    String clientId = session.text("client_id");
    if (!ControlTopics.isClientId(clientId) || !Names.ownsClientId(client, clientId)) {
      throw Refusal.invalidRequest(
          "The session's client_id must be the client's name, alone or with ':' and a suffix.");
    }
    int seconds =
        session
            .optionalNumber("expiry", 1, (int) Offer.MAX_LIFETIME.toSeconds())
            .orElseThrow(() -> Refusal.invalidRequest("The session's expiry is missing."));
    return new LastingSession(clientId, Duration.ofSeconds(seconds));
  }
}
