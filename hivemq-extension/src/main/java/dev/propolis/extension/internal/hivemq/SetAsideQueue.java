package dev.propolis.extension.internal.hivemq;

import static dev.propolis.extension.internal.hivemq.ListenableFutures.completable;

import com.google.common.primitives.ImmutableIntArray;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.persistence.clientqueue.ClientQueuePersistence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Lends out a group's messages that are set aside, each to one member at a time. The store marks
 * those that have been read with a packet id, until they are removed.
 */
final class SetAsideQueue {
  static final int MAX_PACKET_ID = 65_535;

  private final ClientQueuePersistence queues;
  private final String queue;
  private final BitSet ids = new BitSet();
  private final Deque<PUBLISH> unacknowledged = new ArrayDeque<>();
  private final CompletableFuture<Void> loaded;

  SetAsideQueue(ClientQueuePersistence queues, String queue) {
    this.queues = queues;
    this.queue = queue;
    loaded =
        completable(queues.readInflight(queue, Long.MAX_VALUE, MAX_PACKET_ID))
            .thenAccept(earlier -> earlier.forEach(each -> giveBack((PUBLISH) each)));
  }

  CompletableFuture<List<PUBLISH>> borrow(int count, long bytes) {
    return loaded.thenCompose(done -> read(count, bytes));
  }

  synchronized void giveBack(PUBLISH stored) {
    ids.set(stored.getPacketIdentifier());
    unacknowledged.add(stored);
  }

  CompletableFuture<Void> remove(PUBLISH stored) {
    int id = stored.getPacketIdentifier();
    // Reading has taken one of QoS 0 out already.
    return stored.getQoS() == QoS.AT_MOST_ONCE
        ? CompletableFuture.completedFuture(null)
        : completable(queues.remove(queue, id)).thenRun(() -> release(id));
  }

  private synchronized CompletableFuture<List<PUBLISH>> read(int count, long bytes) {
    if (!unacknowledged.isEmpty()) {
      List<PUBLISH> again = new ArrayList<>();
      for (long size = 0; size < bytes && again.size() < count && !unacknowledged.isEmpty(); ) {
        size += unacknowledged.element().getEstimatedSizeInMemory();
        again.add(unacknowledged.remove());
      }
      return CompletableFuture.completedFuture(again);
    }
    ImmutableIntArray free =
        ImmutableIntArray.copyOf(
            IntStream.rangeClosed(1, MAX_PACKET_ID).filter(id -> !ids.get(id)).limit(count));
    if (free.isEmpty()) {
      return CompletableFuture.completedFuture(List.of());
    }
    free.forEach(ids::set);
    return completable(queues.readNew(queue, false, free, bytes))
        .thenApply(
            batch -> {
              free.stream()
                  .filter(id -> batch.stream().noneMatch(each -> each.getPacketIdentifier() == id))
                  .forEach(this::release);
              return batch;
            });
  }

  private synchronized void release(int id) {
    ids.clear(id);
  }
}
