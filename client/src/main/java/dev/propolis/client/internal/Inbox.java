package dev.propolis.client.internal;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands each message that passes inspection to the handlers whose filters match it. */
final class Inbox {
  private final Inspector inspector;
  private final Events events;
  private final @Nullable Consumer<ReceivedMessage> resumedHandler;
  private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();

  private record Subscription(
      TopicFilter filter, boolean shared, Qos qos, Consumer<ReceivedMessage> handler) {}

  Inbox(Inspector inspector, Events events, @Nullable Consumer<ReceivedMessage> resumedHandler) {
    this.inspector = inspector;
    this.events = events;
    this.resumedHandler = resumedHandler;
  }

  /** Adds a handler, and returns what undoes that. */
  Runnable add(
      String subscription, TopicFilter filter, Qos qos, Consumer<ReceivedMessage> handler) {
    Subscription added = new Subscription(filter, TopicFilter.isShared(subscription), qos, handler);
    Subscription replaced = subscriptions.put(subscription, added);
    return () ->
        subscriptions.compute(
            subscription, (key, current) -> added.equals(current) ? replaced : current);
  }

  void forEachSubscription(BiConsumer<String, Qos> action) {
    subscriptions.forEach((text, subscription) -> action.accept(text, subscription.qos()));
  }

  Set<TopicFilter> filters() {
    Set<TopicFilter> filters = new HashSet<>();
    subscriptions.values().forEach(subscription -> filters.add(subscription.filter()));
    return filters;
  }

  void remove(String subscription) {
    subscriptions.remove(subscription);
  }

  void deliver(Mqtt5Publish packet, Credentials credentials) {
    String topic = packet.getTopic().toString();
    List<Subscription> matching =
        subscriptions.values().stream()
            .filter(subscription -> subscription.filter().matches(topic))
            .toList();
    boolean shared = !matching.isEmpty() && matching.stream().allMatch(Subscription::shared);
    inspector
        .inspect(packet, credentials, shared)
        .ifPresent(
            message -> {
              matching.forEach(subscription -> run(subscription.handler(), message));
              if (matching.isEmpty() && resumedHandler != null) {
                run(resumedHandler, message);
              }
            });
  }

  private void run(Consumer<ReceivedMessage> handler, ReceivedMessage message) {
    try {
      handler.accept(message);
    } catch (Throwable e) {
      // A parser's exception often quotes the payload, so only its type and place are passed on.
      StackTraceElement[] stack = e.getStackTrace();
      events.aboutMessage(
          ClientEvent.Kind.HANDLER_FAILED,
          message.topic(),
          e.getClass().getName() + (stack.length == 0 ? "" : " at " + stack[0]));
    }
  }
}
