package dev.propolis.it.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Qos;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** A share group, and what MQTT and the policy owe its members between them. */
final class Group {
  /**
   * A message for the group.
   *
   * @param members those that were in the group when it was sent
   * @param outages their connections' outages until then, if one of them was there to take it
   */
  private record Owed(Sent message, Set<Actor> members, OptionalInt outages) {}

  final Qos qos;
  final List<Actor> members = new ArrayList<>();
  private final Map<Actor, Integer> rightSince = new HashMap<>();
  private final List<Owed> owed = new ArrayList<>();

  Group(Qos qos) {
    this.qos = qos;
  }

  void onJoined(Actor member, int rightStep) {
    members.add(member);
    rightSince.put(member, rightStep);
  }

  void onPublishing(Sent message) {
    if (message.branch().equals(Sent.SHARED) && !members.isEmpty()) {
      owed.add(
          new Owed(
              message,
              Set.copyOf(members),
              members.stream().anyMatch(Actor::isHere)
                  ? OptionalInt.of(outages())
                  : OptionalInt.empty()));
    }
  }

  /** Returns what a member that is here may have, and none has had. */
  List<Sent> missing(Set<Sent> excused) {
    Set<Integer> arrived =
        members.stream()
            .flatMap(member -> member.arrivals.stream())
            .map(Actor.Arrival::number)
            .collect(Collectors.toSet());
    return owed.stream()
        .filter(
            each -> !arrived.contains(each.message().number()) && !excused.contains(each.message()))
        .filter(
            each ->
                each.message().qosAt(qos) != Qos.AT_MOST_ONCE
                    || each.outages().equals(OptionalInt.of(outages())))
        .filter(
            each -> members.stream().anyMatch(member -> member.isHere() && mayHave(member, each)))
        .map(Owed::message)
        .toList();
  }

  void verify() {
    for (Actor member : members) {
      List<Integer> allowed =
          owed.stream()
              .filter(each -> mayHave(member, each))
              .map(each -> each.message().number())
              .toList();
      assertThat(member.arrivals)
          .as("what %s has had", member.principal.name())
          .allMatch(each -> allowed.contains(each.number()));
    }
  }

  /** What the levels add is in docs/clients-and-queries/delivery.md. */
  private boolean mayHave(Actor member, Owed each) {
    return switch (each.message().level()) {
      case PLAIN -> true;
      case SEALED -> rightSince.get(member) < each.message().step();
      case E2E -> each.members().contains(member);
    };
  }

  private int outages() {
    return members.stream().mapToInt(Actor::outages).sum();
  }
}
