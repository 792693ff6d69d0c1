package dev.propolis.proxy.internal.device;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Lets only a few devices at a time send a large packet, so that their sum fits the heap.
 * Thread-safe.
 */
public final class LargeTurns {
  /** A message is copied several times on its way, and the devices need room too. */
  private static final int HEAP_PER_BYTE = 12;

  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private long free;

  public LargeTurns(long heapSize, int maxPacketSize) {
    free = Math.max(1, heapSize / HEAP_PER_BYTE / maxPacketSize);
  }

  /**
   * Returns true if the turn begins now. Otherwise {@code onTurn}, which must not block, is run
   * when it does.
   */
  synchronized boolean take(Runnable onTurn) {
    if (free == 0) {
      waiting.add(onTurn);
      return false;
    }
    free--;
    return true;
  }

  /** Ends the turn that was asked for with {@code onTurn}, or the wait for it. */
  synchronized void leave(Runnable onTurn) {
    if (waiting.remove(onTurn)) {
      return;
    }
    if (waiting.isEmpty()) {
      free++;
    } else {
      Runnable next = waiting.iterator().next();
      waiting.remove(next);
      next.run();
    }
  }

  synchronized boolean isWaiting(Runnable onTurn) {
    return waiting.contains(onTurn);
  }

  synchronized boolean areAwaited() {
    return !waiting.isEmpty();
  }
}
