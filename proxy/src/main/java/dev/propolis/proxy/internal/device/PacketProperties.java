package dev.propolis.proxy.internal.device;

import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads and adds to the properties of a packet, as the codec has them. */
record PacketProperties(MqttProperties all) {

  PacketProperties() {
    this(new MqttProperties());
  }

  /** The codec has four-byte numbers as signed ones. */
  OptionalLong number(MqttPropertyType type) {
    return all.getProperty(type.value()) instanceof MqttProperties.IntegerProperty property
        ? OptionalLong.of(Integer.toUnsignedLong(property.value()))
        : OptionalLong.empty();
  }

  Optional<String> text(MqttPropertyType type) {
    return all.getProperty(type.value()) instanceof MqttProperties.StringProperty property
        ? Optional.of(property.value())
        : Optional.empty();
  }

  Optional<byte[]> bytes(MqttPropertyType type) {
    return all.getProperty(type.value()) instanceof MqttProperties.BinaryProperty property
        ? Optional.of(property.value())
        : Optional.empty();
  }

  List<Map.Entry<String, String>> userProperties() {
    return all.getProperty(MqttPropertyType.USER_PROPERTY.value())
            instanceof MqttProperties.UserProperties properties
        ? properties.value().stream().map(pair -> Map.entry(pair.key, pair.value)).toList()
        : List.of();
  }

  PacketProperties add(MqttPropertyType type, long number) {
    all.add(new MqttProperties.IntegerProperty(type.value(), (int) number));
    return this;
  }

  void add(MqttPropertyType type, String text) {
    all.add(new MqttProperties.StringProperty(type.value(), text));
  }

  void add(MqttPropertyType type, byte[] bytes) {
    all.add(new MqttProperties.BinaryProperty(type.value(), bytes));
  }

  void add(String name, String value) {
    all.add(new MqttProperties.UserProperty(name, value));
  }

  /** Returns how many bytes the properties of a PUBLISH or an answer take, with their length. */
  long size() {
    long size = 0;
    for (MqttProperties.MqttProperty<?> property : all.listAll()) {
      if (property instanceof MqttProperties.StringProperty text) {
        size += 1 + sizeOf(text.value());
      } else if (property instanceof MqttProperties.BinaryProperty bytes) {
        size += 3 + bytes.value().length;
      } else if (property instanceof MqttProperties.IntegerProperty number) {
        size +=
            1
                + switch (MqttPropertyType.valueOf(number.propertyId())) {
                  case PAYLOAD_FORMAT_INDICATOR -> 1;
                  case SUBSCRIPTION_IDENTIFIER -> sizeOfVariable(number.value());
                  default -> 4;
                };
      }
    }
    for (Map.Entry<String, String> pair : userProperties()) {
      size += 1 + sizeOf(pair.getKey()) + sizeOf(pair.getValue());
    }
    return sizeOfVariable(size) + size;
  }

  static long sizeOf(String text) {
    return 2L + ByteBufUtil.utf8Bytes(text);
  }

  /** MQTT 5 section 1.5.5. */
  static int sizeOfVariable(long number) {
    return number < 128 ? 1 : 1 + sizeOfVariable(number >> 7);
  }

  /** They can be as private as the payload. */
  @Override
  public String toString() {
    return "PacketProperties[redacted]";
  }
}
