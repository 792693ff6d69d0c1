package dev.propolis.proxy.internal.device;

import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.incoming.Received;
import dev.propolis.client.internal.support.SerialExecutor;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.proxy.internal.broker.Delivery;
import dev.propolis.proxy.internal.queries.QueryOutputs;
import dev.propolis.proxy.internal.status.Status;
import dev.propolis.proxy.internal.store.SubscriptionIds;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import java.net.ProtocolException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The broker's messages on their way to a device. Each is acknowledged once the device has. */
final class Deliveries {

  private static final long LONGEST_HOLD_SECONDS = 5;

  private record Unacknowledged(Delivery delivery, CompletableFuture<Void> answered) {}

  private final String clientId;
  private final Connect connect;
  private final Answers answers;
  private final boolean provenance;
  private final Status status;
  private final Map<Integer, Unacknowledged> unacknowledged = new ConcurrentHashMap<>();
  private final Set<Integer> releasing = ConcurrentHashMap.newKeySet();
  private final Executor releases = new SerialExecutor();

  /** Completes when the device has its CONNACK. */
  private final CompletableFuture<Void> answeredConnect = new CompletableFuture<>();

  /** Completes when the device has its SUBACK, which many expect before any message. */
  private volatile CompletableFuture<Void> answeredSubscribe =
      CompletableFuture.completedFuture(null);

  private volatile boolean closed;

  Deliveries(String clientId, Connect connect, Answers answers, boolean provenance, Status status) {
    this.clientId = clientId;
    this.connect = connect;
    this.answers = answers;
    this.provenance = provenance;
    this.status = status;
  }

  void onConnectAnswered() {
    answeredConnect.complete(null);
  }

  /**
   * Not for long, since the broker's answer can be behind messages for which there is no more room.
   */
  void holdDuring(Runnable subscribe) {
    CompletableFuture<Void> answered =
        new CompletableFuture<Void>()
            .completeOnTimeout(null, LONGEST_HOLD_SECONDS, TimeUnit.SECONDS);
    answeredSubscribe = answered;
    try {
      subscribe.run();
    } finally {
      answered.complete(null);
    }
  }

  /** The session's handler. */
  void deliver(ReceivedMessage message, SubscriptionIds subscriptionIds, QueryOutputs queries) {
    Received received = (Received) message;
    List<byte[]> results = queries.take(received);
    if (results == null) {
      pass(received, subscriptionIds);
    } else if (!results.isEmpty()) {
      // The broker has given one Packet Identifier, and the device's answer to the last covers all.
      results
          .subList(0, results.size() - 1)
          .forEach(payload -> tell(received.topic(), payload, subscriptionIds));
      Message last =
          json(received.topic(), results.get(results.size() - 1), received.message().qos());
      pass(
          new Received(
              last,
              received.protection(),
              received.provenance(),
              received.packet(),
              received.acknowledgements()),
          subscriptionIds);
    }
  }

  /** Sends JSON of our own at QoS 0. */
  void tell(String topic, byte[] payload, SubscriptionIds subscriptionIds) {
    Message message = json(topic, payload, Qos.AT_MOST_ONCE);
    PacketProperties properties = Messages.propertiesOf(message, subscriptionIds.matching(topic));
    awaitTurn();
    if (!fits(message, properties)) {
      onTooLarge(topic);
    } else if (answers.isOpen()) {
      answers.publish(
          new MqttPublishMessage(
              new MqttFixedHeader(MqttMessageType.PUBLISH, false, MqttQoS.AT_MOST_ONCE, false, 0),
              new MqttPublishVariableHeader(topic, 0, properties.all()),
              Unpooled.wrappedBuffer(payload)));
    }
  }

  private static Message json(String topic, byte[] payload, Qos qos) {
    return Message.builder(topic)
        .payload(payload)
        .qos(qos)
        .utf8Payload(true)
        .contentType("application/json")
        .build();
  }

  /** MQTT 5 section 3.1.2.11.4. */
  private void onTooLarge(String topic) {
    status.onEvent(
        clientId,
        "too_large",
        "a message on "
            + Printable.of(topic)
            + " is over the device's Maximum Packet Size, and is dropped");
  }

  private void pass(Received received, SubscriptionIds subscriptionIds) {
    Delivery delivery = (Delivery) received.packet();
    Message message = received.message();
    delivery.forgetContent();
    List<Integer> ids =
        subscriptionIds.fitting(message.topic(), delivery.header().subscriptionIds());
    PacketProperties properties = propertiesThatFit(received, ids, provenance);
    if (properties == null) {
      onTooLarge(message.topic());
      return;
    }
    if (message.qos() != Qos.AT_MOST_ONCE) {
      CompletableFuture<Void> answered = new CompletableFuture<>();
      Unacknowledged earlier =
          unacknowledged.put(delivery.header().packetId(), new Unacknowledged(delivery, answered));
      received.acknowledgeAfter(answered);
      if (earlier != null) {
        earlier
            .answered()
            .completeExceptionally(new ProtocolException("a Packet Identifier is used twice"));
      }
      if (closed) {
        close();
      }
    }
    awaitTurn();
    if (answers.isOpen()) {
      status.onDelivery(received.protection());
      answers.publish(
          new MqttPublishMessage(
              new MqttFixedHeader(
                  MqttMessageType.PUBLISH,
                  delivery.header().duplicate(),
                  MqttQoS.valueOf(delivery.getQos().getCode()),
                  message.retain(),
                  0),
              new MqttPublishVariableHeader(
                  message.topic(), delivery.header().packetId(), properties.all()),
              Unpooled.wrappedBuffer(message.payload())));
    }
    delivery.onSent();
  }

  /** Takes the device's PUBACK or PUBREC. */
  void onAcknowledged(int packetId, int reasonCode) {
    Unacknowledged open = unacknowledged.remove(packetId);
    if (open != null) {
      open.delivery().answerWith(reasonCode);
      open.answered().complete(null);
    }
  }

  /**
   * Passes the broker's PUBREL on, also for a message that was dropped: an earlier connection may
   * have delivered it.
   */
  void onRelease(int packetId) {
    if (releasing.add(packetId)) {
      releases.execute(
          () -> {
            awaitTurn();
            if (answers.isOpen()) {
              answers.reply(MqttMessageType.PUBREL, packetId, 0, null);
            }
          });
    }
  }

  /** Takes the device's PUBCOMP, and returns whether the broker waits for it. */
  boolean onComplete(int packetId) {
    return releasing.remove(packetId);
  }

  /** Leaves with the broker what the device has not acknowledged. */
  void close() {
    closed = true;
    unacknowledged.values().forEach(open -> open.answered().cancel(false));
  }

  private void awaitTurn() {
    answeredConnect.join();
    answeredSubscribe.join();
  }

  private @Nullable PacketProperties propertiesThatFit(
      ReceivedMessage received, List<Integer> ids, boolean withProvenance) {
    PacketProperties properties = Messages.propertiesOf(received, ids, withProvenance);
    if (fits(received.message(), properties)) {
      return properties;
    }
    // What we add must not cost a small device the message.
    return withProvenance ? propertiesThatFit(received, ids, false) : null;
  }

  private boolean fits(Message message, PacketProperties properties) {
    if (connect.maxPacketSize == Long.MAX_VALUE) {
      return true;
    }
    long remaining =
        PacketProperties.sizeOf(message.topic())
            + (message.qos() == Qos.AT_MOST_ONCE ? 0 : 2)
            + properties.size()
            + message.payloadSize();
    return 1 + PacketProperties.sizeOfVariable(remaining) + remaining <= connect.maxPacketSize;
  }
}
