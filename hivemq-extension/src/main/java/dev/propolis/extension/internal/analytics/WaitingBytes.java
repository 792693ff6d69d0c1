package dev.propolis.extension.internal.analytics;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Bounds what waits for one query's engine. A source can get round a pause by connecting again, so
 * each also has a limit of its own, and cannot take the others' room. Thread-safe.
 */
final class WaitingBytes {
  private static final long CROWDED = 8 << 20;
  private static final long MAX_OF_SOURCE = 16 << 20;
  private static final long MAX = 64 << 20;

  private final Map<Long, Long> bySource = new HashMap<>();
  private long total;

  /** Counts a batch in, or returns why there is no room for it. */
  synchronized Optional<String> add(long source, int size) {
    long ofSource = bySource.getOrDefault(source, 0L) + size;
    if (ofSource > MAX_OF_SOURCE) {
      return Optional.of("that source has " + (MAX_OF_SOURCE >> 20) + " MiB waiting");
    }
    if (total + size > MAX) {
      return Optional.of("the query is " + (MAX >> 20) + " MiB behind");
    }
    bySource.put(source, ofSource);
    total += size;
    return Optional.empty();
  }

  synchronized void remove(long source, int size) {
    bySource.computeIfPresent(source, (id, bytes) -> bytes == size ? null : bytes - size);
    total -= size;
  }

  synchronized long total() {
    return total;
  }

  /** Whether each source's connection should pause until its batch has been taken. */
  synchronized boolean isCrowded() {
    return total > CROWDED;
  }
}
