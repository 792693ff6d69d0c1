package dev.propolis.client.internal.replay;

import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Counts the copies of a message that may still come. Each share group sends one beside that of the
 * client's own subscriptions (MQTT 5 section 4.8.2), and such a copy is no replay. Not thread-safe.
 */
public final class FurtherCopies {
  /** Most never come, since another member of the group gets them. */
  private static final int MAX_MESSAGES = 1024;

  private record Id(String origin, Bytes run, String topic, boolean will, long sequence) {
    static Id of(Arrival arrival) {
      Provenance message = arrival.provenance();
      return new Id(
          message.origin(), message.run(), arrival.topicKey(), message.will(), message.sequence());
    }
  }

  private final Map<Id, Integer> expected = new LinkedHashMap<>();

  /** The first of up to {@code copies} has come. */
  public void onFirst(Arrival arrival, int copies) {
    if (copies > 1 && !arrival.retainedCopy()) {
      expected.put(Id.of(arrival), copies - 1);
      if (expected.size() > MAX_MESSAGES) {
        expected.remove(expected.keySet().iterator().next());
      }
    }
  }

  public boolean isExpected(Arrival arrival) {
    return expected.containsKey(Id.of(arrival));
  }

  /** Counts another copy, or returns false if none is expected. */
  public boolean take(Arrival arrival) {
    boolean wasExpected = isExpected(arrival);
    expected.computeIfPresent(Id.of(arrival), (id, left) -> left == 1 ? null : left - 1);
    return wasExpected;
  }
}
