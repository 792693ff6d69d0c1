package dev.propolis.client.internal.incoming;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.support.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Holds e2e records of QoS 0 whose keys are still in a lasting session's queue. A broker sends QoS
 * 0 past that queue, however long it is.
 */
final class EarlyRecords {
  private static final int MAX_RECORDS = 10_000;
  private static final long MAX_BYTES = 32L << 20;

  /** MQTT does not say where a queue ends, and a busy broker or a poor link can pause for long. */
  private static final Duration QUEUE_IS_EMPTY_AFTER = Duration.ofSeconds(30);

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

  private record Held(Mqtt5Publish packet, long sinceNanos) {}

  private final Consumer<Mqtt5Publish> onGivenUp;
  private final LongSupplier nanos;
  private final Deque<Held> held = new ArrayDeque<>();
  private long bytes;
  private boolean watching;
  private volatile boolean handlingQueued;
  private volatile long queuedAtNanos;

  EarlyRecords(Consumer<Mqtt5Publish> onGivenUp, LongSupplier nanos) {
    this.onGivenUp = onGivenUp;
    this.nanos = nanos;
    queuedAtNanos = nanos.getAsLong();
  }

  /** Returns false if there is no room. */
  synchronized boolean hold(Mqtt5Publish packet) {
    if (held.size() == MAX_RECORDS || bytes >= MAX_BYTES) {
      return false;
    }
    held.add(new Held(packet, nanos.getAsLong()));
    bytes += MqttMessages.sizeOf(packet);
    if (!watching) {
      watching = true;
      Threads.after(CHECK_INTERVAL).execute(this::watch);
    }
    return true;
  }

  /** Handles a packet from the queue, which shows that more keys may follow. */
  void whileHandlingQueued(Runnable handling) {
    handlingQueued = true;
    try {
      handling.run();
    } finally {
      queuedAtNanos = nanos.getAsLong();
      handlingQueued = false;
    }
  }

  /** Takes out the records that {@code hasKey} picks, in their order. */
  synchronized List<Mqtt5Publish> take(Predicate<Mqtt5Publish> hasKey) {
    return takeIf(each -> hasKey.test(each.packet()));
  }

  /** Gives up on those whose keys can no longer be expected. */
  synchronized void giveUpOverdue() {
    long now = nanos.getAsLong();
    boolean quiet = !handlingQueued && now - queuedAtNanos > QUEUE_IS_EMPTY_AFTER.toNanos();
    takeIf(
            each ->
                now - each.sinceNanos() > (quiet ? QUEUE_IS_EMPTY_AFTER : LONGEST_WAIT).toNanos())
        .forEach(onGivenUp);
  }

  /** A session that has stopped takes no more keys. */
  synchronized void giveUpAll() {
    takeIf(each -> true).forEach(onGivenUp);
  }

  private synchronized void watch() {
    giveUpOverdue();
    watching = !held.isEmpty();
    if (watching) {
      Threads.after(CHECK_INTERVAL).execute(this::watch);
    }
  }

  private List<Mqtt5Publish> takeIf(Predicate<Held> chosen) {
    List<Mqtt5Publish> taken = new ArrayList<>();
    for (Iterator<Held> all = held.iterator(); all.hasNext(); ) {
      Held each = all.next();
      if (chosen.test(each)) {
        all.remove();
        bytes -= MqttMessages.sizeOf(each.packet());
        taken.add(each.packet());
      }
    }
    return taken;
  }
}
