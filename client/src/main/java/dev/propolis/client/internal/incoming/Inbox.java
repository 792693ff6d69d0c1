package dev.propolis.client.internal.incoming;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.ReplayGuard.Sharing;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands each key to the key exchange, and each message that passes inspection to the handlers whose
 * filters match it.
 */
public final class Inbox {
  private final Inspector inspector;
  private final Events events;
  private final @Nullable Consumer<ReceivedMessage> resumedHandler;
  private final Acknowledgements acknowledgements;
  private final InboundQueue inbound;
  private final Mqtls mqtls;
  private final EarlyRecords early;
  private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();

  /** One call of {@code subscribe}. Each is its own instance, so that it can be undone alone. */
  private static final class Call {
    final Qos qos;
    final Consumer<ReceivedMessage> handler;

    Call(Qos qos, Consumer<ReceivedMessage> handler) {
      this.qos = qos;
      this.handler = handler;
    }
  }

  /** The broker has one subscription for each filter, which serves all the calls for it. */
  private record Subscription(TopicFilter filter, boolean shared, List<Call> calls) {
    Qos qos() {
      return Collections.max(calls.stream().map(call -> call.qos).toList());
    }

    @Nullable Subscription with(Stream<Call> others) {
      List<Call> kept = others.toList();
      return kept.isEmpty() ? null : new Subscription(filter, shared, kept);
    }
  }

  /** {@code resumedHandler} is null unless the session lasts. */
  public Inbox(
      Inspector inspector,
      Events events,
      @Nullable Consumer<ReceivedMessage> resumedHandler,
      Acknowledgements acknowledgements,
      InboundQueue inbound,
      Mqtls mqtls) {
    this.inbound = inbound;
    this.inspector = inspector;
    this.events = events;
    this.resumedHandler = resumedHandler;
    this.acknowledgements = acknowledgements;
    this.mqtls = mqtls;
    early =
        new EarlyRecords(
            packet ->
                events.report(
                    new ClientEvent(
                        ClientEvent.Kind.UNREADABLE,
                        packet.getTopic().toString(),
                        Inspector.NO_KEY)),
            System::nanoTime);
  }

  /** Adds a handler beside those that the subscription has, and returns what undoes that. */
  public Runnable add(
      String subscription, TopicFilter filter, Qos qos, Consumer<ReceivedMessage> handler) {
    Call call = new Call(qos, handler);
    subscriptions.merge(
        subscription,
        new Subscription(filter, TopicFilter.isShared(subscription), List.of(call)),
        (known, added) -> known.with(Stream.concat(known.calls().stream(), Stream.of(call))));
    return () ->
        subscriptions.computeIfPresent(
            subscription,
            (text, known) -> known.with(known.calls().stream().filter(each -> !each.equals(call))));
  }

  /** Returns the highest QoS that a handler of the subscription has asked for. */
  public Optional<Qos> qosOf(String subscription) {
    return Optional.ofNullable(subscriptions.get(subscription)).map(Subscription::qos);
  }

  public void forEachSubscription(BiConsumer<String, Qos> action) {
    subscriptions.forEach((text, subscription) -> action.accept(text, subscription.qos()));
  }

  public Set<TopicFilter> filters() {
    Set<TopicFilter> filters = new HashSet<>();
    subscriptions.values().forEach(subscription -> filters.add(subscription.filter()));
    return filters;
  }

  public void remove(String subscription) {
    subscriptions.remove(subscription);
  }

  /** Takes each packet in its turn, on the handlers' thread. */
  public void take(Mqtt5Publish packet, Credentials credentials) {
    if (packet.getQos() == MqttQos.AT_MOST_ONCE) {
      dispatch(packet, credentials);
    } else {
      early.whileHandlingQueued(() -> dispatch(packet, credentials));
    }
  }

  private void dispatch(Mqtt5Publish packet, Credentials credentials) {
    if (!mqtls.consume(packet, credentials)) {
      deliver(packet, credentials);
      return;
    }
    early
        .take(
            each -> mqtls.reading().hasKeyFor(each.getTopic().toString(), each.getPayloadAsBytes()))
        .forEach(each -> deliver(each, credentials));
  }

  private void deliver(Mqtt5Publish packet, Credentials credentials) {
    String topic = packet.getTopic().toString();
    List<Subscription> matching =
        subscriptions.values().stream()
            .filter(subscription -> subscription.filter().matches(topic))
            .toList();
    long shared = matching.stream().filter(Subscription::shared).count();
    // A resumed session can be in groups that the application has not named again.
    Sharing sharing =
        shared == 0 && !matching.isEmpty()
            ? Sharing.NONE
            : shared > 0 && shared == matching.size() ? Sharing.CERTAIN : Sharing.POSSIBLE;
    inspector
        .inspect(packet, credentials, sharing, () -> keep(packet, sharing, credentials))
        .ifPresent(
            message -> {
              for (Subscription subscription : matching) {
                subscription.calls().stream()
                    .map(call -> call.handler)
                    .distinct()
                    .forEach(handler -> run(handler, message));
              }
              if (matching.isEmpty() && resumedHandler != null) {
                run(resumedHandler, message);
              }
            });
  }

  /** Keeps a record whose key is missing from being lost, if that can be done. */
  private boolean keep(Mqtt5Publish packet, Sharing sharing, Credentials credentials) {
    boolean lasting = resumedHandler != null;
    boolean mayBeShared = lasting || sharing != Sharing.NONE;
    return (mayBeShared
            && inbound.readWhile(() -> mqtls.handBack(packet.getPayloadAsBytes(), credentials)))
        || (lasting && packet.getQos() == MqttQos.AT_MOST_ONCE && early.hold(packet));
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
      // The broker keeps no other message, so stopping would only lose the later ones too.
      if (resumedHandler != null && message.message().qos() != Qos.AT_MOST_ONCE) {
        acknowledgements.waitFor(CompletableFuture.failedFuture(e));
      }
    }
  }
}
