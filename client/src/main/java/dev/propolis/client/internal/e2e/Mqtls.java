package dev.propolis.client.internal.e2e;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.OfferNotice;
import dev.propolis.protocol.internal.e2e.RecordReturn;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins the publisher's and the subscriber's side of one client to its connection. */
public final class Mqtls {
  private static final Duration TIME_FOR_PUBLISHERS = Duration.ofSeconds(1);

  /**
   * What the builder was told about e2e topics.
   *
   * @param announced the subscriptions to offer in the ClientHello, or null to leave that carrier
   *     unused
   */
  public record Settings(
      PublisherKeys publisherKeys,
      SubscriberKeys subscriberKeys,
      @Nullable Set<TopicFilter> announced) {}

  /**
   * What one connection's ClientHello carries, and who proves in CONNECT that an offer in it is
   * ours.
   */
  public record ClientHelloContent(ClientHelloExtension extension, Signer signer) {}

  private final boolean usesClientHello;
  private final ControlChannel channel;
  private final Publishing publishing;
  private final Offering offering;
  private final Reading reading;
  private final Returns returns;
  private final Events events;
  private volatile String keysTopic = "";
  private volatile String syncTopic = "";

  /**
   * @param subscribed gives the application's subscriptions
   * @param renewal gets newer credentials than the given ones
   */
  public Mqtls(
      Settings settings,
      ControlChannel channel,
      Supplier<Set<TopicFilter>> subscribed,
      Function<Credentials, CompletableFuture<?>> renewal,
      Events events) {
    this.channel = channel;
    this.events = events;
    usesClientHello = settings.announced() != null;
    publishing = new Publishing(settings.publisherKeys(), channel, events);
    offering =
        new Offering(
            channel,
            settings.subscriberKeys(),
            subscribed,
            requireNonNullElse(settings.announced(), Set.of()),
            renewal,
            events);
    reading = new Reading(settings.subscriberKeys(), offering::onKeyMissing, events);
    returns = new Returns(channel);
  }

  public Publishing publishing() {
    return publishing;
  }

  public Reading reading() {
    return reading;
  }

  /**
   * Readies us for a connection under these credentials, and returns what its ClientHello is to
   * carry.
   */
  public @Nullable ClientHelloContent onConnecting(Credentials credentials) {
    keysTopic = ControlTopics.KEYS + channel.clientId(credentials);
    syncTopic = ControlTopics.SYNC + channel.clientId(credentials);
    if (!usesClientHello) {
      return null;
    }
    ClientHelloExtension extension =
        new ClientHelloExtension(
            offering.offerForClientHello(credentials),
            publishing.requestForClientHello(credentials));
    return extension.offer() == null && extension.request() == null
        ? null
        : new ClientHelloContent(extension, credentials.peers().signer());
  }

  /** If the broker has not taken the ClientHello extension, the control topics do its work. */
  public void onConnected(boolean extensionWasTaken, boolean sessionPresent) {
    publishing.onConnected(extensionWasTaken);
    offering.onConnected(extensionWasTaken, sessionPresent);
  }

  public void onDisconnected() {
    publishing.onDisconnected();
    offering.onDisconnected();
  }

  public void onAuthenticated(Credentials credentials) {
    publishing.onAuthenticated(credentials);
    offering.onAuthenticated(credentials);
  }

  /** Completes once the subscription is there, and publishers can find an offer for it. */
  public CompletableFuture<?> afterSubscribing(CompletableFuture<?> subscription) {
    return offering.refresh(subscription);
  }

  /** Completes once publishers can find an offer for a share group that is yet to be joined. */
  public CompletableFuture<?> beforeJoining(Credentials credentials) {
    CompletableFuture<?> offered = offering.refresh(CompletableFuture.completedFuture(null));
    // Without an authorization server the broker may be a stock one, which takes no record back.
    return credentials.peers().authority() != null
        ? offered
        : offered.thenRunAsync(() -> {}, Threads.after(TIME_FOR_PUBLISHERS));
  }

  /** See {@link Returns#handBack}. */
  public boolean handBack(byte[] record, Credentials credentials) {
    return returns.handBack(record, credentials);
  }

  public void onUnsubscribed(TopicFilter filter) {
    offering.onUnsubscribed(filter);
  }

  /**
   * Ends our part. The offer of a session that goes on stays, so that what is queued for it can be
   * read.
   */
  public CompletableFuture<Void> leave(boolean sessionGoesOn) {
    return sessionGoesOn ? offering.leave() : offering.withdraw();
  }

  /**
   * Sees each packet as it arrives. A handler that blocks, even in a publish of its own, cannot
   * hold this up.
   */
  public void onArrival(Mqtt5Publish packet) {
    String topic = packet.getTopic().toString();
    if (!ControlTopics.isControl(topic)) {
      return;
    }
    byte[] payload = packet.getPayloadAsBytes();
    try {
      if (topic.startsWith(ControlTopics.OFFERS)) {
        publishing.onOffer(topic.substring(ControlTopics.OFFERS.length()), payload);
      } else if (topic.startsWith(ControlTopics.NOTICES)) {
        publishing.onNotice(
            topic.substring(ControlTopics.NOTICES.length()), OfferNotice.parse(payload));
      } else if (topic.equals(keysTopic)) {
        reading.noteDelivery(payload);
      } else if (topic.equals(syncTopic) && ObjectType.RECORD_RETURN.starts(payload)) {
        returns.onAnswer(RecordReturn.parse(payload));
      } else if (topic.equals(syncTopic)) {
        publishing.onSyncMark(SyncMark.parse(payload));
      }
    } catch (FormatException e) {
      events.report(ClientEvent.Kind.UNREADABLE, topic, String.valueOf(e.getMessage()));
    }
  }

  /** Takes a key delivery in its turn on the handlers' thread. Returns false for any other. */
  public boolean consume(Mqtt5Publish packet, Credentials credentials) {
    String topic = packet.getTopic().toString();
    boolean delivery = topic.equals(keysTopic);
    if (delivery) {
      reading.onDelivery(topic, packet.getPayloadAsBytes(), credentials);
    }
    return delivery;
  }

  /** Whether it is a packet of the handshake, and no key delivery of ours. */
  public boolean isDoneOnArrival(Mqtt5Publish packet) {
    String topic = packet.getTopic().toString();
    return ControlTopics.isControl(topic) && !topic.equals(keysTopic);
  }
}
