package dev.propolis.extension.internal.hivemq;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.ImmutableIntArray;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttMessageWithUserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.QueueOverflow;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes and reads packets in the forms that Propolis gives them. */
final class PacketForms {
  private PacketForms() {}

  static PUBLISHFactory.Mqtt5Builder atMostOnce(String topic) {
    return new PUBLISHFactory.Mqtt5Builder()
        .withHivemqId("")
        .withTopic(topic)
        .withQoS(QoS.AT_MOST_ONCE);
  }

  static PUBLISH sealedCopy(
      PUBLISH publish, byte[] payload, String sealedProperty, @Nullable String author) {
    return new PUBLISHFactory.Mqtt5Builder()
        .fromPublish(publish)
        .withPayload(payload)
        .withUserProperties(sealedProperties(sealedProperty, author))
        .withPayloadFormatIndicator(null)
        .withContentType(null)
        .withResponseTopic(null)
        .withCorrelationData(null)
        .build();
  }

  static Mqtt5UserProperties sealedProperties(String sealedProperty, @Nullable String author) {
    MqttUserProperty sealed = MqttUserProperty.of(SealedMqtt.SEALED_PROPERTY, sealedProperty);
    return author == null
        ? Mqtt5UserProperties.of(sealed)
        : Mqtt5UserProperties.of(sealed, MqttUserProperty.of(Message.AUTHOR_PROPERTY, author));
  }

  /** Returns the client's own properties, and the author if there is one. */
  static Mqtt5UserProperties plainProperties(Mqtt5UserProperties given, @Nullable String author) {
    ImmutableList.Builder<MqttUserProperty> kept = ImmutableList.builder();
    for (MqttUserProperty property : given.asList()) {
      String name = property.getName();
      if (!name.equals(SealedMqtt.SEALED_PROPERTY) && !name.equals(Message.AUTHOR_PROPERTY)) {
        kept.add(property);
      }
    }
    if (author != null) {
      kept.add(MqttUserProperty.of(Message.AUTHOR_PROPERTY, author));
    }
    return Mqtt5UserProperties.of(kept.build());
  }

  static PUBLISH plainCopy(PUBLISH publish, @Nullable String author) {
    Mqtt5UserProperties given = publish.getUserProperties();
    return author == null
            && valueIn(given, SealedMqtt.SEALED_PROPERTY) == null
            && valueIn(given, Message.AUTHOR_PROPERTY) == null
        ? publish
        : new PUBLISHFactory.Mqtt5Builder()
            .fromPublish(publish)
            .withUserProperties(plainProperties(given, author))
            .build();
  }

  /** HiveMQ's handlers and its store change the packets that they are given. */
  static PUBLISHFactory.Mqtt5Builder unsentCopy(PUBLISH publish) {
    return new PUBLISHFactory.Mqtt5Builder()
        .fromPublish(publish)
        .withPacketIdentifier(0)
        .withDuplicateDelivery(false)
        .withSubscriptionIdentifiers(ImmutableIntArray.of());
  }

  /** Adds to an answer how many messages were dropped for the client, if any. */
  static void addOverflow(MqttMessageWithUserProperties answer, long dropped) {
    if (dropped > 0) {
      PrivateFields.set(
          PrivateFields.PROPERTIES,
          answer,
          Mqtt5UserProperties.of(
              ImmutableList.<MqttUserProperty>builder()
                  .addAll(answer.getUserProperties().asList())
                  .add(MqttUserProperty.of(QueueOverflow.PROPERTY, Long.toString(dropped)))
                  .build()));
    }
  }

  static @Nullable String valueIn(Mqtt5UserProperties properties, String name) {
    for (MqttUserProperty property : properties.asList()) {
      if (property.getName().equals(name)) {
        return property.getValue();
      }
    }
    return null;
  }

  static Mqtt5UserProperties reasonsOf(Stream<Refusal> refusals) {
    return Mqtt5UserProperties.of(
        refusals
            .map(Refusal::reason)
            .distinct()
            .map(reason -> MqttUserProperty.of(RefusalReason.PROPERTY, reason.label()))
            .toArray(MqttUserProperty[]::new));
  }
}
