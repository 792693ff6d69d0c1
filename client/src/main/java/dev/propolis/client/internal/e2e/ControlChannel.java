package dev.propolis.client.internal.e2e;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.transport.Exchanges;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends the handshake's packets, past the outbox, whose messages wait for them. */
public record ControlChannel(Exchanges exchanges, String clientIdSuffix) {

  String clientId(Credentials credentials) {
    return credentials.clientId(clientIdSuffix);
  }

  CompletableFuture<?> subscribe(Qos qos, List<String> filters) {
    return exchanges.subscribe(
        Mqtt5Subscribe.builder()
            .addSubscriptions(
                filters.stream()
                    .map(
                        filter ->
                            Mqtt5Subscription.builder()
                                .topicFilter(filter)
                                .qos(MqttMessages.toMqtt(qos))
                                .build()))
            .build());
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
    return exchanges.publish(packet).thenAccept(acknowledged -> {});
  }

  private static Mqtt5PublishBuilder.Complete packet(String topic, byte[] payload) {
    return Mqtt5Publish.builder().topic(topic).qos(MqttQos.AT_LEAST_ONCE).payload(payload);
  }
}
