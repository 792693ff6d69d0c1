package dev.propolis.proxy.internal.broker;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The memory that large packets from the broker may take, for all devices together: one message can
 * have a thousand subscribers here. The oldest packet may always grow, so half-read ones cannot
 * block each other. Thread-safe.
 */
public final class DeliveryBudget {

  /** How long the oldest packet may keep others waiting. */
  static final Duration PATIENCE = Duration.ofMinutes(1);

  /** A message is copied several times on its way, and the devices' own packets need room too. */
  private static final int HEAP_PER_BYTE = 16;

  private static final int BYTES_PER_READ = 64 * 1024;

  /** One packet, from its first large part until its device has it. Neither callback may block. */
  static final class Claim {
    private final Runnable onRoom;
    private final Runnable onStuck;
    private long size;
    private boolean waiting;

    Claim(Runnable onRoom, Runnable onStuck) {
      this.onRoom = onRoom;
      this.onStuck = onStuck;
    }
  }

  private final long limit;
  private final LongSupplier nanos;
  private final Set<Claim> byAge = new LinkedHashSet<>();
  private long used;
  private long oldestSinceNanos;

  public DeliveryBudget(long heapSize, LongSupplier nanos) {
    limit = heapSize / HEAP_PER_BYTE;
    this.nanos = nanos;
  }

  /**
   * Notes the packet's size so far. Returns false if no more of it may be read until {@code
   * onRoom}.
   */
  synchronized boolean grow(Claim claim, long size) {
    if (byAge.isEmpty()) {
      oldestSinceNanos = nanos.getAsLong();
    }
    byAge.add(claim);
    used += size - claim.size;
    claim.size = size;
    claim.waiting = used > limit && !isOldest(claim);
    return !claim.waiting;
  }

  synchronized void release(Claim claim) {
    if (!byAge.contains(claim)) {
      return;
    }
    if (isOldest(claim)) {
      oldestSinceNanos = nanos.getAsLong();
    }
    byAge.remove(claim);
    used -= claim.size;
    long room = limit - used;
    for (Claim each : byAge) {
      if (room <= 0 && !isOldest(each)) {
        return;
      }
      if (each.waiting) {
        each.waiting = false;
        room -= BYTES_PER_READ;
        each.onRoom.run();
      }
    }
  }

  /** Called now and then for each packet that waits. */
  synchronized void onWaiting() {
    if (!byAge.isEmpty() && nanos.getAsLong() - oldestSinceNanos > PATIENCE.toNanos()) {
      byAge.iterator().next().onStuck.run();
    }
  }

  private boolean isOldest(Claim claim) {
    return byAge.iterator().next().equals(claim);
  }
}
