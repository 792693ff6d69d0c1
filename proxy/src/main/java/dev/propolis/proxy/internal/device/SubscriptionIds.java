package dev.propolis.proxy.internal.device;

import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The Subscription Identifiers that a device has given on this connection. No envelope covers those
 * of a delivery, and a device may choose its handler by them, so the broker could otherwise hand a
 * plain message to the handler of a protected topic. Thread-safe.
 */
final class SubscriptionIds {
  /** Messages for a subscription can still be on their way when it has been replaced. */
  private record Given(TopicFilter filter, int id, int replacedId) {}

  private final Map<String, Given> bySubscription = new HashMap<>();
  private final boolean resumed;

  /** A {@code resumed} session can have subscriptions that we have not seen. */
  SubscriptionIds(boolean resumed) {
    this.resumed = resumed;
  }

  /** Call it before SUBSCRIBE is sent. Returns what undoes it after a refusal. */
  synchronized Runnable add(String subscription, TopicFilter filter, int id) {
    Given earlier = bySubscription.get(subscription);
    bySubscription.put(subscription, new Given(filter, id, earlier == null ? id : earlier.id()));
    return () -> restore(subscription, earlier);
  }

  synchronized void remove(String subscription) {
    bySubscription.remove(subscription);
  }

  /** Returns those of the broker's identifiers that can belong to a message on this topic. */
  synchronized List<Integer> fitting(String topic, List<Integer> claimed) {
    if (claimed.isEmpty()) {
      return claimed;
    }
    Set<Integer> known = new HashSet<>();
    Set<Integer> matching = new HashSet<>();
    for (Given each : bySubscription.values()) {
      List<Integer> ids = List.of(each.id(), each.replacedId());
      known.addAll(ids);
      if (each.filter().matches(topic)) {
        matching.addAll(ids);
      }
    }
    return claimed.stream()
        .filter(id -> matching.contains(id) || (resumed && !known.contains(id)))
        .toList();
  }

  private synchronized void restore(String subscription, @Nullable Given earlier) {
    bySubscription.compute(subscription, (text, refused) -> earlier);
  }
}
