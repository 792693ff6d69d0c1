package dev.propolis.proxy.internal.broker;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttUtf8String;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PayloadFormatIndicator;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5WillPublish;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntConsumer;

/** A PUBLISH from the broker, with what the MQTT client would keep to itself. */
public final class Delivery implements Mqtt5Publish {

  /** What is particular to this delivery of the message. */
  public record Header(int packetId, boolean duplicate, List<Integer> subscriptionIds) {}

  private volatile Mqtt5Publish packet;
  private final Header header;
  private final IntConsumer acknowledge;
  private final Runnable freeRoom;
  private volatile int reasonCode;

  Delivery(Mqtt5Publish packet, Header header, IntConsumer acknowledge, Runnable freeRoom) {
    this.freeRoom = freeRoom;
    this.packet = packet;
    this.header = header;
    this.acknowledge = acknowledge;
  }

  public Header header() {
    return header;
  }

  /** Its bytes have left for the device, and another large message may be read. */
  public void onSent() {
    freeRoom.run();
  }

  /** Sets the reason code that {@link #acknowledge} is to send. */
  public void answerWith(int code) {
    reasonCode = code;
  }

  /** Keeps only what the acknowledgement needs, for which a device may take as long as it likes. */
  public void forgetContent() {
    packet = Mqtt5Publish.builder().topic(packet.getTopic()).qos(packet.getQos()).build();
  }

  @Override
  public void acknowledge() {
    freeRoom.run();
    acknowledge.accept(reasonCode);
  }

  @Override
  public MqttTopic getTopic() {
    return packet.getTopic();
  }

  @Override
  public Optional<ByteBuffer> getPayload() {
    return packet.getPayload();
  }

  @Override
  public byte[] getPayloadAsBytes() {
    return packet.getPayloadAsBytes();
  }

  @Override
  public MqttQos getQos() {
    return packet.getQos();
  }

  @Override
  public boolean isRetain() {
    return packet.isRetain();
  }

  @Override
  public OptionalLong getMessageExpiryInterval() {
    return packet.getMessageExpiryInterval();
  }

  @Override
  public Optional<Mqtt5PayloadFormatIndicator> getPayloadFormatIndicator() {
    return packet.getPayloadFormatIndicator();
  }

  @Override
  public Optional<MqttUtf8String> getContentType() {
    return packet.getContentType();
  }

  @Override
  public Optional<MqttTopic> getResponseTopic() {
    return packet.getResponseTopic();
  }

  @Override
  public Optional<ByteBuffer> getCorrelationData() {
    return packet.getCorrelationData();
  }

  @Override
  public Mqtt5UserProperties getUserProperties() {
    return packet.getUserProperties();
  }

  @Override
  public Mqtt5WillPublish asWill() {
    return packet.asWill();
  }

  @Override
  public Mqtt5PublishBuilder.Complete extend() {
    return packet.extend();
  }
}
