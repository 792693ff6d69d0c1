package dev.propolis.client.internal.e2e;

import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;

/** An offer that this client has made, and the key that opens its answers. */
record OwnOffer(Offer offer, OfferKey key) {}
