package dev.propolis.protocol.internal.activity;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts refusals until they are reported, in bounded memory. Thread-safe, and noting one never
 * waits for a report.
 *
 * <p>Once it is crowded, it counts by client and reason alone. So neither many topics nor many
 * made-up Client Identifiers can push another client's refusal out.
 */
public final class RefusalTally {
  private record Key(String event, String client, String clientId, String topic, String reason) {}

  private record Count(String cause, long count, Instant at, long turn) {
    Count plus(Count other) {
      Count later = other.at.isBefore(at) ? this : other;
      return new Count(later.cause, count + other.count, later.at, turn);
    }
  }

  private final Map<Key, Count> counts = new ConcurrentHashMap<>();
  private final AtomicLong turns = new AtomicLong();
  private final int crowded;
  private final int full;

  /** Both are numbers of different refusals. What is new to a full tally is dropped. */
  public RefusalTally(int crowded, int full) {
    this.crowded = crowded;
    this.full = full;
  }

  /**
   * The arguments are those of a {@link ReportedRefusal}. {@code client} must not be a stranger's
   * choice.
   */
  public void note(
      String event,
      String client,
      String clientId,
      String topic,
      String reason,
      String cause,
      Instant at) {
    add(new Key(event, client, cut(clientId), cut(topic), reason), cause, 1, at);
  }

  /** Takes back what a failed report had. */
  public void putBack(List<ReportedRefusal> refusals) {
    for (ReportedRefusal each : refusals) {
      add(
          new Key(each.event(), each.client(), each.clientId(), each.topic(), each.reason()),
          each.cause(),
          each.count(),
          each.at());
    }
  }

  public boolean isEmpty() {
    return counts.isEmpty();
  }

  /** Removes and returns up to {@code limit} that fit a report, those that have waited longest. */
  public List<ReportedRefusal> take(int limit) {
    List<Key> oldest =
        List.copyOf(counts.entrySet()).stream()
            .sorted(Comparator.comparingLong(each -> each.getValue().turn()))
            .limit(limit)
            .map(Map.Entry::getKey)
            .toList();
    List<ReportedRefusal> taken = new ArrayList<>();
    int room = ActivityReport.ROOM_FOR_REFUSALS;
    for (Key key : oldest) {
      Count count = counts.remove(key);
      if (count != null) {
        ReportedRefusal refusal =
            new ReportedRefusal(
                key.event,
                key.client,
                key.clientId,
                key.topic,
                key.reason,
                count.cause,
                (int) Math.min(count.count, Integer.MAX_VALUE),
                count.at);
        room -= refusal.size();
        if (room < 0) {
          counts.merge(key, count, Count::plus);
          break;
        }
        taken.add(refusal);
      }
    }
    return taken;
  }

  private void add(Key exact, String cause, int count, Instant at) {
    Key key =
        counts.size() < crowded || counts.containsKey(exact)
            ? exact
            : new Key(exact.event, exact.client, "", "", exact.reason);
    if (counts.size() < full || counts.containsKey(key)) {
      counts.merge(key, new Count(cause, count, at, turns.incrementAndGet()), Count::plus);
    }
  }

  /** Leaves enough for {@link ReportedText} to show that it was cut. */
  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), ReportedText.MAX_LENGTH + 1));
  }
}
