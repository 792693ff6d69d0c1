package dev.propolis.client.internal.e2e;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Draft;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A publisher's key for one topic, who has it, and who is still to get it. Not thread-safe. */
@SuppressWarnings("ReferenceEquality") // Each Recipient and Credentials is its own instance.
final class TopicKey {
  private final String topic;
  private final Function<Credentials, SigningKey> messageKeys;

  /** By Client Identifier, all who have a step of this chain or are due to get one. */
  private Map<String, Recipient> members = Map.of();

  private Map<Bytes, Recipient> refusedOffers = Map.of();
  private final Map<String, Recipient> due = new LinkedHashMap<>();
  private PayloadKey key = PayloadKey.generate();
  private @Nullable SigningKey messageKey;

  /** Null until this step has sealed a message. */
  private E2eRecord.@Nullable Sealer sealer;

  private @Nullable Credentials reviewedUnder;
  private long reviewedVersion;
  private Instant firstLapse = Instant.MAX;

  TopicKey(String topic, Function<Credentials, SigningKey> messageKeys) {
    this.topic = topic;
    this.messageKeys = messageKeys;
  }

  /**
   * Brings the members up to date, or returns false if the server must speak of an offer first.
   * While nothing changes, it costs the same for any number.
   */
  boolean review(Roster roster, Credentials credentials, Events events) {
    long version = roster.update(credentials, events);
    Instant now = credentials.time().latest();
    // Subscribers hold a key against the credential that it came with, so ours needs a new one.
    boolean renewed = reviewedUnder != credentials;
    if (!renewed && version == reviewedVersion && now.isBefore(firstLapse)) {
      return true;
    }
    List<Recipient> asking =
        roster.recipients().stream().filter(each -> each.offer().asksFor(topic)).toList();
    if (asking.stream().anyMatch(each -> each.isInDoubtAt(now, credentials))) {
      return false;
    }
    Map<String, Recipient> before = members;
    members = eligible(asking, now, renewed, events);
    if (renewed || before.values().stream().anyMatch(this::hasLapsed)) {
      startChain(credentials);
    } else {
      members.forEach(
          (clientId, member) -> {
            Recipient earlier = before.get(clientId);
            if (earlier == null || earlier.offer() != member.offer()) {
              due.put(clientId, member);
            }
          });
    }
    reviewedUnder = credentials;
    reviewedVersion = version;
    firstLapse =
        members.values().stream()
            .map(each -> each.peer().expiresAt())
            .min(Comparator.naturalOrder())
            .orElse(Instant.MAX);
    return true;
  }

  /** Returns the next delivery that must precede this message, or null. */
  @Nullable Delivery nextDelivery(Provenance message, Credentials credentials, Events events) {
    if (!due.isEmpty() && sealer != null) {
      ratchet(credentials);
    }
    while (!due.isEmpty()) {
      Recipient recipient = due.values().iterator().next();
      String clientId = recipient.offer().clientId();
      due.remove(clientId);
      try {
        byte[] payload =
            KeyDelivery.create(
                credentials.peers().signer(),
                recipient.verified(),
                topic,
                new KeyDelivery.Contents(
                    key,
                    message.run(),
                    message.sequence(),
                    messageKey == null ? null : messageKey.verifyingKey()));
        return new Delivery(ControlTopics.KEYS + clientId, payload, () -> owe(recipient));
      } catch (FormatException e) {
        events.report(
            ClientEvent.Kind.UNREADABLE,
            ControlTopics.OFFERS + clientId,
            String.valueOf(e.getMessage()));
      }
    }
    return null;
  }

  Draft seal(Provenance provenance, Content content) {
    if (sealer == null) {
      sealer = new E2eRecord.Sealer(key, messageKey);
    }
    return sealer.draft(topic, provenance, content);
  }

  private Map<String, Recipient> eligible(
      List<Recipient> asking, Instant now, boolean askAgain, Events events) {
    Map<String, Recipient> eligible = new HashMap<>();
    Map<Bytes, Recipient> refused = new HashMap<>();
    for (Recipient each : asking) {
      Offer offer = each.offer();
      if (!now.isBefore(each.peer().expiresAt())) {
        continue;
      }
      boolean wasMember = members.get(offer.clientId()) == each;
      boolean wasRefused = refusedOffers.containsKey(offer.hash());
      boolean decided = !askAgain && (wasMember || refusedOffers.get(offer.hash()) == each);
      if (decided ? wasMember : each.peer().may(Action.SUBSCRIBE, topic)) {
        eligible.put(offer.clientId(), each);
        continue;
      }
      refused.put(offer.hash(), each);
      if (!wasRefused) {
        events.report(
            ClientEvent.Kind.PEER_REFUSED,
            topic,
            each.peer().name() + " may not read it, and gets no key");
      }
    }
    refusedOffers = refused;
    return eligible;
  }

  /** A successor under another key may be there because the first one's key was stolen. */
  private boolean hasLapsed(Recipient earlier) {
    Recipient current = members.get(earlier.offer().clientId());
    return current == null || !current.peer().key().equals(earlier.peer().key());
  }

  private void startChain(Credentials credentials) {
    key = PayloadKey.generate();
    messageKey =
        credentials.grant().policy().demandsSignatures(topic)
            ? messageKeys.apply(credentials)
            : null;
    sealer = null;
    due.clear();
    due.putAll(members);
  }

  /** Keeps what has been sent from whoever gets the key next. */
  private void ratchet(Credentials credentials) {
    if (key.step() == PayloadKey.LAST_STEP) {
      startChain(credentials);
    } else {
      key = key.at(key.step() + 1);
      sealer = null;
    }
  }

  private void owe(Recipient recipient) {
    Recipient member = members.get(recipient.offer().clientId());
    if (member != null && member.offer() == recipient.offer()) {
      due.put(member.offer().clientId(), member);
    }
  }
}
