package dev.propolis.client.internal.credentials;

import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import java.util.List;

/** The authorization server, as far as it speaks of offers. */
@FunctionalInterface
public interface OfferAuthority {
  /**
   * Blocks for the renewals of the first of these offers: of one at least. Throws {@code
   * PropolisException} if there is no answer.
   */
  List<OfferRenewal> renew(List<Offer> offers);
}
