package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.GroupMessage;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.queues.ShareGroups;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.RecordReturn;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.rate.TokenBucket;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One connection's offers and key deliveries, on both carriers. Use it on the connection's thread.
 */
public final class KeyExchange {
  private static final Duration INTERVAL = Duration.ofMillis(125);
  private static final int MAX_UNWRITTEN_KEYS = 64;
  private static final Refusal NOT_ITS_TOPIC =
      Refusal.notAuthorized(
          RefusalReason.OUT_OF_SCOPE,
          "the topics under "
              + ControlTopics.PREFIX
              + " are reserved, and this one is not the client's");
  private static final Refusal TOO_FAST =
      new Refusal(
          Refusal.Code.QUOTA_EXCEEDED,
          RefusalReason.TOO_FAST,
          "the client sends offers, or asks for them, too often");

  /** Gives the value that a proof covers, or refuses. */
  public interface ExporterValue {
    byte[] get() throws RefusedException;
  }

  private final Connection connection;
  private final Offers offers;
  private final OfferQueue queue;
  private final Participant participant;
  private final TokenBucket rate;
  private final OfferStream stream;
  private final ShareGroups shareGroups;
  private final ReturnableRecords returnable;

  private volatile @Nullable VerifiedOffer clientHelloOffer;
  private volatile @Nullable SyncMark clientHelloRequest;

  private boolean admitted;
  private int unwrittenKeys;

  public KeyExchange(
      Connection connection, Offers offers, ShareGroups shareGroups, Participant participant) {
    this.shareGroups = shareGroups;
    returnable = new ReturnableRecords(connection);
    this.connection = connection;
    this.offers = offers;
    this.participant = participant;
    queue =
        participant.kind() == Credential.Kind.GRANT ? offers.withGrants : offers.withCertificates;
    // Each subscription that a client adds makes a new offer.
    rate = new TokenBucket(Offer.MAX_FILTERS, INTERVAL, offers.clock);
    stream = new OfferStream(connection, queue, participant);
  }

