package dev.propolis.client.internal.e2e;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.Credentials;
import dev.propolis.client.internal.Events;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The subscribers' offers that a publisher has. They are noted as they come, and verified when a
 * message is to leave: so a client that never publishes does no work for them.
 */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class Roster {
  private static final int MAX_OFFERS = 10_000;
  private static final long MAX_BYTES = 32L << 20;

  /** A verified offer. */
  record Recipient(Offer offer, Peer peer) {}

  /** By Client Identifier. The network thread adds to it, under its own lock. */
  private final Map<String, byte[]> arrived = new LinkedHashMap<>();

  private long arrivedBytes;
  private boolean overflowed;
  private volatile boolean hasNews;

  // The outbox's lock guards these.
  private final Map<String, Recipient> recipients = new HashMap<>();
  private long recipientBytes;
  private @Nullable Credentials judgedUnder;
  private long version;

  /** Notes an offer, or with an empty payload its withdrawal. */
  void note(String clientId, byte[] payload) {
    synchronized (arrived) {
      byte[] earlier = arrived.remove(clientId);
      arrivedBytes -= earlier == null ? 0 : clientId.length() + earlier.length;
      arrived.put(clientId, payload);
      arrivedBytes += clientId.length() + payload.length;
      Iterator<Map.Entry<String, byte[]>> eldest = arrived.entrySet().iterator();
      while (arrived.size() > MAX_OFFERS || arrivedBytes > MAX_BYTES) {
        Map.Entry<String, byte[]> dropped = eldest.next();
        arrivedBytes -= dropped.getKey().length() + dropped.getValue().length;
        eldest.remove();
        overflowed = true;
      }
      hasNews = true;
    }
  }

  /** Verifies what is new, and returns a number that changes when the recipients do. */
  long update(Credentials credentials, Events events) {
    if (judgedUnder != credentials) {
      judgedUnder = credentials;
      judgeAgain(credentials);
    }
    if (hasNews) {
      Instant now = credentials.time().latest();
      List.copyOf(recipients.values()).stream()
          .filter(each -> !now.isBefore(each.peer().expiresAt()))
          .forEach(each -> remove(each.offer().clientId()));
      takeArrived(events)
          .forEach((clientId, payload) -> admit(clientId, payload, credentials, events));
    }
    return version;
  }

  Collection<Recipient> recipients() {
    return recipients.values();
  }

  private Map<String, byte[]> takeArrived(Events events) {
    synchronized (arrived) {
      if (overflowed) {
        reportFull(events);
      }
      Map<String, byte[]> taken = new LinkedHashMap<>(arrived);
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

  private void admit(String clientId, byte[] payload, Credentials credentials, Events events) {
    if (payload.length == 0) {
      remove(clientId);
      return;
    }
    String topic = ControlTopics.OFFERS + clientId;
    Instant now = credentials.time().latest();
    try {
      Offer offer = Offer.parse(payload);
      if (!offer.clientId().equals(clientId)) {
        throw new NotAuthenticException("the offer is another client's");
      }
      Recipient known = recipients.get(clientId);
      if (!now.isBefore(offer.expiresAt())
          || (known != null && !offer.issuedAt().isAfter(known.offer().issuedAt()))) {
        return;
      }
      Peer peer = offer.verify(credentials.peers().judge(), now);
      remove(clientId);
      if (recipients.size() >= MAX_OFFERS || recipientBytes + offer.size() > MAX_BYTES) {
        reportFull(events);
        return;
      }
      recipients.put(clientId, new Recipient(offer, peer));
      recipientBytes += offer.size();
      version++;
    } catch (NotAuthenticException e) {
      events.report(
          new ClientEvent(ClientEvent.Kind.FORGED, topic, String.valueOf(e.getMessage())));
    } catch (FormatException e) {
      events.report(
          new ClientEvent(ClientEvent.Kind.UNREADABLE, topic, String.valueOf(e.getMessage())));
    }
  }

  private void remove(String clientId) {
    Recipient removed = recipients.remove(clientId);
    if (removed != null) {
      recipientBytes -= removed.offer().size();
      version++;
    }
  }

  private static void reportFull(Events events) {
    events.report(
        new ClientEvent(
            ClientEvent.Kind.KEY_EXCHANGE_FAILED,
            null,
            "offers were dropped: a publisher holds "
                + MAX_OFFERS
                + " at most, of "
                + (MAX_BYTES >> 20)
                + " MiB together"));
  }
}
