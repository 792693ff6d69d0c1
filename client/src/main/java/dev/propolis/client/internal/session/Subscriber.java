package dev.propolis.client.internal.session;

import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.OwnRefusals;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Exchanges;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes and ends subscriptions, and keeps them up over reconnects and changes of rights. */
final class Subscriber {

  private final Link link;
  private final Exchanges exchanges;
  private final Renewal renewal;
  private final Subscriptions subscriptions;
  private final Mqtls mqtls;
  private final Events events;
  private final OwnRefusals refusals;
  private final Map<String, Request> established = new ConcurrentHashMap<>();
  private final Set<String> lost = ConcurrentHashMap.newKeySet();

  /** The filter of each call that has not ended. */
  private final Queue<String> pending = new ConcurrentLinkedQueue<>();

  private record Request(
      Mqtt5Subscription wanted,
      TopicFilter filter,
      Function<Mqtt5Subscribe, CompletableFuture<Mqtt5SubAck>> sender) {
    String text() {
      return wanted.getTopicFilter().toString();
    }

    /**
     * The application has had the retained messages, unless the broker has lost the subscription.
     */
    Request again() {
      return wanted.getRetainHandling() != Mqtt5RetainHandling.SEND
          ? this
          : new Request(
              wanted
                  .extend()
                  .topicFilter(text())
                  .retainHandling(Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST)
                  .build(),
              filter,
              sender);
    }
  }

  Subscriber(
      Link link,
      Exchanges exchanges,
      Renewal renewal,
      Subscriptions subscriptions,
      Mqtls mqtls,
      Events events,
      OwnRefusals refusals) {
    this.refusals = refusals;
    this.link = link;
    this.exchanges = exchanges;
    this.renewal = renewal;
    this.subscriptions = subscriptions;
    this.mqtls = mqtls;
    this.events = events;
  }

  CompletableFuture<Mqtt5SubAck> subscribe(
      Mqtt5Subscription wanted, Function<Mqtt5Subscribe, CompletableFuture<Mqtt5SubAck>> sender) {
    Request request = new Request(wanted, filterOf(wanted.getTopicFilter().toString()), sender);
    pending.add(request.text());
    return link.authenticated()
        .thenCompose(credentials -> sendOrRenew(request, credentials))
        .whenComplete((answer, failure) -> onAnswer(request, failure == null));
  }

  CompletableFuture<Mqtt5UnsubAck> unsubscribe(String subscription) {
    TopicFilter filter = filterOf(subscription);
    established.remove(subscription);
    lost.remove(subscription);
    return link.authenticated()
        .thenCompose(credentials -> exchanges.unsubscribe(subscription))
        .thenApply(
            answer -> {
              subscriptions.onUnsubscribed(subscription);
              mqtls.onUnsubscribed(filter);
              return answer;
            });
  }

  /** Tries lost subscriptions again, and confirms those that {@code inDoubt} picks. */
  void restore(Credentials credentials, Predicate<TopicFilter> inDoubt) {
    established.forEach(
        (text, request) -> {
          if (lost.contains(text) || inDoubt.test(request.filter())) {
            subscriptions.onSubscribing(
                request.wanted(), request.filter(), credentials.time().earliest());
            var unused =
                send(request.again(), credentials)
                    .whenComplete((done, failure) -> onRestored(text, failure));
          }
        });
  }

  static TopicFilter filterOf(String subscription) {
    return Failures.checked("the filter", () -> TopicFilter.ofSubscription(subscription));
  }

  private synchronized void onAnswer(Request request, boolean granted) {
    String text = request.text();
    pending.remove(text);
    if (granted) {
      established.put(text, request);
      lost.remove(text);
    } else if (!established.containsKey(text) && !pending.contains(text)) {
      subscriptions.onUnsubscribed(text);
    }
  }

  private void onRestored(String subscription, @Nullable Throwable failure) {
    if (failure == null) {
      if (lost.remove(subscription)) {
        events.report(ClientEvent.Kind.SUBSCRIPTION_RESTORED, subscription, "it is allowed again");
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

  private CompletableFuture<Mqtt5SubAck> sendOrRenew(Request request, Credentials credentials) {
    return sendAndOffer(request, credentials)
        .exceptionallyCompose(
            refusal ->
                !isForWantOfARight(Failures.translate(refusal))
                    ? CompletableFuture.failedFuture(refusal)
                    : renewal
                        .afterRefusal(credentials)
                        .exceptionallyCompose(noToken -> CompletableFuture.failedFuture(refusal))
                        .thenCompose(renewed -> link.authenticated())
                        .thenCompose(newer -> sendAndOffer(request, newer)))
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Failures.during(
                        "cannot subscribe to " + Printable.of(request.text()),
                        Failures.translate(failure))));
  }

  private CompletableFuture<Mqtt5SubAck> sendAndOffer(Request request, Credentials credentials) {
    subscriptions.onSubscribing(request.wanted(), request.filter(), credentials.time().earliest());
    if (!credentials.grant().policy().touches(request.filter(), ProtectionLevel.E2E)) {
      return send(request, credentials);
    }
    // A member takes the group's messages from the others, so it must be getting keys by then.
    if (TopicFilter.isShared(request.text())) {
      return mqtls.beforeJoining(credentials).thenCompose(done -> send(request, credentials));
    }
    CompletableFuture<Mqtt5SubAck> answer = send(request, credentials);
    return mqtls.afterSubscribing(answer).thenCompose(done -> answer);
  }

  private CompletableFuture<Mqtt5SubAck> send(Request request, Credentials credentials) {
    try {
      if (credentials.grant().policy().touches(request.filter(), ProtectionLevel.SEALED)) {
        credentials.requireSealingKey();
      }
    } catch (PropolisException e) {
      refusals.onSubscribe(request.text(), e);
      return CompletableFuture.failedFuture(e);
    }
    return request
        .sender()
        .apply(Mqtt5Subscribe.builder().addSubscription(request.wanted()).build());
  }

  /** MQTT 3.1.1 has one code for every refusal. */
  private static boolean isForWantOfARight(PropolisException refusal) {
    int code = refusal.reasonCode().orElse(0);
    return code == Failures.NOT_AUTHORIZED || code == Failures.UNSPECIFIED_ERROR;
  }
}
