package dev.propolis.client.internal;

import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Keeps the broker's subscriptions and the inbox's handlers in step. */
final class Subscriber {
  private final Mqtt5AsyncClient mqtt;
  private final Inbox inbox;
  private final Events events;

  Subscriber(Mqtt5AsyncClient mqtt, Inbox inbox, Events events) {
    this.mqtt = mqtt;
    this.inbox = inbox;
    this.events = events;
  }

  CompletableFuture<?> subscribe(
      String subscription, Qos qos, Consumer<ReceivedMessage> handler, Credentials credentials) {
    TopicFilter filter =
        Failures.checked("the filter", () -> TopicFilter.ofSubscription(subscription));
    if (credentials.grant().policy().touches(filter, ProtectionLevel.SEALED)) {
      credentials.requireSealingKey();
    }
    // Retained messages follow SUBACK at once, so the handler must be there before it.
    Runnable undo = inbox.add(subscription, filter, qos, handler);
    return send(subscription, qos, Mqtt5RetainHandling.SEND)
        .whenComplete(
            (subAck, failure) -> {
              if (failure != null) {
                undo.run();
              }
            });
  }

  CompletableFuture<?> unsubscribe(String subscription) {
    return mqtt.unsubscribeWith()
        .topicFilter(subscription)
        .send()
        .thenRun(() -> inbox.remove(subscription));
  }

  /**
   * After a reconnect the MQTT client subscribes again by itself, but keeps a refusal to itself.
   */
  void confirmAll() {
    inbox.forEachSubscription(
        (subscription, qos) -> {
          var unused =
              send(subscription, qos, Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST)
                  .whenComplete(
                      (subAck, failure) -> {
                        PropolisException cause =
                            failure == null ? null : Failures.translate(failure);
                        if (cause != null && cause.kind() == PropolisException.Kind.REFUSED) {
                          events.aboutConnection(
                              ClientEvent.Kind.SUBSCRIPTION_LOST,
                              Printable.of(subscription) + ": " + cause.getMessage());
                        }
                      });
        });
  }

  private CompletableFuture<?> send(String subscription, Qos qos, Mqtt5RetainHandling retained) {
    return mqtt.subscribeWith()
        .topicFilter(subscription)
        .qos(MqttMessages.toMqtt(qos))
        .retainHandling(retained)
        .send();
  }
}
