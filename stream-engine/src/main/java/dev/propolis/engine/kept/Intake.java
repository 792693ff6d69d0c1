package dev.propolis.engine.kept;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The log's entries that are on their way into the TA, and who waits for them. Thread-safe. */
final class Intake {
  private static final long MAX_BYTES = 64 << 20;

  /**
   * Beyond this, an origin's entries are passed over until the TA has had some. A source that must
   * wait for the others would otherwise keep their entries out.
   */
  private static final long BYTES_PER_ORIGIN = 2 << 20;

  /** What an entry costs in the queues besides its envelope. */
  private static final int OVERHEAD_BYTES = 512;

  /** After this long nobody is made to wait for the query, and the log takes the strain. */
  private static final Duration STALL = Duration.ofSeconds(5);

  /** An entry on its way. */
  static final class Taken {
    private final long position;
    private final String origin;
    private final int size;
    private final long atNanos = System.nanoTime();
    private final AtomicInteger copies;

    private Taken(BatchLog.Entry entry, int copies) {
      position = entry.position();
      origin = entry.origin();
      size = entry.envelope().length + OVERHEAD_BYTES;
      this.copies = new AtomicInteger(copies);
    }
  }

  private final NavigableMap<Long, Taken> open = new TreeMap<>();
  private final Map<Long, CompletableFuture<Void>> awaited = new HashMap<>();
  private final Map<String, Long> bytesByOrigin = new HashMap<>();

  /**
   * By origin, the first of its entries that has been passed over. All later ones have been too.
   */
  private final Map<String, Long> parked = new HashMap<>();

  private final long backlogUntil;
  private long read;
  private long lostUntil;
  private long bytes;
  private long movedAtNanos = System.nanoTime();
  private boolean closed;

  /** The entries from {@code from} to {@code backlogUntil} came before the run. */
  Intake(long from, long backlogUntil) {
    read = from;
    this.backlogUntil = backlogUntil;
  }

  /** Returns the position before which the TA has had every entry. */
  synchronized long position() {
    long first = open.isEmpty() ? read : open.firstKey();
    return parked.isEmpty() ? first : Math.min(first, Collections.min(parked.values()));
  }

  /** A run that cannot go on until it gives up on a source is not just behind. */
  synchronized boolean isBehind() {
    return position() < backlogUntil && System.nanoTime() - movedAtNanos < STALL.toNanos();
  }

  /** Notes that the entries before this position have been taken or passed over. */
  synchronized void onRead(long position) {
    read = position;
  }

  /** Returns whether the next entry of the log must be passed over, and notes that. */
  synchronized boolean parks(String origin, long position) {
    if (isFull(origin)) {
      parked.putIfAbsent(origin, position);
    }
    return parked.containsKey(origin);
  }

  synchronized boolean isFull(String origin) {
    return bytesByOrigin.getOrDefault(origin, 0L) >= BYTES_PER_ORIGIN;
  }

  synchronized boolean hasParked() {
    return !parked.isEmpty();
  }

  /** Returns, for each origin that has room again, where its entries go on. */
  synchronized Map<String, Long> resumable() {
    Map<String, Long> resumable = new HashMap<>(parked);
    resumable
        .keySet()
        .removeIf(origin -> bytesByOrigin.getOrDefault(origin, 0L) > BYTES_PER_ORIGIN / 2);
    return resumable;
  }

  /** Notes that a parked origin's entries before this position have been taken. */
  synchronized void onResumed(String origin, long position) {
    if (position < read) {
      parked.put(origin, position);
    } else {
      parked.remove(origin);
    }
  }

  /** Notes an entry that is to go into the TA this many times, and where the next one is. */
  Taken onTaken(BatchLog.Entry entry, int copies, long next) {
    Taken taken = new Taken(entry, copies);
    synchronized (this) {
      read = Math.max(read, next);
      parked.replace(taken.origin, next);
      movedAtNanos = taken.atNanos;
      open.put(taken.position, taken);
      bytes += taken.size;
      bytesByOrigin.merge(taken.origin, (long) taken.size, Long::sum);
    }
    if (copies == 0) {
      finish(taken);
    }
    return taken;
  }

  /** Notes that one copy has gone into the TA. */
  void onDone(Taken taken) {
    if (taken.copies.decrementAndGet() == 0) {
      finish(taken);
    }
  }

  private void finish(Taken taken) {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      open.remove(taken.position);
      bytes -= taken.size;
      bytesByOrigin.computeIfPresent(
          taken.origin, (origin, held) -> held == taken.size ? null : held - taken.size);
      movedAtNanos = System.nanoTime();
      notifyAll();
      waiting = awaited.remove(taken.position);
    }
    if (waiting != null) {
      waiting.complete(null);
    }
  }

  synchronized boolean awaitRoom(Duration timeout) throws InterruptedException {
    if (bytes > MAX_BYTES) {
      TimeUnit.NANOSECONDS.timedWait(this, timeout.toNanos());
    }
    return bytes <= MAX_BYTES;
  }

  /** Completes once the TA has had the entry, or that is no longer worth waiting for. */
  synchronized CompletableFuture<Void> whenDone(String origin, long position) {
    return closed
            || isStalled()
            || position < lostUntil
            || (position < parked.getOrDefault(origin, read) && !open.containsKey(position))
        ? CompletableFuture.completedFuture(null)
        : awaited.computeIfAbsent(position, first -> new CompletableFuture<>());
  }

  void releaseIfStalled() {
    if (isStalled()) {
      releaseAll();
    }
  }

  /** Nobody waits, now or later, for an entry before this position. */
  void onLost(long until) {
    synchronized (this) {
      lostUntil = Math.max(lostUntil, until);
    }
    releaseAll();
  }

  private void releaseAll() {
    List<CompletableFuture<Void>> released;
    synchronized (this) {
      released = List.copyOf(awaited.values());
      awaited.clear();
    }
    released.forEach(each -> each.complete(null));
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    releaseAll();
  }

  private synchronized boolean isStalled() {
    return !open.isEmpty()
        && System.nanoTime() - open.firstEntry().getValue().atNanos > STALL.toNanos();
  }
}
