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
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The fields that HiveMQ hides. Those of its packets are looked up in {@link HiveMqFit}. */
final class PrivateFields {
  static final Field CHANNEL = open(ConnectionAttributeStoreImpl.class, "channel", Channel.class);
  static final Field WILL_PROPERTIES =
      open(MqttWillPublish.class, "userProperties", Mqtt5UserProperties.class);
  static final Field PROPERTIES =
      open(MqttMessageWithUserProperties.class, "userProperties", Mqtt5UserProperties.class);

  static final Field CLIENT_ID = open(CONNECT.class, "clientIdentifier", String.class);

  /** The field of one name, in whichever class has it. It is looked up once for each class. */
  static final class Named extends ClassValue<Optional<Field>> {
    private final String name;

    Named(String name) {
      this.name = name;
    }

    @Nullable Object readOrNull(Object owner) {
      Optional<Field> field = get(owner.getClass());
      try {
        return field.isEmpty() ? null : field.get().get(owner);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }

    Object read(Object owner) {
      return requireNonNull(readOrNull(owner), () -> owner.getClass().getName() + "." + name);
    }

    @Override
    protected Optional<Field> computeValue(Class<?> type) {
      for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
        for (Field field : owner.getDeclaredFields()) {
          if (field.getName().equals(name) && field.trySetAccessible()) {
            return Optional.of(field);
          }
        }
      }
      return Optional.empty();
    }
  }

  private PrivateFields() {}

  /** Guice breaks a cycle of services with a proxy. This returns the service behind one. */
  static Object behindProxy(Object service) {
    return Proxy.isProxyClass(service.getClass())
        ? read(Proxy.getInvocationHandler(service), "delegate")
        : service;
  }

  static Object read(Object owner, String name) {
    return new Named(name).read(owner);
  }

  static void replace(Object owner, String name, Object value) {
    set(new Named(name).get(owner.getClass()).orElseThrow(), owner, value);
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
