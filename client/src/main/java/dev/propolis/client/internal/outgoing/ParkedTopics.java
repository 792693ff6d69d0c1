package dev.propolis.client.internal.outgoing;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * By topic, messages that wait for the authorization server, and those that must not pass them. Not
 * thread-safe.
 */
final class ParkedTopics {
  private final Map<String, List<PendingPublish>> lines = new HashMap<>();
  private int messages;

  int messages() {
    return messages;
  }

  boolean has(String topic) {
    return lines.containsKey(topic);
  }

  /** Returns whether it is the first of its topic. */
  boolean add(PendingPublish entry) {
    List<PendingPublish> line =
        lines.computeIfAbsent(entry.message.topic(), first -> new ArrayList<>());
    line.add(entry);
    messages++;
    return line.size() == 1;
  }

  List<PendingPublish> take(String topic) {
    List<PendingPublish> line = requireNonNullElse(lines.remove(topic), List.of());
    messages -= line.size();
    return line;
  }

  List<PendingPublish> takeAll() {
    return List.copyOf(lines.keySet()).stream().flatMap(topic -> take(topic).stream()).toList();
  }
}
