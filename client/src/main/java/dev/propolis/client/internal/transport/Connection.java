package dev.propolis.client.internal.transport;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import dev.propolis.client.internal.support.MqttMessages;
import io.reactivex.Flowable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One MQTT client, which outlives each of its network connections. It knows nothing of protection.
 */
public final class Connection {

  /** Hears of each network connection, on its thread. */
  public interface Listener {
    void onConnected(Mqtt5ConnAck connAck);

    void onDisconnected(MqttClientDisconnectedContext context);
  }

  private final Transport transport;
  private final Mqtt5AsyncClient mqtt;
  private volatile @Nullable Listener listener;

  public Connection(Route route) {
    transport = new Transport(route);
    mqtt =
        transport.newClient(
            builder ->
                builder
                    .addConnectedListener(
                        context ->
                            requireNonNull(listener).onConnected(Transport.connAckOf(context)))
                    .addDisconnectedListener(
                        context -> requireNonNull(listener).onDisconnected(context)));
  }

  public Transport transport() {
    return transport;
  }

  public Mqtt5AsyncClient mqtt() {
    return mqtt;
  }

  public CompletableFuture<Mqtt5ConnAck> connect(Mqtt5Connect packet, Listener heard) {
    listener = heard;
    return mqtt.connect(packet);
  }

  public CompletableFuture<?> publish(Mqtt5Publish packet) {
    return MqttMessages.send(mqtt, packet);
  }

  public CompletableFuture<Mqtt5SubAck> subscribe(Mqtt5Subscribe packet) {
    return mqtt.subscribe(packet);
  }

  public CompletableFuture<Mqtt5UnsubAck> unsubscribe(String filter) {
    return mqtt.unsubscribeWith().topicFilter(filter).send();
  }

  /**
   * Hands each PUBLISH to {@code receiver}, which must acknowledge it. Returns what ends that, and
   * acknowledges all that is left.
   */
  public Runnable receive(Consumer<Mqtt5Publish> receiver, Consumer<Throwable> onReceiverFailed) {
    // The MQTT client fails its flow only when the session ends for good, which the listener hears.
    return mqtt.toRx()
            .publishes(MqttGlobalPublishFilter.ALL, true)
            .onErrorResumeNext(Flowable.empty())
            .subscribe(receiver::accept, onReceiverFailed::accept)
        ::dispose;
  }
}
