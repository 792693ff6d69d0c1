package dev.propolis.client.internal.session;

import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes and ends subscriptions, and keeps them up over reconnects and changes of rights. */
final class Subscriber {

  private final Link link;
  private final Connection connection;
  private final Renewal renewal;
  private final Subscriptions subscriptions;
  private final Mqtls mqtls;
  private final Events events;
  private final Map<String, Qos> established = new ConcurrentHashMap<>();
  private final Set<String> lost = ConcurrentHashMap.newKeySet();

  /** The filter of each call that has not ended. */
  private final Queue<String> pending = new ConcurrentLinkedQueue<>();

  Subscriber(
      Link link,
      Connection connection,
      Renewal renewal,
      Subscriptions subscriptions,
      Mqtls mqtls,
      Events events) {
    this.link = link;
    this.connection = connection;
    this.renewal = renewal;
    this.subscriptions = subscriptions;
    this.mqtls = mqtls;
    this.events = events;
  }

  CompletableFuture<?> subscribe(String subscription, Qos qos) {
    pending.add(subscription);
    return link.authenticated()
        .thenCompose(credentials -> sendOrRenew(subscription, qos, credentials))
        .whenComplete((done, failure) -> onAnswer(subscription, failure == null ? qos : null));
  }

  private synchronized void onAnswer(String subscription, @Nullable Qos granted) {
    pending.remove(subscription);
    if (granted != null) {
      established.put(subscription, granted);
      lost.remove(subscription);
    } else if (!established.containsKey(subscription) && !pending.contains(subscription)) {
      subscriptions.onUnsubscribed(subscription);
    }
  }

  CompletableFuture<?> unsubscribe(String subscription) {
    established.remove(subscription);
    lost.remove(subscription);
    return link.authenticated()
        .thenCompose(credentials -> connection.unsubscribe(subscription))
        .thenRun(
            () -> {
              subscriptions.onUnsubscribed(subscription);
              mqtls.onUnsubscribed(filterOf(subscription));
            });
  }

  /** Tries lost subscriptions again, and confirms those that {@code inDoubt} picks. */
  void restore(Credentials credentials, Predicate<TopicFilter> inDoubt) {
    established.forEach(
        (subscription, qos) -> {
          if (lost.contains(subscription) || inDoubt.test(filterOf(subscription))) {
            subscriptions.onSubscribing(
                subscription, filterOf(subscription), credentials.time().earliest());
            var unused =
                send(
                        subscription,
                        qos,
                        Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST,
                        credentials)
                    .whenComplete((done, failure) -> onRestored(subscription, failure));
          }
        });
  }

  private void onRestored(String subscription, @Nullable Throwable failure) {
    if (failure == null) {
      if (lost.remove(subscription)) {
        events.report(
            new ClientEvent(
                ClientEvent.Kind.SUBSCRIPTION_RESTORED, subscription, "it is allowed again"));
      }
      return;
    }
    PropolisException cause = Failures.translate(failure);
    if (cause.kind() != PropolisException.Kind.CONNECTION
        && established.containsKey(subscription)
        && lost.add(subscription)) {
      events.report(new ClientEvent(ClientEvent.Kind.SUBSCRIPTION_LOST, subscription, cause));
    }
  }

  private CompletableFuture<Void> sendOrRenew(
      String subscription, Qos qos, Credentials credentials) {
    return sendAndOffer(subscription, qos, credentials)
        .exceptionallyCompose(
            refusal ->
                !isForWantOfARight(Failures.translate(refusal))
                    ? CompletableFuture.failedFuture(refusal)
                    : renewal
                        .afterRefusal(credentials)
                        .exceptionallyCompose(noToken -> CompletableFuture.failedFuture(refusal))
                        .thenCompose(renewed -> link.authenticated())
                        .thenCompose(newer -> sendAndOffer(subscription, qos, newer)))
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Failures.during(
                        "cannot subscribe to " + Printable.of(subscription),
                        Failures.translate(failure))));
  }

  private CompletableFuture<Void> sendAndOffer(
      String subscription, Qos qos, Credentials credentials) {
    subscriptions.onSubscribing(
        subscription, filterOf(subscription), credentials.time().earliest());
    Supplier<CompletableFuture<Void>> send =
        () -> send(subscription, qos, Mqtt5RetainHandling.SEND, credentials);
    if (!credentials.grant().policy().touches(filterOf(subscription), ProtectionLevel.E2E)) {
      return send.get();
    }
    // A member takes the group's messages from the others, so it must be getting keys by then.
    return TopicFilter.isShared(subscription)
        ? mqtls.beforeJoining(credentials).thenCompose(done -> send.get())
        : mqtls.afterSubscribing(send.get()).thenAccept(done -> {});
  }

  private CompletableFuture<Void> send(
      String subscription, Qos qos, Mqtt5RetainHandling retained, Credentials credentials) {
    try {
      if (credentials.grant().policy().touches(filterOf(subscription), ProtectionLevel.SEALED)) {
        credentials.requireSealingKey();
      }
    } catch (PropolisException e) {
      return CompletableFuture.failedFuture(e);
    }
    return connection
        .subscribe(
            Mqtt5Subscribe.builder()
                .topicFilter(subscription)
                .qos(MqttMessages.toMqtt(qos))
                .retainHandling(retained)
                .build())
        .thenAccept(subAck -> {});
  }

  /** MQTT 3.1.1 has one code for every refusal. */
  private static boolean isForWantOfARight(PropolisException refusal) {
    int code = refusal.reasonCode().orElse(0);
    return code == Failures.NOT_AUTHORIZED || code == Failures.UNSPECIFIED_ERROR;
  }

  static TopicFilter filterOf(String subscription) {
    return Failures.checked("the filter", () -> TopicFilter.ofSubscription(subscription));
  }
}
