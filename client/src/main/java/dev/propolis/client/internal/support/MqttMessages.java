package dev.propolis.client.internal.support;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PayloadFormatIndicator;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.client.Subscription;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Bytes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Converts between our messages and the MQTT client's. */
public final class MqttMessages {
  /** With its fixed header (MQTT 5 section 2.1.4). */
  public static final int LARGEST_PACKET = 268_435_460;

  private MqttMessages() {}

  public static MqttQos toMqtt(Qos qos) {
    return MqttQos.valueOf(qos.name());
  }

  public static Mqtt5UserProperties toMqtt(List<Map.Entry<String, String>> properties) {
    return Mqtt5UserProperties.of(
        properties.stream()
            .map(entry -> Mqtt5UserProperty.of(entry.getKey(), entry.getValue()))
            .toList());
  }

  /** Publishes. The MQTT client reports some failures as results; here all fail the future. */
  public static CompletableFuture<?> send(Mqtt5AsyncClient client, Mqtt5Publish packet) {
    return client
        .publish(packet)
        .thenCompose(
            (Mqtt5PublishResult result) ->
                result
                    .getError()
                    .map(CompletableFuture::failedFuture)
                    .orElseGet(() -> CompletableFuture.completedFuture(result)));
  }

  public static Mqtt5Publish plain(Message message, Duration waited) {
    return start(message, waited)
        .payload(message.payload())
        .payloadFormatIndicator(message.utf8Payload() ? Mqtt5PayloadFormatIndicator.UTF_8 : null)
        .contentType(message.contentType().orElse(null))
        .responseTopic(message.responseTopic().orElse(null))
        .correlationData(message.correlationData().orElse(null))
        .userProperties(toMqtt(message.userProperties()))
        .build();
  }

  /** Returns a packet that shows only what the broker needs in order to route the envelope. */
  public static Mqtt5Publish sealed(Message message, Duration waited, byte[] envelope) {
    return start(message, waited).payload(envelope).build();
  }

  public static MessageProperties propertiesOf(Message message) {
    return new MessageProperties(
        message.utf8Payload(),
        message.contentType().orElse(null),
        message.responseTopic().orElse(null),
        message.correlationData().map(Bytes::copyOf).orElse(null),
        message.userProperties());
  }

  public static MessageProperties propertiesOf(Mqtt5Publish packet) {
    return new MessageProperties(
        packet.getPayloadFormatIndicator().equals(Optional.of(Mqtt5PayloadFormatIndicator.UTF_8)),
        packet.getContentType().map(Object::toString).orElse(null),
        packet.getResponseTopic().map(Object::toString).orElse(null),
        packet.getCorrelationData().map(Bytes::remainingIn).map(Bytes::copyOf).orElse(null),
        packet.getUserProperties().asList().stream()
            .map(
                property ->
                    Map.entry(property.getName().toString(), property.getValue().toString()))
            .toList());
  }

  public static int sizeOf(Mqtt5Publish packet) {
    return packet.getPayload().map(ByteBuffer::remaining).orElse(0);
  }

  public static boolean hasSealedProperty(Mqtt5Publish packet) {
    return property(packet.getUserProperties(), SealedMqtt.SEALED_PROPERTY).isPresent();
  }

  public static Optional<String> property(Mqtt5UserProperties properties, String name) {
    return properties.asList().stream()
        .filter(property -> property.getName().toString().equals(name))
        .map(property -> property.getValue().toString())
        .findFirst();
  }

  public static boolean needsMqtt5(Message message) {
    return message.expiry().isPresent()
        || message.contentType().isPresent()
        || message.responseTopic().isPresent()
        || message.correlationData().isPresent()
        || !message.userProperties().isEmpty();
  }

  /** Returns another broker's packet as a message that is sent protected or not at all. */
  public static Message toProtect(Mqtt5Publish packet) {
    OptionalLong expiry = packet.getMessageExpiryInterval();
    return copy(
            packet,
            packet.getPayloadAsBytes(),
            propertiesOf(packet),
            expiry.isPresent() ? Duration.ofSeconds(expiry.getAsLong()) : null)
        .protectedOnly()
        .build();
  }

  /** Returns the application's view of a packet, with the given content in place of its own. */
  public static Message received(
      Mqtt5Publish packet,
      byte[] payload,
      MessageProperties properties,
      @Nullable Duration expiry) {
    return copy(packet, payload, properties, expiry).build();
  }

  private static Message.Builder copy(
      Mqtt5Publish packet,
      byte[] payload,
      MessageProperties properties,
      @Nullable Duration expiry) {
    Message.Builder builder =
        Message.builder(packet.getTopic().toString())
            .payload(payload)
            .qos(Qos.valueOf(packet.getQos().name()))
            .retain(packet.isRetain())
            .utf8Payload(properties.utf8Payload());
    Optional.ofNullable(expiry)
        .map(left -> Duration.ofSeconds(Math.max(1, left.toSeconds())))
        .ifPresent(builder::expiry);
    Optional.ofNullable(properties.contentType()).ifPresent(builder::contentType);
    Optional.ofNullable(properties.responseTopic()).ifPresent(builder::responseTopic);
    Optional.ofNullable(properties.correlationData())
        .map(Bytes::toByteArray)
        .ifPresent(builder::correlationData);
    properties
        .userProperties()
        .forEach(entry -> builder.userProperty(entry.getKey(), entry.getValue()));
    return builder;
  }

  private static Mqtt5PublishBuilder.Complete start(Message message, Duration waited) {
    Mqtt5PublishBuilder.Complete builder =
        Mqtt5Publish.builder()
            .topic(message.topic())
            .qos(toMqtt(message.qos()))
            .retain(message.retain());
    return message
        .expiry()
        .map(
            expiry ->
                builder.messageExpiryInterval(Math.max(1, expiry.toSeconds() - waited.toSeconds())))
        .orElse(builder);
  }

  public static Mqtt5Subscription toMqtt(Subscription subscription) {
    return Mqtt5Subscription.builder()
        .topicFilter(subscription.filter())
        .qos(toMqtt(subscription.qos()))
        .noLocal(subscription.noLocal())
        .retainHandling(Mqtt5RetainHandling.valueOf(subscription.retainHandling().name()))
        .retainAsPublished(subscription.retainAsPublished())
        .build();
  }

  /** Reads the answer to a SUBSCRIBE with one filter, which the broker has granted. */
  public static Qos grantedQos(Mqtt5SubAck answer) {
    return switch (answer.getReasonCodes().get(0)) {
      case GRANTED_QOS_2 -> Qos.EXACTLY_ONCE;
      case GRANTED_QOS_1 -> Qos.AT_LEAST_ONCE;
      default -> Qos.AT_MOST_ONCE;
    };
  }
}
