package dev.propolis.as.internal.activity;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The refusals that are not in the table yet, in bounded memory. When it is full, whoever has the
 * most gives up its oldest, so no burst hides a client that has fewer. Not thread-safe.
 */
final class WaitingRefusals {
  static final int MAX_SIZE = 2000;

  /** What a client says of itself does not use up the room for what the server says of it. */
  private record Holder(String reporter, String client) {}

  private final Map<Holder, Map<String, NotedRefusal>> byHolder = new HashMap<>();
  private int size;

  void add(NotedRefusal refusal) {
    Map<String, NotedRefusal> own =
        byHolder.computeIfAbsent(holderOf(refusal), holder -> new LinkedHashMap<>());
    int before = own.size();
    own.merge(refusal.id(), refusal, (earlier, later) -> later.after(earlier));
    size += own.size() - before;
    if (size > MAX_SIZE) {
      Map<String, NotedRefusal> most =
          Collections.max(byHolder.values(), Comparator.comparingInt(Map::size));
      NotedRefusal oldest = most.values().iterator().next();
      most.remove(oldest.id());
      size--;
      if (most.isEmpty()) {
        byHolder.remove(holderOf(oldest));
      }
    }
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Removes and returns them all. */
  List<NotedRefusal> take() {
    List<NotedRefusal> all =
        byHolder.values().stream().flatMap(own -> own.values().stream()).toList();
    byHolder.clear();
    size = 0;
    return all;
  }

  private static Holder holderOf(NotedRefusal refusal) {
    return new Holder(refusal.reporter(), refusal.client());
  }
}
