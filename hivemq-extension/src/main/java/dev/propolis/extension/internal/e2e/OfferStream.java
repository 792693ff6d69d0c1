package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.OfferNotice;
import dev.propolis.protocol.internal.e2e.SyncMark;
import java.time.Duration;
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
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Connection connection;
  private final OfferQueue queue;
  private final Participant participant;
  private final AtomicBoolean wakeUpPending = new AtomicBoolean();
  private final Runnable watcher = this::wakeUp;
  private long nonce;
  private long epoch;
  private long position;
  private boolean owesSyncMark;
  private boolean writing;
  private boolean paused;

  OfferStream(Connection connection, OfferQueue queue, Participant participant) {
    this.connection = connection;
    this.queue = queue;
    this.participant = participant;
  }

  void start(SyncMark request) {
    if (connection.isOpen()) {
      nonce = request.nonce();
      epoch = queue.epoch();
      position = request.epoch() == epoch ? Math.min(request.revision(), queue.revision()) : 0;
      owesSyncMark = true;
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
    if (writing || paused || !connection.isOpen()) {
      return;
    }
    // What we passed over now would be lost to a publisher that renews its token in time.
    if (!participant.isLive()) {
      paused = true;
      var unused =
          connection.schedule(
              () -> {
                paused = false;
                proceed();
              },
              PAUSE);
      return;
    }
    List<OfferQueue.Entry> batch = queue.after(position, BATCH);
    List<Map.Entry<String, byte[]>> messages = new ArrayList<>();
    for (OfferQueue.Entry entry : batch) {
      position = entry.revision();
      if (queue.isNeeded(entry) && entry.filters().anyMatch(participant::publishesWithin)) {
        if (entry.notice() > 0) {
          messages.add(
              Map.entry(
                  ControlTopics.NOTICES + entry.offer().clientId(),
                  new OfferNotice(entry.notice()).toByteArray()));
        }
        messages.add(
            Map.entry(
                ControlTopics.OFFERS + entry.offer().clientId(),
                queue.isLive(entry) ? entry.offer().toByteArray() : new byte[0]));
        owesSyncMark = true;
      }
    }
    if (batch.size() < BATCH && owesSyncMark) {
      owesSyncMark = false;
      messages.add(
          Map.entry(
              ControlTopics.SYNC + connection.clientId(),
              new SyncMark(nonce, epoch, position).toByteArray()));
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
