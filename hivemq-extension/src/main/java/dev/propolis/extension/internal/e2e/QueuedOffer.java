package dev.propolis.extension.internal.e2e;

import dev.propolis.protocol.internal.e2e.Offer;

/**
 * A verified offer, and the token under which it came.
 *
 * @param owner the name in its credential
 * @param tokenId empty, with a revision of 0, for an owner that has only a certificate
 */
public record QueuedOffer(Offer offer, String owner, long tokenRevision, String tokenId) {}
