package dev.propolis.client.internal.e2e;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The subscribers' offers that a publisher has. They are noted as they come, and verified when a
 * message is to leave: so a client that never publishes does no work for them.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class Roster {
  private static final int MAX_OFFERS = 10_000;
  private static final long MAX_BYTES = 32L << 20;

  @SuppressWarnings("ArrayRecordComponent") // It only carries the array to its verification.
  private record Arrival(byte[] payload, long listing, long notice) {}

  /** By Client Identifier. The network thread adds to it, under its own lock. */
  private final Map<String, Arrival> arrived = new LinkedHashMap<>();

  private final Set<String> droppedWithdrawals = new HashSet<>();
  private long lastListing;
  private long wholeListing;
  private long arrivedBytes;
  private boolean overflowed;
  private volatile boolean hasNews;

  /** For each recipient, the listing in or after which the broker last sent an offer of its. */
  private final Map<String, Long> lastSeenIn = new ConcurrentHashMap<>();

  // This object's lock guards these.
  private final Map<String, Recipient> recipients = new HashMap<>();
  private long recipientBytes;
  private @Nullable Credentials judgedUnder;
  private long version;

  /**
   * Notes an offer, or with an empty payload its withdrawal.
   *
   * @param notice the revision in the broker's notice about it, or 0
   */
  void note(String clientId, byte[] payload, long notice) {
    synchronized (arrived) {
      Arrival earlier = arrived.remove(clientId);
      arrivedBytes -= earlier == null ? 0 : clientId.length() + earlier.payload().length;
      arrived.put(clientId, new Arrival(payload, lastListing, notice));
      arrivedBytes += clientId.length() + payload.length;
      Iterator<Map.Entry<String, Arrival>> eldest = arrived.entrySet().iterator();
      while (arrived.size() > MAX_OFFERS || arrivedBytes > MAX_BYTES) {
        Map.Entry<String, Arrival> dropped = eldest.next();
        int size = dropped.getValue().payload().length;
        arrivedBytes -= dropped.getKey().length() + size;
        // A flood must not wash a withdrawal away.
        if (size == 0 && lastSeenIn.containsKey(dropped.getKey())) {
          droppedWithdrawals.add(dropped.getKey());
        }
        eldest.remove();
        overflowed = true;
      }
      hasNews = true;
    }
  }

  /** Notes that we are about to ask the broker for offers, and returns a number for its answer. */
  long beginListing() {
    synchronized (arrived) {
      return ++lastListing;
    }
  }

  /** The broker has sent all that it holds, so any other offer was withdrawn while we were away. */
  void onWholeListing(long listing) {
    synchronized (arrived) {
      wholeListing = listing;
      hasNews = true;
    }
  }

  /** Verifies what is new, and returns a number that changes when the recipients do. */
  synchronized long update(Credentials credentials, Events events) {
    if (judgedUnder != credentials) {
      judgedUnder = credentials;
      judgeAgain(credentials);
    }
    if (hasNews) {
      Instant now = credentials.time().latest();
      List.copyOf(recipients.values()).stream()
          .filter(each -> !now.isBefore(each.end()))
          .forEach(each -> remove(each.offer().clientId()));
      Map<String, Arrival> taken = takeArrived(events);
      Map<String, byte[]> unknown = new HashMap<>();
      taken.forEach(
          (clientId, arrival) -> {
            if (!recipients.containsKey(clientId)) {
              unknown.put(clientId, arrival.payload());
            }
          });
      Map<String, VerifiedOffer> verified =
          NewOffers.verify(unknown, credentials.peers().judge(), now);
      taken.forEach(
          (clientId, arrival) ->
              admit(clientId, arrival, verified.get(clientId), credentials, events));
    }
    return version;
  }

  synchronized List<Recipient> recipients() {
    return List.copyOf(recipients.values());
  }

  /** Returns the offers to ask the server about, those that hold messages up first. */
  synchronized List<Recipient> worthAsking(Credentials credentials, Events events) {
    // A task can be late, and must not have all offers judged by credentials that are replaced.
    Credentials ours =
        judgedUnder != null
                && judgedUnder.grant().issuedAt().isAfter(credentials.grant().issuedAt())
            ? judgedUnder
            : credentials;
    update(ours, events);
    Instant now = ours.time().latest();
    return ours != credentials
        ? List.of()
        : recipients.values().stream()
            .filter(each -> each.isWorthAsking(now, ours))
            .sorted(Comparator.comparing(each -> !each.isInDoubtAt(now, ours)))
            .toList();
  }

  /** Takes the server's answer about {@code asked}, unless that offer has gone meanwhile. */
  synchronized void renew(
      Recipient asked, OfferRenewal renewal, Credentials credentials, Events events) {
    update(requireNonNull(judgedUnder), events);
    String clientId = asked.offer().clientId();
    Recipient known = recipients.get(clientId);
    if (known == null || known.offer() != asked.offer()) {
      return;
    }
    if (renewal.successor().isPresent()) {
      admit(
          clientId,
          new Arrival(
              renewal.successor().get().toByteArray(),
              lastSeenIn.getOrDefault(clientId, 0L),
              known.notice()),
          null,
          credentials,
          events);
      if (recipients.get(clientId) != known) {
        return;
      }
    }
    Recipient renewed = known.with(new Recipient.Renewed(renewal, asked.notice(), credentials));
    recipients.put(clientId, renewed);
    version++;
    if (renewed.isRefused() && !known.isRefused()) {
      events.report(
          ClientEvent.Kind.PEER_REFUSED,
          ControlTopics.OFFERS + clientId,
          "the authorization server does not renew the offer of "
              + known.peer().name()
              + ", which gets no more keys");
    }
  }

  /** Drops the offers that the broker no longer has, and returns what is to be admitted. */
  private Map<String, Arrival> takeArrived(Events events) {
    synchronized (arrived) {
      if (overflowed) {
        reportFull(events);
      }
      Map<String, Arrival> taken = new LinkedHashMap<>(arrived);
      taken.values().removeIf(arrival -> arrival.listing() < wholeListing);
      droppedWithdrawals.forEach(this::remove);
      droppedWithdrawals.clear();
      taken.forEach((clientId, arrival) -> lastSeenIn.replace(clientId, arrival.listing()));
      lastSeenIn.forEach(
          (clientId, listing) -> {
            if (listing < wholeListing) {
              remove(clientId);
            }
          });
      arrived.clear();
      arrivedBytes = 0;
      overflowed = false;
      hasNews = false;
      return taken;
    }
  }

  /** The root key may have been replaced, or a certificate's chain be valid no more. */
  private void judgeAgain(Credentials credentials) {
    for (Recipient each : List.copyOf(recipients.values())) {
      try {
        credentials.peers().judge().judge(each.offer().credential());
      } catch (FormatException | NotAuthenticException e) {
        remove(each.offer().clientId());
      }
    }
  }

  /** {@code ahead} is the same offer, if it has been verified already. */
  private void admit(
      String clientId,
      Arrival arrival,
      @Nullable VerifiedOffer ahead,
      Credentials credentials,
      Events events) {
    byte[] payload = arrival.payload();
    if (payload.length == 0) {
      remove(clientId);
      return;
    }
    String topic = ControlTopics.OFFERS + clientId;
    Instant now = credentials.time().latest();
    try {
      Offer offer = ahead == null ? Offer.parse(payload) : ahead.offer();
      if (!offer.clientId().equals(clientId)) {
        throw new NotAuthenticException("the offer is another client's");
      }
      Recipient known = recipients.get(clientId);
      boolean expired = !now.isBefore(offer.expiresAt());
      // The broker's notice is about the session, even if we have a later offer from the server.
      if (known != null && !offer.issuedAt().isAfter(known.offer().issuedAt())) {
        if (arrival.notice() > known.notice()) {
          recipients.put(clientId, known.withNotice(arrival.notice()));
          version++;
        }
        return;
      }
      // A later offer ends the one before it, even if it has expired by the time that we look.
      if (known == null && expired) {
        return;
      }
      VerifiedOffer verified =
          ahead == null ? offer.verify(credentials.peers().judge(), now) : ahead;
      remove(clientId);
      if (expired) {
        return;
      }
      if (recipients.size() >= MAX_OFFERS || recipientBytes + offer.size() > MAX_BYTES) {
        reportFull(events);
        return;
      }
      Recipient added = new Recipient(verified, credentials.peers().authority() != null);
      recipients.put(
          clientId, (known == null ? added : added.after(known)).withNotice(arrival.notice()));
      lastSeenIn.put(clientId, arrival.listing());
      recipientBytes += offer.size();
      version++;
    } catch (NotAuthenticException e) {
      events.report(ClientEvent.Kind.FORGED, topic, String.valueOf(e.getMessage()));
    } catch (FormatException e) {
      events.report(ClientEvent.Kind.UNREADABLE, topic, String.valueOf(e.getMessage()));
    }
  }

  private void remove(String clientId) {
    Recipient removed = recipients.remove(clientId);
    if (removed != null) {
      lastSeenIn.remove(clientId);
      recipientBytes -= removed.offer().size();
      version++;
    }
  }

  private static void reportFull(Events events) {
    events.report(
        ClientEvent.Kind.KEY_EXCHANGE_FAILED,
        null,
        "offers were dropped: a publisher holds "
            + MAX_OFFERS
            + " at most, of "
            + (MAX_BYTES >> 20)
            + " MiB together");
  }
}
