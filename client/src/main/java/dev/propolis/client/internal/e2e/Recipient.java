package dev.propolis.client.internal.e2e;

import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.Action;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A verified offer, and what its owner may read: by its credential, or by the authorization
 * server's later word. Immutable.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class Recipient {
  /**
   * The server's word.
   *
   * @param notice the broker's latest notice when we asked
   */
  record Renewed(OfferRenewal renewal, long notice, Credentials askedUnder) {}

  private final VerifiedOffer verified;
  private final boolean renewable;
  private final long notice;
  private final @Nullable Renewed renewed;
  private final Peer peer;

  /** {@code renewable} says whether there is a server to ask. */
  Recipient(VerifiedOffer verified, boolean renewable) {
    this(verified, renewable, 0, null);
  }

  private Recipient(
      VerifiedOffer verified, boolean renewable, long notice, @Nullable Renewed renewed) {
    this.verified = verified;
    Peer byCredential = verified.owner();
    this.renewable = renewable;
    this.notice = notice;
    this.renewed = renewed;
    peer =
        renewed == null
            ? byCredential
            : new Peer(
                byCredential.name(),
                byCredential.key(),
                Collections.min(List.of(renewed.renewal().until(), offer().expiresAt())),
                (action, topic) -> action == Action.SUBSCRIBE && renewed.renewal().allows(topic));
  }

  VerifiedOffer verified() {
    return verified;
  }

  Offer offer() {
    return verified.offer();
  }

  Peer peer() {
    return peer;
  }

  /** Returns the revision in the broker's latest notice about this offer, or 0. */
  long notice() {
    return notice;
  }

  /** Returns the time after which no word can bring it back. */
  Instant end() {
    return renewable ? offer().expiresAt() : verified.owner().expiresAt();
  }

  Recipient withNotice(long revision) {
    return revision > notice ? new Recipient(verified, renewable, revision, renewed) : this;
  }

  Recipient with(Renewed word) {
    return new Recipient(verified, renewable, notice, word);
  }

  /**
   * A subscriber that connects again makes a new offer, for which the last word still holds if it
   * asks the same.
   */
  Recipient after(Recipient earlier) {
    boolean asksTheSame =
        offer().credential().equals(earlier.offer().credential())
            && Set.copyOf(offer().filters()).equals(Set.copyOf(earlier.offer().filters()));
    return asksTheSame ? new Recipient(verified, renewable, earlier.notice, earlier.renewed) : this;
  }

  /**
   * Whether only the server can say if it is to get the keys of a message that is sent at {@code
   * time}.
   */
  boolean isInDoubtAt(Instant time, Credentials ours) {
    if (!renewable || !time.isBefore(end())) {
      return false;
    }
    if (notice > (renewed == null ? 0 : renewed.notice())) {
      return true;
    }
    // The server answers only for filters that we publish within, and a new grant can bring more.
    if (renewed != null
        && renewed.askedUnder() != ours
        && (isRefused()
            || (renewed.renewal().allowed().size() < offer().filters().size()
                && !renewed.askedUnder().grant().policy().equals(ours.grant().policy())))) {
      return true;
    }
    return !isRefused() && !time.isBefore(peer.expiresAt());
  }

  /** Whether to ask now, so that our own grant carries us through an outage of the server. */
  boolean isWorthAsking(Instant now, Credentials ours) {
    boolean asked = renewed != null && renewed.askedUnder() == ours;
    Instant last = Collections.min(List.of(ours.grant().expiresAt(), end())).minusMillis(1);
    return isInDoubtAt(now, ours) || (!asked && now.isBefore(end()) && isInDoubtAt(last, ours));
  }

  boolean isRefused() {
    return renewed != null && renewed.renewal().allowed().isEmpty();
  }
}
