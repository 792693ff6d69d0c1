package dev.propolis.client.internal.e2e;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.e2e.VerifiedRoots;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The subscriber's side: takes key deliveries, and opens records. It runs on the handlers' thread.
 */
public final class Reading {
  private static final int MAX_EARLY_DELIVERIES = 256;
  private static final int MAX_EARLY_SIZE = 128 * 1024;

  private final SubscriberKeys keys;
  private final Runnable onKeyMissing;
  private final Events events;
  private final Patience patience = new Patience(System::nanoTime);
  private final VerifiedRoots roots = new VerifiedRoots();

  /** Deliveries that the network thread has seen, and whose turn on ours has not come. */
  private final Set<Bytes> early = new LinkedHashSet<>();

  /** The hashes of those that have been dealt with ahead of their turn. */
  private final Set<Bytes> takenEarly = new LinkedHashSet<>();

  public Reading(SubscriberKeys keys, Runnable onKeyMissing, Events events) {
    this.keys = keys;
    this.onKeyMissing = onKeyMissing;
    this.events = events;
  }

  /** Returns the message, or nothing if we have no key for it. */
  public Optional<Opened> open(String topic, byte[] payload, Credentials credentials)
      throws FormatException, NotAuthenticException {
    if (!E2eRecord.hasHeader(payload)) {
      throw new NotAuthenticException("the topic is e2e, and the message is not");
    }
    E2eRecord record = E2eRecord.parse(payload);
    HeldKey key = keys.find(topic, record);
    if (key == null) {
      key = awaitKey(topic, record, credentials);
    }
    if (key == null) {
      onKeyMissing.run();
      return Optional.empty();
    }
    Content content = key.open(record, credentials, roots);
    keys.onUsed(key, credentials.time().earliest());
    Provenance provenance = record.provenance();
    return Optional.of(
        new Opened(
            content,
            provenance,
            provenance.run().equals(key.contents.run()) ? key.contents.sequence() : 0,
            key.publisher()));
  }

  /**
   * Whether it is a record under a key of ours. One that was queued before its topic became plain
   * is.
   */
  public boolean hasKeyFor(String topic, byte[] payload) {
    try {
      return E2eRecord.hasHeader(payload) && keys.find(topic, E2eRecord.parse(payload)) != null;
    } catch (FormatException e) {
      return false;
    }
  }

  /** For the network thread. */
  void noteDelivery(byte[] payload) {
    synchronized (early) {
      if (payload.length <= MAX_EARLY_SIZE
          && early.add(Bytes.copyOf(payload))
          && early.size() > MAX_EARLY_DELIVERIES) {
        early.remove(early.iterator().next());
      }
      early.notifyAll();
    }
  }

  /** Takes a delivery in its turn, so that it is saved before it is acknowledged. */
  void onDelivery(String controlTopic, byte[] payload, Credentials credentials) {
    synchronized (early) {
      early.remove(Bytes.copyOf(payload));
    }
    if (takenEarly.remove(Bytes.copyOf(Sha256.of(payload)))) {
      return;
    }
    try {
      accept(KeyDelivery.parse(payload), credentials).ifPresent(events::aboutMessage);
    } catch (NotAuthenticException e) {
      events.aboutMessage(ClientEvent.Kind.FORGED, controlTopic, String.valueOf(e.getMessage()));
    } catch (FormatException e) {
      events.aboutMessage(
          ClientEvent.Kind.UNREADABLE, controlTopic, String.valueOf(e.getMessage()));
    }
  }

  /** Returns what the application should hear of an authentic delivery. */
  private Optional<ClientEvent> accept(KeyDelivery delivery, Credentials credentials)
      throws FormatException, NotAuthenticException {
    String topic = delivery.topic();
    OwnOffer own =
        keys.offer(delivery.offerHash())
            .orElseThrow(
                () ->
                    new FormatException(
                        "the key delivery answers an offer that this client does not have"));
    KeyDelivery.Opened opened = delivery.open(credentials.peers().judge(), own.key());
    Peer publisher = opened.publisher();
    // It may have waited in our queue, so the credential need not be live now.
    if (!publisher.expiresAt().isAfter(own.offer().issuedAt())) {
      throw new NotAuthenticException(
          "the credential of " + publisher.name() + " expired before the offer was made");
    }
    if (!own.offer().asksFor(topic) || !publisher.may(Action.PUBLISH, topic)) {
      return Optional.of(
          new ClientEvent(
              ClientEvent.Kind.PEER_REFUSED,
              topic,
              publisher.name() + " may not publish there, and its key is ignored"));
    }
    HeldKey key =
        new HeldKey(
            publisher.name(),
            topic,
            delivery.credential(),
            opened.contents(),
            Collections.max(
                List.of(publisher.since(Action.PUBLISH, topic), ownStart(own, topic, credentials))),
            keys.keepUntil(own));
    key.allow(publisher, credentials);
    try {
      keys.add(key);
      return Optional.empty();
    } catch (PropolisException e) {
      return Optional.of(new ClientEvent(ClientEvent.Kind.KEY_EXCHANGE_FAILED, topic, e));
    }
  }

  /**
   * By the offer's grant: a right that we have lost and regained since covers what was sent under
   * it.
   */
  private static Instant ownStart(OwnOffer own, String topic, Credentials credentials)
      throws FormatException, NotAuthenticException {
    Credential ours = own.offer().credential();
    if (ours.kind() != Credential.Kind.GRANT) {
      return Instant.EPOCH;
    }
    Peer self = credentials.peers().judge().judge(ours);
    // The server can renew an offer for a topic that its grant still denied.
    return self.may(Action.SUBSCRIBE, topic)
        ? self.since(Action.SUBSCRIBE, topic)
        : own.offer().issuedAt();
  }

  /** MQTT keeps order only within one topic and QoS, so a message can overtake its key. */
  private @Nullable HeldKey awaitKey(String topic, E2eRecord record, Credentials credentials) {
    long deadline = patience.begin();
    try {
      for (Bytes next = nextEarly(deadline); next != null; next = nextEarly(deadline)) {
        try {
          acceptEarly(next.toByteArray(), credentials);
        } catch (FormatException | NotAuthenticException e) {
          // It is reported when its turn comes.
        }
        HeldKey key = keys.find(topic, record);
        if (key != null) {
          return key;
        }
      }
      return null;
    } finally {
      patience.end();
    }
  }

  private void acceptEarly(byte[] payload, Credentials credentials)
      throws FormatException, NotAuthenticException {
    accept(KeyDelivery.parse(payload), credentials).ifPresent(events::aboutMessage);
    if (takenEarly.add(Bytes.copyOf(Sha256.of(payload)))
        && takenEarly.size() > MAX_EARLY_DELIVERIES) {
      takenEarly.remove(takenEarly.iterator().next());
    }
  }

  private @Nullable Bytes nextEarly(long deadlineNanos) {
    if (!keys.hasOffered()) {
      return null;
    }
    synchronized (early) {
      try {
        while (early.isEmpty()) {
          long left = deadlineNanos - System.nanoTime();
          if (left <= 0) {
            return null;
          }
          TimeUnit.NANOSECONDS.timedWait(early, left);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return null;
      }
      Bytes next = early.iterator().next();
      early.remove(next);
      return next;
    }
  }
}
