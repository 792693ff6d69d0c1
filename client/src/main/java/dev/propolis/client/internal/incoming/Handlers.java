package dev.propolis.client.internal.incoming;

import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The application's handlers. Each gets the messages that its filter matches. */
public final class Handlers {

  /** One call of {@code subscribe}. Each is its own instance, so that it can be undone alone. */
  private static final class Call {
    final String subscription;
    final TopicFilter filter;
    final Qos qos;
    final Consumer<ReceivedMessage> handler;

    Call(String subscription, TopicFilter filter, Qos qos, Consumer<ReceivedMessage> handler) {
      this.subscription = subscription;
      this.filter = filter;
      this.qos = qos;
      this.handler = handler;
    }
  }

  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private final @Nullable Consumer<ReceivedMessage> ofTheRest;

  /** {@code ofTheRest} gets the messages that no filter matches. */
  public Handlers(@Nullable Consumer<ReceivedMessage> ofTheRest) {
    this.ofTheRest = ofTheRest;
  }

  /** Adds a handler beside those that the subscription has, and returns what undoes that. */
  public Runnable add(
      String subscription, TopicFilter filter, Qos qos, Consumer<ReceivedMessage> handler) {
    Call call = new Call(subscription, filter, qos, handler);
    calls.add(call);
    return () -> calls.remove(call);
  }

  /** The broker has one subscription for each filter, which must serve all the calls for it. */
  public Qos highestQosOf(String subscription) {
    return calls.stream()
        .filter(call -> call.subscription.equals(subscription))
        .map(call -> call.qos)
        .max(Comparator.naturalOrder())
        .orElse(Qos.AT_MOST_ONCE);
  }

  public void remove(String subscription) {
    calls.removeIf(call -> call.subscription.equals(subscription));
  }

  /** A handler is listed once for each of its subscriptions that matches. */
  List<Consumer<ReceivedMessage>> of(String topic) {
    List<Consumer<ReceivedMessage>> matching =
        calls.stream()
            .filter(call -> call.filter.matches(topic))
            .map(call -> Map.entry(call.subscription, call.handler))
            .distinct()
            .map(Map.Entry::getValue)
            .toList();
    return matching.isEmpty() && ofTheRest != null ? List.of(ofTheRest) : matching;
  }
}
