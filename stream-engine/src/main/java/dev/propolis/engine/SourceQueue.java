package dev.propolis.engine;

import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A worker's sources that have batches waiting. The one that is furthest behind goes first, since
 * it is what keeps windows open.
 */
final class SourceQueue {
  private final Queue<Source> ready =
      new PriorityQueue<>(Comparator.comparingLong(source -> source.watermark));

  /** The sources that are ready, or have a batch in the TA. */
  private final Set<Source> inHand = new HashSet<>();

  void add(Source source, Source.Sealed batch) {
    source.queue.add(batch);
    if (inHand.add(source)) {
      ready.add(source);
    }
  }

  boolean isEmpty() {
    return ready.isEmpty();
  }

  Source first() {
    return ready.element();
  }

  /** Gives the source no turn until it is put back. */
  void take(Source source) {
    ready.remove(source);
  }

  void putBack(Source source) {
    if (source.queue.isEmpty()) {
      inHand.remove(source);
    } else {
      inHand.add(source);
      ready.add(source);
    }
  }

  Stream<CompletableFuture<Void>> waitingBatches() {
    return inHand.stream().flatMap(source -> source.queue.stream()).map(Source.Sealed::done);
  }
}
