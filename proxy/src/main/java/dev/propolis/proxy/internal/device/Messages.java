package dev.propolis.proxy.internal.device;

import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Converts between a device's packets and the client's messages. */
final class Messages {

  private static final String LEVEL = "propolis-level";
  private static final String ORIGIN = "propolis-origin";
  private static final String SENT_AT = "propolis-sent-at";
  private static final String WILL = "propolis-will";
  private static final String RESERVED = "propolis-";

  private Messages() {}

  static Message of(
      String topic, byte[] payload, int qos, boolean retain, PacketProperties properties) {
    Message.Builder message =
        Message.builder(topic)
            .payload(payload)
            .retain(retain)
            .qos(
                switch (qos) {
                  case 0 -> Qos.AT_MOST_ONCE;
                  case 1 -> Qos.AT_LEAST_ONCE;
                  case 2 -> Qos.EXACTLY_ONCE;
                  default -> throw new Refusal(Refusal.MALFORMED_PACKET, "there is no QoS " + qos);
                })
            .utf8Payload(
                properties.number(MqttPropertyType.PAYLOAD_FORMAT_INDICATOR).orElse(0) == 1);
    properties
        .number(MqttPropertyType.PUBLICATION_EXPIRY_INTERVAL)
        .ifPresent(seconds -> message.expiry(Duration.ofSeconds(Math.max(1, seconds))));
    properties.text(MqttPropertyType.CONTENT_TYPE).ifPresent(message::contentType);
    properties.text(MqttPropertyType.RESPONSE_TOPIC).ifPresent(message::responseTopic);
    properties.bytes(MqttPropertyType.CORRELATION_DATA).ifPresent(message::correlationData);
    withoutReserved(properties.userProperties())
        .forEach(pair -> message.userProperty(pair.getKey(), pair.getValue()));
    return message.build();
  }

  /** With {@code provenance}, a protected message gets what its envelope vouches for. */
  static PacketProperties propertiesOf(
      ReceivedMessage received, List<Integer> subscriptionIds, boolean provenance) {
    PacketProperties properties = propertiesOf(received.message(), subscriptionIds);
    if (provenance && received.protection() != ProtectionLevel.PLAIN) {
      properties.add(LEVEL, received.protection().label());
      properties.add(ORIGIN, received.origin().orElseThrow());
      properties.add(SENT_AT, received.sentAt().orElseThrow().toString());
      properties.add(WILL, String.valueOf(received.isWill()));
    }
    return properties;
  }

  static PacketProperties propertiesOf(Message message, List<Integer> subscriptionIds) {
    PacketProperties properties = new PacketProperties();
    if (message.utf8Payload()) {
      properties.add(MqttPropertyType.PAYLOAD_FORMAT_INDICATOR, 1);
    }
    message
        .expiry()
        .ifPresent(
            left -> properties.add(MqttPropertyType.PUBLICATION_EXPIRY_INTERVAL, left.toSeconds()));
    message.contentType().ifPresent(type -> properties.add(MqttPropertyType.CONTENT_TYPE, type));
    message
        .responseTopic()
        .ifPresent(topic -> properties.add(MqttPropertyType.RESPONSE_TOPIC, topic));
    message
        .correlationData()
        .ifPresent(data -> properties.add(MqttPropertyType.CORRELATION_DATA, data));
    subscriptionIds.forEach(id -> properties.add(MqttPropertyType.SUBSCRIPTION_IDENTIFIER, id));
    withoutReserved(message.userProperties())
        .forEach(pair -> properties.add(pair.getKey(), pair.getValue()));
    return properties;
  }

  /** Some applications look a name up without regard to case or to the spaces around it. */
  static Stream<Map.Entry<String, String>> withoutReserved(
      List<Map.Entry<String, String>> properties) {
    return properties.stream()
        .filter(
            pair -> !pair.getKey().strip().regionMatches(true, 0, RESERVED, 0, RESERVED.length()));
  }
}
