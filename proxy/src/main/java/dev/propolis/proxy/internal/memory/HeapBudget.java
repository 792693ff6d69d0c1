package dev.propolis.proxy.internal.memory;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory that packets may take, for all devices and both directions together: one message can
 * have a thousand subscribers here. Thread-safe.
 *
 * <p>A large packet waits for room. The oldest of each direction may always grow, so half-read ones
 * cannot block each other, and a device's packet cannot block the broker's answer to it. A small
 * packet never waits for another device's, but counts.
 */
public final class HeapBudget {
  /** A packet of up to this size needs no room. */
  public static final int SMALL = 64 * 1024;

  /** How long the oldest packet may keep others waiting. */
  public static final Duration PATIENCE = Duration.ofMinutes(1);

  /** How often {@link Share#onWaiting} is to be called. */
  public static final long TICK_MILLIS = 500;

  /** A message is copied several times on its way, and the devices need room too. */
  private static final int HEAP_PER_BYTE = 16;

  /** For a session, and for the small packets that it may hold whatever the others do. */
  private static final int HEAP_PER_DEVICE = 384 * 1024;

  private static final int HEAP_PER_SMALL_BYTE = 4;
  private static final int OWN_SMALL_BYTES = 256 * 1024;
  private static final int BYTES_PER_READ = 64 * 1024;

  /** One large packet, from its first large part until it has been passed on. */
  private static final class Claim {
    final Share owner;
    long size;
    boolean waiting;

    Claim(Share owner) {
      this.owner = owner;
    }
  }

  /** The large packets of one direction. */
  private static final class Line {
    final Set<Claim> byAge = new LinkedHashSet<>();
    long oldestSinceNanos;

    Claim oldest() {
      return byAge.iterator().next();
    }
  }

  /** What one connection holds in one direction. */
  public final class Share {
    private final Line line;
    private final Runnable onRoom;
    private final Runnable onStuck;
    private @Nullable Claim partial;
    private long ownSmallBytes;
    private boolean closed;

    private Share(Line line, Runnable onRoom, Runnable onStuck) {
      this.line = line;
      this.onRoom = onRoom;
      this.onStuck = onStuck;
    }

    /** Notes how much of the next packet has come. */
    public void onPartial(long size) {
      synchronized (HeapBudget.this) {
        if (size > SMALL && !closed) {
          partial = partial == null ? claim(this) : partial;
          resize(partial, size);
          partial.waiting = isSpent() && !line.oldest().equals(partial);
        } else if (partial != null) {
          release(partial);
          partial = null;
        }
      }
    }

    /** Whether no more of the packet may be read until {@code onRoom}. */
    public boolean isWaiting() {
      synchronized (HeapBudget.this) {
        return partial != null && partial.waiting;
      }
    }

    /**
     * A packet is whole. Returns what to run, once or more and on any thread, when it takes no
     * memory any more.
     */
    public Runnable onPacket(long size) {
      synchronized (HeapBudget.this) {
        Claim claim = partial;
        if (claim == null || size <= SMALL) {
          AtomicLong held = new AtomicLong(size);
          addSmall(size);
          return () -> addSmall(-held.getAndSet(0));
        }
        partial = null;
        claim.waiting = false;
        resize(claim, size);
        return () -> release(claim);
      }
    }

    /** Whether small packets have piled up here, and all of them together endanger the heap. */
    public boolean isOverdrawn() {
      synchronized (HeapBudget.this) {
        return ownSmallBytes > OWN_SMALL_BYTES && smallBytes > heapSize / HEAP_PER_SMALL_BYTE;
      }
    }

    /** Takes up the room that small packets have left, and ends a connection that is in the way. */
    public void onWaiting() {
      Runnable endStuck = () -> {};
      synchronized (HeapBudget.this) {
        giveRoom();
        if (isWaiting() && nanos.getAsLong() - line.oldestSinceNanos > PATIENCE.toNanos()) {
          endStuck = line.oldest().owner.onStuck;
        }
      }
      endStuck.run();
    }

    /** Gives back all that it holds. */
    public void close() {
      synchronized (HeapBudget.this) {
        addSmall(-ownSmallBytes);
        closed = true;
        partial = null;
        line.byAge.stream()
            .filter(each -> each.owner.equals(this))
            .toList()
            .forEach(HeapBudget.this::release);
      }
    }

    private void addSmall(long bytes) {
      synchronized (HeapBudget.this) {
        if (!closed) {
          ownSmallBytes += bytes;
          smallBytes += bytes;
        }
      }
    }
  }

  private final long heapSize;
  private final LongSupplier nanos;
  private final Line fromDevices = new Line();
  private final Line fromBroker = new Line();
  private long largeBytes;
  private long smallBytes;

  public HeapBudget(long heapSize, LongSupplier nanos) {
    this.heapSize = heapSize;
    this.nanos = nanos;
  }

  /** Returns how many devices may be logged in at once. */
  public long maxDevices() {
    return heapSize / HEAP_PER_DEVICE;
  }

  /** Neither callback may block. {@code onStuck} is to end the connection. */
  public Share fromDevice(Runnable onRoom, Runnable onStuck) {
    return new Share(fromDevices, onRoom, onStuck);
  }

  /** See {@link #fromDevice}. */
  public Share fromBroker(Runnable onRoom, Runnable onStuck) {
    return new Share(fromBroker, onRoom, onStuck);
  }

  public synchronized boolean isSpent() {
    return room() < 0;
  }

  private long room() {
    return heapSize / HEAP_PER_BYTE - largeBytes - smallBytes;
  }

  private Claim claim(Share owner) {
    if (owner.line.byAge.isEmpty()) {
      owner.line.oldestSinceNanos = nanos.getAsLong();
    }
    Claim claim = new Claim(owner);
    owner.line.byAge.add(claim);
    return claim;
  }

  private void resize(Claim claim, long size) {
    largeBytes += size - claim.size;
    claim.size = size;
  }

  private synchronized void release(Claim claim) {
    Line line = claim.owner.line;
    if (!line.byAge.contains(claim)) {
      return;
    }
    if (line.oldest().equals(claim)) {
      line.oldestSinceNanos = nanos.getAsLong();
    }
    line.byAge.remove(claim);
    resize(claim, 0);
    giveRoom();
  }

  private void giveRoom() {
    long room = room();
    for (Line line : List.of(fromBroker, fromDevices)) {
      for (Claim each : line.byAge) {
        if (room <= 0 && !line.oldest().equals(each)) {
          break;
        }
        if (each.waiting) {
          each.waiting = false;
          room -= BYTES_PER_READ;
          each.owner.onRoom.run();
        }
      }
    }
  }
}
