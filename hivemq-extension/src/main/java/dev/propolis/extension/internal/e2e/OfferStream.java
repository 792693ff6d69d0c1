package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.SyncMark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends one publisher the offers that concern it, and each later change. It writes a batch only
 * when the last has left, so a slow reader costs no memory. Use it on the connection's thread.
 */
final class OfferStream {
  private static final int BATCH = 64;

  private final Connection connection;
  private final OfferQueue queue;
  private final Participant participant;
  private final AtomicBoolean wakeUpPending = new AtomicBoolean();
  private final Runnable watcher = this::wakeUp;
  private long nonce;
  private long position;
  private boolean owesMark;
  private boolean writing;

  OfferStream(Connection connection, OfferQueue queue, Participant participant) {
    this.connection = connection;
    this.queue = queue;
    this.participant = participant;
  }

  void start(SyncMark request) {
    if (connection.isOpen()) {
      nonce = request.nonce();
      position =
          request.epoch() == queue.epoch ? Math.min(request.revision(), queue.revision()) : 0;
      owesMark = true;
      queue.watch(watcher);
      proceed();
    }
  }

  void close() {
    queue.unwatch(watcher);
  }

  private void wakeUp() {
    if (!wakeUpPending.getAndSet(true)) {
      connection.execute(
          () -> {
            wakeUpPending.set(false);
            proceed();
          });
    }
  }

  private void proceed() {
    if (writing || !connection.isOpen()) {
      return;
    }
    List<OfferQueue.Entry> batch = queue.after(position, BATCH);
    List<Map.Entry<String, byte[]>> messages = new ArrayList<>();
    for (OfferQueue.Entry entry : batch) {
      position = entry.revision();
      if (!queue.hasExpired(entry) && entry.filters().anyMatch(participant::publishesWithin)) {
        messages.add(
            Map.entry(
                ControlTopics.OFFERS + entry.offer().clientId(),
                entry.withdrawn() ? new byte[0] : entry.offer().toByteArray()));
        owesMark = true;
      }
    }
    if (batch.size() < BATCH && owesMark) {
      owesMark = false;
      messages.add(
          Map.entry(
              ControlTopics.SYNC + connection.clientId(),
              new SyncMark(nonce, queue.epoch, position).toByteArray()));
    }
    if (!messages.isEmpty()) {
      writing = true;
      connection.send(
          messages,
          () -> {
            writing = false;
            proceed();
          });
    } else if (batch.size() == BATCH) {
      connection.execute(this::proceed);
    }
  }
}
