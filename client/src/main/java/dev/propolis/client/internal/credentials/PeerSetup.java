package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Signer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a client shows itself to its peers, and judges them.
 *
 * @param offersLastUntil when our session ends at the latest, as far as peers are to know
 * @param authority null among peers with certificates, whose offers nobody renews
 */
public record PeerSetup(
    Signer signer, Judge judge, Instant offersLastUntil, @Nullable OfferAuthority authority) {
  public PeerSetup(Signer signer, Judge judge, Instant offersLastUntil) {
    this(signer, judge, offersLastUntil, null);
  }
}
