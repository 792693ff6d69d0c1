package dev.propolis.client.internal.replay;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the client has asked the broker for, and when. That bounds what an honest broker can send:
 * messages from then on, and for each request one retained copy of each topic.
 */
public final class Subscriptions {
  /** A publisher's time lags the server's by as long as its token took to arrive. */
  public static final Duration CLOCK_ERROR = Duration.ofSeconds(30);

  private static final int MAX_TOPICS = 250_000;

  /** {@code since} is when it was first made. Without a filter it stands for a resumed session. */
  private record Subscription(@Nullable TopicFilter filter, boolean shared, Instant since) {
    boolean matches(String topic) {
      return filter == null || filter.matches(topic);
    }
  }

  private record Request(Subscription subscription, Instant madeAt) {}

  private final Map<String, Subscription> subscriptions = new HashMap<>();
  private final Set<Subscription> retainingAsPublished = new HashSet<>();
  private final TreeMap<Long, Request> requests = new TreeMap<>();

  /** By topic, the number of the last request that has had its retained copy. */
  private final Map<String, Long> answered = new LinkedHashMap<>(16, 0.75f, true);

  private final boolean resumed;
  private @Nullable Instant startedAt;
  private Instant lastSince = Instant.MIN;
  private long lastRequest;

  /** {@code resumed} says that the session goes on from an earlier client, with its queue. */
  public Subscriptions(boolean resumed) {
    this.resumed = resumed;
  }

  /** A new connection may subscribe again, and a session's queue may hold retained copies. */
  public synchronized void onConnected(Instant now) {
    if (startedAt == null) {
      startedAt = now;
      lastSince = now;
    }
    // Copies that the last connection has brought may still be waiting for their turn.
    Set<Subscription> asked = new HashSet<>();
    requests.descendingMap().values().removeIf(each -> !asked.add(each.subscription()));
    subscriptions.values().forEach(each -> request(each, now));
    if (resumed) {
      request(new Subscription(null, false, Instant.MIN), now);
    }
  }

  /** Call it before SUBSCRIBE is sent. */
  public synchronized void onSubscribing(
      Mqtt5Subscription wanted, TopicFilter filter, Instant now) {
    String text = wanted.getTopicFilter().toString();
    lastSince = Collections.max(List.of(lastSince, now));
    Subscription subscription =
        subscriptions.computeIfAbsent(
            text, first -> new Subscription(filter, TopicFilter.isShared(text), now));
    if (wanted.getRetainHandling() != Mqtt5RetainHandling.DO_NOT_SEND) {
      request(subscription, now);
    }
    if (wanted.isRetainAsPublished()) {
      retainingAsPublished.add(subscription);
    }
  }

  public synchronized void onUnsubscribed(String text) {
    Subscription ended = subscriptions.remove(text);
    retainingAsPublished.remove(ended);
    requests.values().removeIf(each -> each.subscription().equals(ended));
  }

  public synchronized Set<TopicFilter> filters() {
    return subscriptions.values().stream()
        .map(each -> requireNonNull(each.filter()))
        .collect(Collectors.toSet());
  }

  /** Whether the broker can have a subscription of ours that matches. */
  public synchronized boolean mayMatch(String topic) {
    return resumed || subscriptions.values().stream().anyMatch(each -> each.matches(topic));
  }

  /** Whether a live message can have the retain flag (MQTT 5 section 3.3.1.3). */
  public synchronized boolean mayRetainAsPublished(String topic) {
    return resumed || retainingAsPublished.stream().anyMatch(each -> each.matches(topic));
  }

  public synchronized Sharing sharingOf(String topic) {
    boolean shared = false;
    boolean own = false;
    for (Subscription each : subscriptions.values()) {
      if (each.matches(topic)) {
        shared |= each.shared();
        own |= !each.shared();
      }
    }
    // A resumed session can be in groups that the application has not named again.
    return shared == own ? Sharing.POSSIBLE : shared ? Sharing.CERTAIN : Sharing.NONE;
  }

  /** Returns how many copies of a message an honest broker sends at most, as far as we know. */
  public synchronized int copiesOf(String topic) {
    int groups = 0;
    boolean own = false;
    for (Subscription each : subscriptions.values()) {
      if (each.matches(topic)) {
        groups += each.shared() ? 1 : 0;
        own |= !each.shared();
      }
    }
    return groups + (own ? 1 : 0);
  }

  /** Whether a live message was sent before any subscription that could have brought it. */
  public synchronized boolean isFromBefore(Arrival arrival) {
    Instant sentBy = arrival.provenance().sentAt().plus(CLOCK_ERROR);
    // A Will is sealed long before it is published.
    if (resumed || startedAt == null || arrival.provenance().will() || sentBy.isAfter(lastSince)) {
      return false;
    }
    boolean matched = false;
    for (Subscription each : subscriptions.values()) {
      if (each.matches(arrival.topic())) {
        // A share group's backlog is older than its newest member.
        if (each.shared() || !sentBy.isBefore(each.since())) {
          return false;
        }
        matched = true;
      }
    }
    return matched || sentBy.isBefore(startedAt);
  }

  /** Counts a retained copy against a request, or returns false if none is open. */
  public synchronized boolean answer(Arrival copy) {
    for (Map.Entry<Long, Request> each : openFor(copy)) {
      if (each.getValue().subscription().matches(copy.topic())) {
        close(copy, each.getKey());
        return true;
      }
    }
    return false;
  }

  /** A retained message that has come live is the copy that earlier requests could still get. */
  public synchronized void onLive(Arrival arrival) {
    if (!arrival.provenance().retain()) {
      return;
    }

    Instant sentAfter = arrival.provenance().sentAt().minus(CLOCK_ERROR);
    for (Map.Entry<Long, Request> each : openFor(arrival)) {
      if (!each.getValue().madeAt().isBefore(sentAfter)) {
        return;
      }
      close(arrival, each.getKey());
    }
  }

  private Set<Map.Entry<Long, Request>> openFor(Arrival arrival) {
    return requests.tailMap(answered.getOrDefault(arrival.topicKey(), 0L), false).entrySet();
  }

  private void close(Arrival arrival, long request) {
    answered.put(arrival.topicKey(), request);
    if (answered.size() > MAX_TOPICS) {
      answered.remove(answered.keySet().iterator().next());
    }
  }

  /** MQTT 5 section 4.8.2: a shared subscription gets no retained copy. */
  private void request(Subscription subscription, Instant now) {
    if (!subscription.shared()) {
      requests.put(++lastRequest, new Request(subscription, now));
    }
  }
}
