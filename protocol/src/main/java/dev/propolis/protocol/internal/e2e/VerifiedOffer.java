package dev.propolis.protocol.internal.e2e;

/** An offer that has passed {@link Offer#verify}. Whether it has expired is the caller's check. */
public final class VerifiedOffer {
  private final Offer offer;
  private final Peer owner;

  VerifiedOffer(Offer offer, Peer owner) {
    this.offer = offer;
    this.owner = owner;
  }

  public Offer offer() {
    return offer;
  }

  /** Returns who made it, with the earlier of its credential's expiry and its own. */
  public Peer owner() {
    return owner;
  }
}
