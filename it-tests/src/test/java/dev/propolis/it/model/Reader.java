package dev.propolis.it.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Qos;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A subscriber of its own, and what MQTT and the policy owe it. */
final class Reader {
  /** A queued message, and whether the reader could read its topic when it was sent. */
  private record Queued(Sent message, boolean wasAllowed) {}

  private record Copy(int number, boolean retained) {}

  /** {@code outages} is the actor's count when a message of QoS 0 left. */
  private record Owed(Sent message, boolean retained, int outages) {}

  final Actor actor;
  final Qos qos;
  private final List<Owed> owed = new ArrayList<>();
  private final List<Queued> queue = new ArrayList<>();

  /** By branch, the step since which it may read that without a break. */
  private final Map<String, Integer> since = new HashMap<>();

  private boolean subscribed;

  Reader(Actor actor, Qos qos) {
    this.actor = actor;
    this.qos = qos;
  }

  boolean isSubscribed() {
    return subscribed;
  }

  void mayRead(int step, List<String> branches) {
    since.keySet().retainAll(branches);
    branches.forEach(branch -> since.putIfAbsent(branch, step));
  }

  void onSubscribing(Collection<Sent> retained) {
    subscribed = true;
    retained.stream()
        .filter(each -> since.containsKey(each.branch()))
        .forEach(each -> owed.add(new Owed(each, true, actor.outages())));
  }

  void onUnsubscribed() {
    subscribed = false;
  }

  void onPublishing(Sent message) {
    boolean allowed = since.containsKey(message.branch());
    if (!subscribed || message.branch().equals(Sent.SHARED)) {
      return;
    }
    if (actor.isHere()) {
      if (allowed) {
        owed.add(new Owed(message, false, actor.outages()));
      }
    } else if (message.qosAt(qos) != Qos.AT_MOST_ONCE) {
      queue.add(new Queued(message, allowed));
    }
  }

  /**
   * A queued message goes by the rights at its delivery. What the levels add is in
   * docs/clients-and-queries/delivery.md.
   */
  void onReturning() {
    for (Queued each : queue) {
      Sent message = each.message();
      Integer start = since.get(message.branch());
      if (start != null
          && switch (message.level()) {
            case PLAIN -> true;
            case SEALED -> start < message.step() || message.retain();
            case E2E -> each.wasAllowed();
          }) {
        owed.add(new Owed(message, false, 0));
      }
    }
    queue.clear();
  }

  /** Returns what is owed and has not arrived. QoS 0 is not owed across a lost connection. */
  List<Sent> missing(Set<Sent> excused) {
    Set<Copy> arrived =
        actor.arrivals.stream()
            .map(each -> new Copy(each.number(), each.retained()))
            .collect(Collectors.toSet());
    return owed.stream()
        .filter(each -> !arrived.contains(new Copy(each.message().number(), each.retained())))
        .filter(
            each ->
                !excused.contains(each.message())
                    && (each.message().qosAt(qos) != Qos.AT_MOST_ONCE
                        || each.outages() == actor.outages()))
        .map(Owed::message)
        .toList();
  }

  /**
   * Returns once every retained copy that is owed has arrived, those that it has had before
   * included.
   */
  boolean hasAllRetained() {
    return owed.stream()
        .filter(each -> each.retained() && each.outages() == actor.outages())
        .collect(Collectors.groupingBy(each -> each.message().number(), Collectors.counting()))
        .entrySet()
        .stream()
        .allMatch(
            each ->
                actor.arrivals.stream()
                        .filter(arrival -> arrival.retained() && arrival.number() == each.getKey())
                        .count()
                    >= each.getValue());
  }

  /** Checks that nothing else has arrived, and that all came at its QoS and in its order. */
  void verify(List<Sent> sent) {
    Set<Copy> allowed =
        owed.stream()
            .map(each -> new Copy(each.message().number(), each.retained()))
            .collect(Collectors.toSet());
    Set<Integer> seen = new HashSet<>();
    Map<String, Integer> latest = new HashMap<>();
    for (Actor.Arrival arrival : actor.arrivals) {
      Sent message = sent.get(arrival.number());
      assertThat(allowed)
          .as("what may arrive, for %s", message)
          .contains(new Copy(arrival.number(), arrival.retained()));
      assertThat(arrival.qos()).as("the QoS of %s", message).isEqualTo(message.qosAt(qos));
      assertThat(arrival.protection()).isEqualTo(message.level().label());
      if (arrival.retained()) {
        continue;
      }
      if (seen.add(arrival.number())) {
        assertThat(latest.merge(arrival.topic() + message.qos(), arrival.number(), Math::max))
            .as("the order of %s", message)
            .isEqualTo(arrival.number());
      } else {
        assertThat(arrival.qos())
            .as("the QoS of a second copy of %s", message)
            .isEqualTo(Qos.AT_LEAST_ONCE);
      }
    }
  }
}
