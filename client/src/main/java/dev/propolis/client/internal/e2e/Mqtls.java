package dev.propolis.client.internal.e2e;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.Credentials;
import dev.propolis.client.internal.Events;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.HelloExtension;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Joins the publisher's and the subscriber's side of one client to its connection. */
public final class Mqtls {
  /**
   * What the builder was told about e2e topics.
   *
   * @param announced the subscriptions to offer in the TLS hello, or null to leave that carrier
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
  public record Hello(HelloExtension extension, Signer signer) {}

  private final boolean usesHello;
  private final ControlChannel channel;
  private final Publishing publishing;
  private final Offering offering;
  private final Reading reading;
  private final Events events;
  private volatile String keysTopic = "";
  private volatile String syncTopic = "";

  /**
   * @param subscribed gives the application's subscriptions
   * @param onOutdated hears that the broker wants an offer under newer credentials than these
   */
  public Mqtls(
      Settings settings,
      ControlChannel channel,
      Supplier<Set<TopicFilter>> subscribed,
      Consumer<Credentials> onOutdated,
      Events events) {
    this.channel = channel;
    this.events = events;
    usesHello = settings.announced() != null;
    publishing = new Publishing(settings.publisherKeys(), channel, events);
    offering =
        new Offering(
            channel,
            settings.subscriberKeys(),
            subscribed,
            requireNonNullElse(settings.announced(), Set.of()),
            onOutdated,
            events);
    reading = new Reading(settings.subscriberKeys(), offering::onKeyMissing, events);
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
  public @Nullable Hello onConnecting(Credentials credentials) {
    keysTopic = ControlTopics.KEYS + channel.clientId(credentials);
    syncTopic = ControlTopics.SYNC + channel.clientId(credentials);
    if (!usesHello) {
      return null;
    }
    HelloExtension extension =
        new HelloExtension(
            offering.offerForHello(credentials), publishing.requestForHello(credentials));
    return extension.offer() == null && extension.request() == null
        ? null
        : new Hello(extension, credentials.peers().signer());
  }

  /** If the broker has not taken the hello extension, the control topics do its work. */
  public void onConnected(boolean helloWasTaken, boolean sessionPresent) {
    publishing.onConnected(helloWasTaken);
    offering.onConnected(helloWasTaken, sessionPresent);
  }

  public void onDisconnected() {
    publishing.onDisconnected();
    offering.onDisconnected();
  }

  public void onSettled(Credentials credentials) {
    offering.onSettled(credentials);
  }

  /** Completes once the subscription is there, and publishers can find an offer for it. */
  public CompletableFuture<?> afterSubscribing(CompletableFuture<?> subscription) {
    return offering.refresh(subscription);
  }

  public void onUnsubscribed(TopicFilter filter) {
    offering.onUnsubscribed(filter);
  }

  public CompletableFuture<Void> withdrawOffer() {
    return offering.withdraw();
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
    if (topic.startsWith(ControlTopics.OFFERS)) {
      publishing.onOffer(
          topic.substring(ControlTopics.OFFERS.length()), packet.getPayloadAsBytes());
    } else if (topic.equals(keysTopic)) {
      reading.noteDelivery(packet.getPayloadAsBytes());
    } else if (topic.equals(syncTopic)) {
      try {
        publishing.onSyncMark(SyncMark.parse(packet.getPayloadAsBytes()));
      } catch (FormatException e) {
        events.report(
            new ClientEvent(ClientEvent.Kind.UNREADABLE, topic, String.valueOf(e.getMessage())));
      }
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
