package dev.propolis.extension.internal.hivemq;

import com.hivemq.extensions.client.parameter.ConnectionAttributeStoreImpl;
import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.connect.MqttWillPublish;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttMessageWithUserProperties;
import io.netty.channel.Channel;
import java.lang.reflect.Field;

/** The fields that HiveMQ hides. They are looked up at first use, which is in {@link HiveMqFit}. */
final class PrivateFields {
  static final Field CHANNEL = open(ConnectionAttributeStoreImpl.class, "channel", Channel.class);
  static final Field WILL_PROPERTIES =
      open(MqttWillPublish.class, "userProperties", Mqtt5UserProperties.class);
  static final Field PROPERTIES =
      open(MqttMessageWithUserProperties.class, "userProperties", Mqtt5UserProperties.class);

  static final Field CLIENT_ID = open(CONNECT.class, "clientIdentifier", String.class);

  private PrivateFields() {}

  static void set(Field field, Object packet, Object value) {
    try {
      field.set(packet, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Field open(Class<?> owner, String name, Class<?> type) {
    for (Field field : owner.getDeclaredFields()) {
      if (field.getName().equals(name) && field.getType() == type) {
        field.setAccessible(true);
        return field;
      }
    }
    throw new NoSuchFieldError(owner.getName() + "." + name);
  }
}