  /**
   * Checks the ClientHello extension against CONNECT, on any thread. Nothing of it takes effect
   * yet.
   */
  public void checkClientHello(byte[] extension, @Nullable String proof, ExporterValue exporter)
      throws RefusedException {
    try {
      ClientHelloExtension clientHello = ClientHelloExtension.parse(extension);
      Offer offer = clientHello.offer();
      if (offer != null) {
        VerifiedOffer verified = verify(offer);
        if (proof == null
            || !ClientHelloExtension.isProof(
                Base64Url.decode(proof, "proof"), verified.owner(), exporter.get())) {
          throw RefusedException.notAuthorized(
              RefusalReason.BAD_OFFER,
              "CONNECT does not prove that the offer in the ClientHello is this client's");
        }
        participant.admit(verified);
        clientHelloOffer = verified;
      }
      clientHelloRequest = clientHello.request();
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.BAD_OFFER, e.getMessage());
    }
  }

  /**
   * The paper sends a publisher the offers in the ServerHello, before it has shown any right to
   * them. Right behind CONNACK they cost no more flights.
   */
  public void onAdmitted() {
    admitted = true;
    SyncMark request = clientHelloRequest;
    if (request != null) {
      stream.start(request);
    }
  }

  public void checkSubscription(String filter) throws RefusedException {
    boolean own =
        filter.equals(ControlTopics.ALL_OFFERS)
            || isOwn(ControlTopics.SYNC, filter)
            || isOwn(ControlTopics.KEYS, filter);
    RefusedException.raise(own ? null : NOT_ITS_TOPIC);
  }

  /** Queues the ClientHello's offer once a delivery for it could arrive. */
  public void onSubscribed(String filter) throws RefusedException {
    if (TopicFilter.isShared(filter) && connection.isOpen()) {
      offers.sharing.put(connection.clientId(), this);
    }
    VerifiedOffer offer = clientHelloOffer;
    if (offer != null && isOwn(ControlTopics.KEYS, filter)) {
      clientHelloOffer = null;
      enqueue(offer);
    }
  }

  /** Ends a publish to a control topic, or throws. */
  public void onPublish(Message.Inbound publish) throws RefusedException {
    String topic = publish.topic();
    RefusedException.raise(admitted ? null : NOT_ITS_TOPIC);
    try {
      if (topic.startsWith(ControlTopics.KEYS)) {
        forward(publish, KeyDelivery.parse(publish.payload()));
        return;
      }
      RefusedException.raise(
          isOwn(ControlTopics.OFFERS, topic) || isOwn(ControlTopics.SYNC, topic)
              ? null
              : NOT_ITS_TOPIC);
      if (topic.startsWith(ControlTopics.SYNC)
          && publish.qos() > 0
          && ObjectType.RECORD_RETURN.starts(publish.payload())) {
        takeBack(publish, RecordReturn.parse(publish.payload()).recordId());
        return;
      }
      RefusedException.raise(rate.take() ? null : TOO_FAST);
      if (topic.startsWith(ControlTopics.SYNC)) {
        stream.start(SyncMark.parse(publish.payload()));
      } else if (publish.payload().length == 0) {

        queue.withdraw(connection.clientId(), any -> true);
      } else {
        VerifiedOffer verified = verify(Offer.parse(publish.payload()));
        enqueue(verified);
        // Its subscriber may be about to leave, and a subscription outlasts a crash too.
        if (verified.offer().expiresAt().isAfter(verified.owner().expiresAt())) {
          var unused = offers.saveSoon().thenRun(() -> connection.execute(publish::consume));
          return;
        }
      }
      publish.consume();
    } catch (FormatException e) {
      throw RefusedException.malformed(RefusalReason.BAD_OFFER, e.getMessage());
    }
  }

  /**
   * Ends a delivery on a control topic. A wide subscription gets none but the client's own keys.
   */
  public void onDelivery(Message.Delivery delivery) {
    if (isOwn(ControlTopics.KEYS, delivery.topic())) {
      delivery.send();
    } else {
      delivery.skip();
    }
  }

  public boolean hasOfferedFor(String topic) {
    return queue.isAskedFor(connection.clientId(), topic);
  }

  /** Sends the client a message that the broker need not convert. */
  public void send(Message.Delivery delivery) {
    returnable.onSending(delivery);
    delivery.send();
  }

  public void close() {
    stream.close();
    offers.sharing.remove(connection.clientId(), this);
  }

  private void takeBack(Message.Inbound publish, Bytes recordId) {
    Optional<GroupMessage> message = returnable.take(recordId);
    RecordReturn answer = new RecordReturn(recordId, message.isPresent());
    Runnable acknowledge =
        () -> {
          // The acknowledgement comes second, and bounds what a client that does not read makes us
          // hold.
          if (connection.isOpen()) {
            connection.send(List.of(Map.entry(publish.topic(), answer.toByteArray())), () -> {});
          }
          publish.consume();
        };
    message.ifPresentOrElse(
        each -> shareGroups.setAside(connection, each, acknowledge, () -> {}),
        () -> connection.execute(acknowledge));
  }

  private void forward(Message.Inbound publish, KeyDelivery delivery) throws RefusedException {
    boolean fits =
        !publish.retain() && publish.topic().equals(ControlTopics.KEYS + delivery.recipient());
    RefusedException.raise(fits ? null : NOT_ITS_TOPIC);
    participant.requirePublisher(delivery.topic());
    // Otherwise any publisher could fill any client's queue. The offer may also just have gone.
    if (queue.isAskedFor(delivery.recipient(), delivery.topic())) {
      Optional.ofNullable(offers.sharing.get(delivery.recipient()))
          .ifPresent(recipient -> recipient.sendAhead(publish.topic(), publish.payload()));
      publish.acceptPlain();
    } else {
      publish.consume();
    }
  }

  /**
   * HiveMQ leaves a client's own queue alone while a share group's message to it is unacknowledged,
   * so the key would wait for the message that waits for it. A copy goes past the queue.
   */
  private void sendAhead(String topic, byte[] key) {
    connection.execute(
        () -> {
          if (connection.isOpen() && unwrittenKeys < MAX_UNWRITTEN_KEYS) {
            unwrittenKeys++;
            connection.send(List.of(Map.entry(topic, key)), () -> unwrittenKeys--);
          }
        });
  }

  private VerifiedOffer verify(Offer offer) throws FormatException, RefusedException {
    Instant now = offers.clock.instant();
    try {
      if (!offer.clientId().equals(connection.clientId())) {
        throw new NotAuthenticException("the offer is for another Client Identifier");
      }
      VerifiedOffer verified = offer.verify(participant.judge(), now);
      if (!now.isBefore(verified.owner().expiresAt())) {
        throw new NotAuthenticException("the offer or its credential has expired");
      }
      return verified;
    } catch (NotAuthenticException e) {
      throw RefusedException.notAuthorized(RefusalReason.BAD_OFFER, e.getMessage());
    }
  }

  private void enqueue(VerifiedOffer verified) throws RefusedException {
    queue.put(participant.admit(verified));
    // The feed may have changed, and looked through the queue, since the check.
    if (participant.kind() == Credential.Kind.GRANT) {
      offers.review(verified.offer().clientId());
    }
  }

  private boolean isOwn(String prefix, String topic) {
    return topic.equals(prefix + connection.clientId());
  }
}
