package dev.propolis.client.internal.session;

import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the broker's subscriptions and the inbox's handlers in step. */
final class Subscriber {
  private final Link link;
  private final Renewal renewal;
  private final Inbox inbox;
  private final Subscriptions subscriptions;
  private final Mqtls mqtls;
  private final Events events;
  private final Set<String> established = ConcurrentHashMap.newKeySet();
  private final Set<String> lost = ConcurrentHashMap.newKeySet();

  Subscriber(
      Link link,
      Renewal renewal,
      Inbox inbox,
      Subscriptions subscriptions,
      Mqtls mqtls,
      Events events) {
    this.link = link;
    this.renewal = renewal;
    this.inbox = inbox;
    this.subscriptions = subscriptions;
    this.mqtls = mqtls;
    this.events = events;
  }

  CompletableFuture<?> subscribe(String subscription, Qos qos, Consumer<ReceivedMessage> handler) {
    TopicFilter filter = filterOf(subscription);
    // Retained messages follow SUBACK at once, so the handler must be there before it.
    Runnable undo = inbox.add(subscription, filter, qos, handler);
    return link.authenticated()
        .thenCompose(
            credentials ->
                sendOrRenew(subscription, inbox.qosOf(subscription).orElse(qos), credentials))
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                established.add(subscription);
                lost.remove(subscription);
              } else {
                undo.run();
                if (inbox.qosOf(subscription).isEmpty()) {
                  subscriptions.onUnsubscribed(subscription);
                }
              }
            });
  }

  CompletableFuture<?> unsubscribe(String subscription) {
    established.remove(subscription);
    lost.remove(subscription);
    return link.authenticated()
        .thenCompose(credentials -> link.mqtt().unsubscribeWith().topicFilter(subscription).send())
        .thenRun(
            () -> {
              inbox.remove(subscription);
              subscriptions.onUnsubscribed(subscription);
              mqtls.onUnsubscribed(filterOf(subscription));
            });
  }

  /** Tries lost subscriptions again, and confirms those that {@code inDoubt} picks. */
  void restore(Credentials credentials, Predicate<TopicFilter> inDoubt) {
    inbox.forEachSubscription(
        (subscription, qos) -> {
          if (lost.contains(subscription)
              || (established.contains(subscription) && inDoubt.test(filterOf(subscription)))) {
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
        && established.contains(subscription)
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
    subscriptions.onSubscribing(
        subscription, filterOf(subscription), credentials.time().earliest());
    return link.mqtt()
        .subscribeWith()
        .topicFilter(subscription)
        .qos(MqttMessages.toMqtt(qos))
        .retainHandling(retained)
        .send()
        .thenAccept(subAck -> {});
  }

  /** MQTT 3.1.1 has one code for every refusal. */
  private static boolean isForWantOfARight(PropolisException refusal) {
    int code = refusal.reasonCode().orElse(0);
    return code == Failures.NOT_AUTHORIZED || code == Failures.UNSPECIFIED_ERROR;
  }

  private static TopicFilter filterOf(String subscription) {
    return Failures.checked("the filter", () -> TopicFilter.ofSubscription(subscription));
  }
}
