package dev.propolis.client.internal.queries;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a connection has lately sent on its sealed topics. Not thread-safe. */
final class TopicNotes {
  private static final int MAX_TOPICS = 1024;
  private static final int LEAST_ROOM = 256;
  private static final int MOST_ROOM = 4096;

  private final Map<String, Note> notes = new LinkedHashMap<>(4, 0.75f, true);
  private long forgottenHorizon;

  private static final class Note {
    long horizon;
    int room = LEAST_ROOM;
  }

  /** Notes a message that a query could take for an event, whether or not one reads it yet. */
  void onSent(String topic, long time) {
    Note note = noteOf(topic);
    note.horizon = Math.max(note.horizon, time + 1);
  }

  /** Returns a time above all such messages on the filter, or 0. */
  long horizonOf(TopicFilter filter) {
    return notes.entrySet().stream()
        .filter(entry -> filter.matches(entry.getKey()))
        .mapToLong(entry -> entry.getValue().horizon)
        .reduce(forgottenHorizon, Math::max);
  }

  /**
   * Returns the size to pad to. It only grows, by doubling, and at first has a quarter to spare, so
   * that a reading with more digits is no larger than the others.
   */
  int roomFor(String topic, int size) {
    Note note = noteOf(topic);
    int needed = note.horizon == 0 || size > note.room ? size + size / 4 : size;
    while (note.room < Math.min(needed, MOST_ROOM)) {
      note.room *= 2;
    }
    // Beyond the most room, each message is padded for itself, to an eighth of a power of two.
    int step = Integer.highestOneBit(Math.max(size, MOST_ROOM)) / 8;
    return size <= note.room
        ? note.room
        : Math.min((size + step - 1) / step * step, Content.MAX_QUERIED_PAYLOAD_SIZE);
  }

  private Note noteOf(String topic) {
    if (notes.size() == MAX_TOPICS && !notes.containsKey(topic)) {
      Note eldest = requireNonNull(notes.remove(notes.keySet().iterator().next()));
      forgottenHorizon = Math.max(forgottenHorizon, eldest.horizon);
    }
    return notes.computeIfAbsent(topic, first -> new Note());
  }
}
