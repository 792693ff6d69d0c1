package dev.propolis.extension.internal.activity;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Orders work of which only the start gets done, so that a client with much of it holds up no
 * other.
 */
final class FairOrder {
  private FairOrder() {}

  /**
   * Returns each client's first item, then each one's second, and so on. Otherwise the order stays.
   */
  static <T> List<T> of(Stream<T> items, Function<T, String> client) {
    Map<String, Integer> counts = new HashMap<>();
    List<List<T>> turns = new ArrayList<>();
    items.forEachOrdered(
        item -> {
          int turn = counts.merge(client.apply(item), 1, Integer::sum);
          if (turn > turns.size()) {
            turns.add(new ArrayList<>());
          }
          turns.get(turn - 1).add(item);
        });
    return turns.stream().flatMap(List::stream).toList();
  }
}
