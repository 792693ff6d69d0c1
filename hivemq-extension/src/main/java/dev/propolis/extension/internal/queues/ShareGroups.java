package dev.propolis.extension.internal.queues;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.GroupMessage;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Queues;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps a share group's message that one member may not have, or cannot read, until another takes
 * it. Each connected member is sent the waiting messages at once, and then ever more rarely, since
 * its rights and keys can change. Thread-safe.
 */
public final class ShareGroups {
  private static final int VERSION = 1;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** Messages that nobody can take must not keep every member busy, whatever else comes. */
  private static final Duration REST_PER_MESSAGE = Duration.ofMillis(5);

  /**
   * Members take turns, so that each sees every message. One that is stuck holds nobody up for
   * longer.
   */
  private static final Duration TIME_ALONE = Duration.ofSeconds(5);

  /**
   * A group whose members all restart has none for a moment. HiveMQ clears its own queue about as
   * late.
   */
  private static final Duration TIME_TO_REJOIN = Duration.ofMinutes(5);

  private static final Refusal NO_MEMBERS =
      Refusal.notAuthorized(
          RefusalReason.OUT_OF_SCOPE,
          "the share group has ended, and none of its members could take its waiting messages");

  /** One member's rounds through the waiting messages. */
  private static final class Turn {
    Instant due = Instant.MIN;
    Duration nextPause = FIRST_PAUSE;
    Instant aloneUntil = Instant.MIN;
    volatile Instant restsUntil = Instant.MIN;
    CompletableFuture<?> round = CompletableFuture.completedFuture(null);

    void onNews() {
      due = Instant.MIN;
      nextPause = FIRST_PAUSE;
    }

    boolean isDue(Instant now) {
      return round.isDone() && !now.isBefore(due) && !now.isBefore(restsUntil);
    }
  }

  private static final class Group {

    final Map<Queues.Member, Turn> turns = new HashMap<>();

    CompletableFuture<?> step = CompletableFuture.completedFuture(null);
    Instant neededAt;

    Group(Instant now) {
      neededAt = now;
    }
  }

  private final Queues queues;
  private final StateFile file;
  private final Decisions decisions;
  private final Clock clock;
  private final Map<String, Group> groups = new HashMap<>();
  private Set<String> saved = Set.of();

  public ShareGroups(Queues queues, StateFile file, Decisions decisions, Clock clock) {
    this.queues = queues;
    this.file = file;
    this.decisions = decisions;
    this.clock = clock;
    file.load(
        "so share groups' messages may wait longer",
        text ->
            saved =
                Set.copyOf(
                    JsonMembers.parse(text, "list of share groups", VERSION).texts("groups")));
    saved.forEach(name -> groups.put(name, new Group(clock.instant())));
  }

  /**
   * Ends a delivery that this client may not have, on its connection's thread. A group's message is
   * kept for the other members.
   */
  public void decline(Connection connection, Message.Delivery delivery) {
    GroupMessage message = delivery.ofGroup();
    if (message == null) {
      delivery.skip();
      return;
    }
    setAside(connection, message, delivery::skip, delivery::keepQueued);
  }

  /** Keeps a copy of the message for the group. */
  public CompletableFuture<Void> setAside(GroupMessage message) {
    return queues.setAside(message).thenRun(() -> onSetAside(message));
  }

  /** Runs one of the two steps on the connection's thread. A failure ends the connection first. */
  public void setAside(
      Connection connection, GroupMessage message, Runnable onStored, Runnable onFailed) {
    Runnable fail =
        () -> {
          connection.disconnect(Refusal.busy("a share group's message cannot be stored"));
          onFailed.run();
        };
    var unused =
        setAside(message)
            .whenComplete(
                (stored, failure) -> connection.execute(failure == null ? onStored : fail));
  }

  /** Takes the next step for each group. One thread at a time calls it, several times a second. */
  public void advance() {
    Set<String> names;
    synchronized (this) {
      Instant now = clock.instant();
      for (Map.Entry<String, Group> each : List.copyOf(groups.entrySet())) {
        if (each.getValue().step.isDone()) {
          advance(each.getKey(), each.getValue(), now);
        }
      }
      names = Set.copyOf(groups.keySet());
    }
    if (!names.equals(saved)) {
      save(names);
    }
  }

  private synchronized void onSetAside(GroupMessage message) {
    Group group = groups.computeIfAbsent(message.group(), name -> new Group(clock.instant()));
    group.neededAt = clock.instant();
    if (!message.hasWaited()) {
      group.turns.values().forEach(Turn::onNews);
    }
  }

  private void advance(String name, Group group, Instant now) {
    List<Queues.Member> members = queues.membersOf(name);
    if (now.isAfter(group.neededAt.plus(TIME_TO_REJOIN))) {
      Instant neededAt = group.neededAt;
      group.step =
          queues
              .countSetAside(name)
              .thenCompose(count -> review(name, group, neededAt, count, !members.isEmpty()));
      return;
    }
    group.turns.keySet().retainAll(members);
    if (group.turns.values().stream()
        .anyMatch(turn -> !turn.round.isDone() && now.isBefore(turn.aloneUntil))) {
      return;
    }
    List<Queues.Member> due =
        members.stream()
            .filter(member -> member.isReady() && turnOf(group, member).isDue(now))
            .toList();
    if (!due.isEmpty()) {
      // At random, so that news for all does not keep giving the turn to the same one.
      Queues.Member member = due.get(ThreadLocalRandom.current().nextInt(due.size()));
      Turn turn = turnOf(group, member);
      turn.due = now.plus(turn.nextPause);
      turn.nextPause = capped(turn.nextPause.multipliedBy(2));
      turn.aloneUntil = now.plus(TIME_ALONE);
      turn.round =
          member
              .sendSetAside()
              .thenCompose(sent -> queues.countSetAside(name))
              .thenAccept(
                  left ->
                      turn.restsUntil =
                          clock.instant().plus(capped(REST_PER_MESSAGE.multipliedBy(left))));
    }
  }

  private static Duration capped(Duration pause) {
    return Collections.min(List.of(pause, LONGEST_PAUSE));
  }

  private synchronized CompletableFuture<Void> review(
      String name, Group group, Instant neededAt, int count, boolean hasMembers) {
    if (count > 0 && hasMembers) {
      group.neededAt = clock.instant();
    } else if (group.neededAt.equals(neededAt)) {
      groups.remove(name);
      if (count > 0) {
        decisions.record(Decisions.Kind.DELIVERY_SKIPPED, "$share/" + name, null, NO_MEMBERS);
        return queues.discardSetAside(name);
      }
    }
    return CompletableFuture.completedFuture(null);
  }

  private static Turn turnOf(Group group, Queues.Member member) {
    return group.turns.computeIfAbsent(member, first -> new Turn());
  }

  private void save(Set<String> names) {
    if (file.tryReplace(JsonMembers.write(VERSION, Map.of("groups", List.copyOf(names))))) {
      saved = names;
    }
  }
}
