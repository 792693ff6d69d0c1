package dev.propolis.engine;

import dev.propolis.engine.internal.ta.StreamTa;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The windows that one instance of the TA has open, and about how much memory each takes. */
final class OpenWindows {
  /** For each, about how many bytes of batches have gone into it; 0 once it has failed. */
  private final NavigableMap<Long, Long> weights = new TreeMap<>();

  private long next;

  OpenWindows(long next) {
    this.next = next;
  }

  /** Returns the first window that is not closed. */
  long next() {
    return next;
  }

  Map<Long, Long> weights() {
    return weights;
  }

  void onSegment(long window, long bytes) {
    weights.merge(window, bytes, Long::sum);
  }

  void onFailed(long window) {
    weights.put(window, 0L);
  }

  void onClosed(long lastWindow) {
    next = lastWindow + 1;
    weights.headMap(next).clear();
  }

  /** Returns the one whose failure would free the most. */
  Optional<Long> heaviest() {
    return weights.entrySet().stream()
        .filter(open -> open.getValue() > 0)
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  boolean areMany() {
    return weights.size() > StreamTa.MAX_OPEN_WINDOWS / 2;
  }

  /** The TA keeps one place for the next window. */
  boolean haveNoPlaceFor(long window) {
    int others = weights.size() - (weights.containsKey(next) ? 1 : 0);
    return window != next
        && others >= StreamTa.MAX_OPEN_WINDOWS - 1
        && !weights.containsKey(window);
  }
}
