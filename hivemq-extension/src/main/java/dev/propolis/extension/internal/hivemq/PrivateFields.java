package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNull;

import com.hivemq.extensions.client.parameter.ConnectionAttributeStoreImpl;
import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.connect.MqttWillPublish;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttMessageWithUserProperties;
import io.netty.channel.Channel;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields that HiveMQ hides. Those of its packets are looked up in {@link HiveMqFit}. */
final class PrivateFields {
  static final Field CHANNEL = open(ConnectionAttributeStoreImpl.class, "channel", Channel.class);
  static final Field WILL_PROPERTIES =
      open(MqttWillPublish.class, "userProperties", Mqtt5UserProperties.class);
  static final Field PROPERTIES =
      open(MqttMessageWithUserProperties.class, "userProperties", Mqtt5UserProperties.class);

  static final Field CLIENT_ID = open(CONNECT.class, "clientIdentifier", String.class);

  private static final ClassValue<Map<String, Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
          Map<String, Field> fields = new HashMap<>();
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
              if (field.trySetAccessible()) {
                fields.putIfAbsent(field.getName(), field);
              }
            }
          }
          return fields;
        }
      };

  private PrivateFields() {}

  /** Guice breaks a cycle of services with a proxy. This returns the service behind one. */
  static Object behindProxy(Object service) {
    return Proxy.isProxyClass(service.getClass())
        ? read(Proxy.getInvocationHandler(service), "delegate")
        : service;
  }

  static Object read(Object owner, String name) {
    return requireNonNull(readOrNull(owner, name), () -> owner.getClass().getName() + "." + name);
  }

  static @Nullable Object readOrNull(Object owner, String name) {
    Field field = FIELDS.get(owner.getClass()).get(name);
    try {
      return field == null ? null : field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  static void replace(Object owner, String name, Object value) {
    set(requireNonNull(FIELDS.get(owner.getClass()).get(name)), owner, value);
  }

  static void set(Field field, Object owner, Object value) {
    try {
      field.set(owner, value);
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
