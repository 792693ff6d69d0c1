package dev.propolis.extension.internal.queues;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Queues;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the messages that full queues have dropped, until their subscribers have been told.
 * Thread-safe.
 */
public final class Overflows implements Queues.OverflowListener {
  private static final int VERSION = 1;

  /** A session that never returns leaves its count behind. Beyond this weight the oldest goes. */
  private static final long MAX_WEIGHT = 16 << 20;

  /** A count weighs this, and the length of its name. */
  private static final int COUNT_WEIGHT = 100;

  private static final Refusal FULL =
      new Refusal(
          Refusal.Code.QUOTA_EXCEEDED,
          RefusalReason.QUEUE_FULL,
          "the queue is full, and the broker has dropped a message");

  private final Queues queues;
  private final StateFile file;
  private final Decisions decisions;
  private final Map<String, Long> ofSessions = new LinkedHashMap<>();
  private final Map<String, Long> ofGroups = new LinkedHashMap<>();
  private long weight;
  private boolean unsaved;

  public Overflows(Queues queues, StateFile file, Decisions decisions) {
    this.queues = queues;
    this.file = file;
    this.decisions = decisions;
    file.load("and counts anew", this::load);
  }

  @Override
  public void onOverflow(String queue, boolean shared, String topic) {
    decisions.record(
        Decisions.Kind.QUEUE_OVERFLOW, shared ? "$share/" + queue : queue, topic, FULL);
    synchronized (this) {
      Map<String, Long> counts = shared ? ofGroups : ofSessions;
      add(counts, queue, 1);
      while (weight > MAX_WEIGHT) {
        Map<String, Long> longer = ofGroups.size() > ofSessions.size() ? ofGroups : ofSessions;
        remove(longer, longer.keySet().iterator().next());
      }
      unsaved = true;
    }
  }

  /**
   * Returns and forgets the count for a session and its share groups. The first member to ask gets
   * a group's.
   */
  public synchronized long take(String clientId, boolean sessionGoesOn) {
    long dropped = remove(ofSessions, clientId);
    if (!sessionGoesOn) {
      return 0;
    }
    for (String group : List.copyOf(ofGroups.keySet())) {
      List<Queues.Member> members = queues.membersOf(group);
      if (members.stream().anyMatch(member -> member.clientId().equals(clientId))) {
        dropped += remove(ofGroups, group);
      } else if (members.isEmpty()) {
        remove(ofGroups, group);
      }
    }
    return dropped;
  }

  /** One thread at a time calls it. */
  public void saveIfChanged() {
    String json;
    synchronized (this) {
      if (!unsaved) {
        return;
      }
      unsaved = false;
      json =
          JsonMembers.write(
              VERSION, Map.of("sessions", toJson(ofSessions), "groups", toJson(ofGroups)));
    }
    if (!file.tryReplace(json)) {
      synchronized (this) {
        unsaved = true;
      }
    }
  }

  private void add(Map<String, Long> counts, String queue, long dropped) {
    weight += counts.containsKey(queue) ? 0 : COUNT_WEIGHT + queue.length();
    counts.merge(queue, dropped, Long::sum);
  }

  private long remove(Map<String, Long> counts, String queue) {
    Long dropped = counts.remove(queue);
    if (dropped == null) {
      return 0;
    }
    weight -= COUNT_WEIGHT + queue.length();
    unsaved = true;
    return dropped;
  }

  private void load(String text) throws FormatException {
    JsonMembers json = JsonMembers.parse(text, "count of dropped messages", VERSION);
    JsonMembers.Reader<Map.Entry<String, Long>> count =
        each -> Map.entry(each.text("queue"), each.number("dropped"));
    json.objects("sessions", count)
        .forEach(each -> add(ofSessions, each.getKey(), each.getValue()));
    json.objects("groups", count).forEach(each -> add(ofGroups, each.getKey(), each.getValue()));
  }

  private static List<Map<String, Object>> toJson(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .map(each -> Map.<String, Object>of("queue", each.getKey(), "dropped", each.getValue()))
        .toList();
  }
}
