package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.mqtt.message.connect.MqttWillPublish;
import dev.propolis.extension.internal.broker.Message;
import org.jspecify.annotations.Nullable;

/** The Will of a CONNECT that is being authenticated. */
final class WillPacket implements Message.Will {
  private final MqttWillPublish will;
  private volatile @Nullable String author;

  WillPacket(MqttWillPublish will) {
    this.will = will;
  }

  @Override
  public String topic() {
    return will.getTopic();
  }

  @Override
  public int qos() {
    return will.getQos().getQosNumber();
  }

  @Override
  public void setAuthor(String encodedAuthor) {
    author = encodedAuthor;
  }

  @Override
  public byte[] payload() {
    return requireNonNullElse(will.getPayload(), new byte[0]);
  }

  @Override
  public boolean retain() {
    return will.isRetain();
  }

  @Override
  public void keepPlain() {
    PrivateFields.set(
        PrivateFields.WILL_PROPERTIES,
        will,
        PacketForms.plainProperties(will.getUserProperties(), author));
  }

  @Override
  public void replace(byte[] payload, String sealedProperty) {
    will.setPayload(payload);
    PrivateFields.set(
        PrivateFields.WILL_PROPERTIES, will, PacketForms.sealedProperties(sealedProperty, author));
  }
}
