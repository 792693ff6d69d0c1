package dev.propolis.client.internal.e2e;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.MqttMessages;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Sends the handshake's packets, past the outbox, whose messages wait for them. */
public final class ControlChannel {
  private final Supplier<Mqtt5AsyncClient> mqtt;
  private final Function<Credentials, String> clientIds;

  public ControlChannel(Supplier<Mqtt5AsyncClient> mqtt, Function<Credentials, String> clientIds) {
    this.mqtt = mqtt;
    this.clientIds = clientIds;
  }

  String clientId(Credentials credentials) {
    return clientIds.apply(credentials);
  }

  CompletableFuture<?> subscribe(Qos qos, List<String> filters) {
    return mqtt.get()
        .subscribeWith()
        .addSubscriptions(
            filters.stream()
                .map(
                    filter ->
                        Mqtt5Subscription.builder()
                            .topicFilter(filter)
                            .qos(MqttMessages.toMqtt(qos))
                            .build()))
        .send();
  }

  CompletableFuture<Void> send(String topic, byte[] payload) {
    return send(packet(topic, payload).build());
  }

  CompletableFuture<Void> retain(String topic, byte[] payload, Duration expiry) {
    return send(
        packet(topic, payload)
            .retain(true)
            .messageExpiryInterval(Math.max(1, expiry.toSeconds()))
            .build());
  }

  private CompletableFuture<Void> send(Mqtt5Publish packet) {
    return MqttMessages.send(mqtt.get(), packet).thenAccept(acknowledged -> {});
  }

  private static Mqtt5PublishBuilder.Complete packet(String topic, byte[] payload) {
    return Mqtt5Publish.builder().topic(topic).qos(MqttQos.AT_LEAST_ONCE).payload(payload);
  }
}
