package dev.propolis.client.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Verifies many offers on all cores, since a publisher's first message waits for them. */
final class NewOffers {
  private static final int WORTH_ANOTHER_THREAD = 16;

  private NewOffers() {}

  /**
   * Returns those that it has found live and authentic. The caller must check the others itself.
   */
  static Map<String, VerifiedOffer> verify(
      Map<String, byte[]> byClientId, Judge judge, Instant now) {
    if (byClientId.size() < WORTH_ANOTHER_THREAD) {
      return Map.of();
    }
    Map<String, VerifiedOffer> verified = new ConcurrentHashMap<>();
    byClientId.entrySet().parallelStream()
        .forEach(
            each -> {
              try {
                Offer offer = Offer.parse(each.getValue());
                if (now.isBefore(offer.expiresAt())) {
                  verified.put(each.getKey(), offer.verify(judge, now));
                }
              } catch (FormatException | NotAuthenticException e) {
                // The caller reports it.
              }
            });
    return verified;
  }
}
