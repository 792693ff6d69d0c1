package dev.propolis.extension.internal.e2e;

import dev.propolis.protocol.internal.e2e.Offer;

/**
 * An offer that was verified when it came, and the token under which it did. One that is read back
 * from the disk is not verified again, as publishers do that.
 *
 * @param owner the name in its credential
 * @param tokenId empty, with a revision of 0, for an owner that has only a certificate
 */
public record QueuedOffer(Offer offer, String owner, long tokenRevision, String tokenId) {}
