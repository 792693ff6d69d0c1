package dev.propolis.it.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A subscriber with a right to read, whose secrets the test has. */
final class Insider {
  final Offer offer;

  private final OfferKey key = OfferKey.generate();

  Insider(Signer signer, String clientId, String filter, Duration lifetime) throws FormatException {
    Instant now = Instant.now();
    offer =
        Offer.create(
            signer, clientId, key, now, now.plus(lifetime), List.of(TopicFilter.of(filter)));
  }

  Insider offersAt(MisbehavingBroker broker) {
    broker.retain(ControlTopics.OFFERS + offer.clientId(), offer.toByteArray());
    return this;
  }

  /** Returns the keys in the deliveries that have been made for it. */
  List<KeyDelivery.Contents> keysAt(MisbehavingBroker broker) throws Exception {
    List<KeyDelivery.Contents> keys = new ArrayList<>();
    for (MisbehavingBroker.Sent sent : broker.published) {
      if (sent.topic().equals(ControlTopics.KEYS + offer.clientId())) {
        keys.add(
            KeyDelivery.parse(sent.payload())
                .open(
                    credential ->
                        new Peer(
                            "", (message, signature) -> true, Instant.MAX, (action, topic) -> true),
                    key)
                .contents());
      }
    }
    return keys;
  }

  /** Tries every key that it has had, and the next steps of each, whatever key the record names. */
  boolean canRead(MisbehavingBroker broker, MisbehavingBroker.Sent record) throws Exception {
    Envelope envelope = envelopeOf(record.payload());
    for (KeyDelivery.Contents held : keysAt(broker)) {
      for (int step = held.key().step(); step < held.key().step() + 10; step++) {
        try {
          new EnvelopeOpener(held.key().at(step).secret()).open(record.topic(), envelope);
          return true;
        } catch (NotAuthenticException e) {
          // On to the next.
        }
      }
    }
    return false;
  }

  /** Returns the envelope in a record that has its signature to itself. */
  static Envelope envelopeOf(byte[] record) throws FormatException {
    return Envelope.parse(
        record, record.length - 2 - VerifyingKey.SIGNATURE_SIZE, Leg.DIRECT_SIGNED);
  }

  /** Lets any offer pass for verified, as an attacker would. */
  static VerifiedOffer believe(Offer offer) throws FormatException, NotAuthenticException {
    return offer.verify(
        credential ->
            new Peer(
                Names.principalOf(offer.clientId()),
                (message, signature) -> true,
                Instant.MAX,
                (action, topic) -> true),
        offer.issuedAt());
  }
}
