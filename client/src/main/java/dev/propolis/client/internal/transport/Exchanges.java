package dev.propolis.client.internal.transport;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The exchanges that have a Packet Identifier. The MQTT client numbers them itself; the proxy keeps
 * a device's numbers. An answer with an error code fails the future, with the MQTT client's
 * exception.
 */
public interface Exchanges {

  /** Called on the network thread, before any packet behind CONNACK is read. */
  void onConnected();

  CompletableFuture<?> publish(Mqtt5Publish packet);

  CompletableFuture<Mqtt5SubAck> subscribe(Mqtt5Subscribe packet);

  CompletableFuture<Mqtt5UnsubAck> unsubscribe(String filter);

  /**
   * Hands each PUBLISH, on the network thread, to {@code receiver}, which must acknowledge it.
   * Returns what ends that, and may acknowledge all that is left.
   */
  Runnable receive(Consumer<Mqtt5Publish> receiver, Consumer<Throwable> onReceiverFailed);
}
