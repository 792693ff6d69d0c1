package dev.propolis.engine.kept;

import static java.util.Objects.requireNonNull;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.QueryEngine;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.tee.TeeContext;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A run that reads its messages from a {@link QueryFolder}, from its snapshot on, and saves new
 * snapshots there. What the snapshot already covers, the TA refuses as repeated. Thread-safe.
 */
public final class KeptRun implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration SHORT_TICK = Duration.ofMillis(5);
  private static final Duration GATHERING = Duration.ofMillis(25);
  private static final Duration SNAPSHOT_INTERVAL = Duration.ofSeconds(30);
  private static final int ENTRIES_PER_TURN = 32;
  private static final long SNAPSHOT_AFTER_BYTES = 16 << 20;

  /**
   * Has stored envelopes sealed for the workers. Those for one worker are answered in their order.
   */
  public interface Relay {
    void open(int worker, String topic, byte[] storedEnvelope, Opening answer);
  }

  /** Exactly one of these is called. */
  public interface Opening {
    void onOpened(byte[] downEnvelope);

    /** This message will never open. */
    void onRefused(String cause);

    /** A later run may fare better. */
    void onFailed(String cause);
  }

  private final QueryFolder folder;
  private final Relay relay;
  private final QueryEngine.Host host;
  private final Intake intake;
  private final QueryEngine engine;
  private final Thread thread;
  private final AtomicReference<@Nullable CompletableFuture<Void>> askedSnapshot =
      new AtomicReference<>();
  private volatile boolean failed;
  private long caughtUpAtNanos = System.nanoTime() - GATHERING.toNanos();

  // The engine's thread alone uses these.
  private long savedPosition;
  private long savedSize;
  private long savedAtNanos = System.nanoTime() - SNAPSHOT_INTERVAL.toNanos();
  private boolean hasNews = true;

  /**
   * Starts a run.
   *
   * @param from the position of the snapshot that {@code terms} has, or 0
   * @param later the memberships that follow the one in {@code terms}
   */
  public KeptRun(
      TeeContext tee,
      QueryEngine.Terms terms,
      long from,
      List<Bytes> later,
      EngineSettings settings,
      QueryFolder folder,
      Relay relay,
      QueryEngine.Host host)
      throws EngineException {
    this.folder = folder;
    this.relay = relay;
    this.host = host;
    savedPosition = from;
    intake = new Intake(from, folder.log().end());
    engine = QueryEngine.start(tee, terms, settings, new Keeper());
    CompletableFuture<Void> members =
        CompletableFuture.allOf(
            later.stream().map(engine::changeMembership).toArray(CompletableFuture<?>[]::new));
    thread = new Thread(() -> feedUntilEnded(from, members), "propolis-stream-feeder");
    thread.setDaemon(true);
    thread.start();
  }

  public QueryEngine engine() {
    return engine;
  }

  /** Returns how many bytes of the log the TA has yet to have. */
  public long waitingBytes() {
    return folder.log().end() - intake.position();
  }

  /** Completes once the entry's sender need not wait any more: the TA has had it, or is held up. */
  public CompletableFuture<Void> whenTaken(String origin, long position) {
    return intake.whenDone(origin, position);
  }

  /** Lets no sender wait for these entries, which the TA will never have. */
  public void onLost(LostEntriesException lost) {
    intake.onLost(lost.until);
  }

  /**
   * Has a snapshot saved as soon as one can be taken. The result never completes if the run ends
   * first.
   */
  public CompletableFuture<Void> save() {
    return requireNonNull(
        askedSnapshot.updateAndGet(asked -> asked == null ? new CompletableFuture<>() : asked));
  }

  @Override
  public void close() {
    thread.interrupt();
    engine.close();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void feedUntilEnded(long from, CompletableFuture<Void> members) {
    try (BatchLog.Cursor cursor = folder.log().new Cursor(from)) {
      members.get();
      while (engine.end().isEmpty() && !Thread.currentThread().isInterrupted()) {
        intake.releaseIfStalled();
        if (intake.awaitRoom(TICK)) {
          for (Map.Entry<String, Long> parked : intake.resumable().entrySet()) {
            resume(parked.getKey(), parked.getValue(), cursor.position());
          }
          feedNext(cursor);
        }
      }
    } catch (IOException | RuntimeException e) {
      engine.fail(
          new EngineException("its kept messages cannot be read: " + Causes.describe(e), e));
    } catch (ExecutionException | InterruptedException e) {
      // The run has ended.
    } finally {
      intake.close();
    }
  }

  private void feedNext(BatchLog.Cursor cursor) throws IOException, InterruptedException {
    boolean caughtUp = false;
    for (int i = 0; i < ENTRIES_PER_TURN && !caughtUp; i++) {
      BatchLog.Entry entry = cursor.next();
      caughtUp = entry == null;
      if (entry != null && !intake.parks(entry.origin(), entry.position())) {
        feed(entry, cursor.position());
      }
    }
    intake.onRead(cursor.position());
    if (caughtUp) {
      // Under load, messages gather for a moment, so that each thread behind this one wakes once
      // for many.
      TimeUnit.NANOSECONDS.sleep(caughtUpAtNanos + GATHERING.toNanos() - System.nanoTime());
      caughtUpAtNanos = System.nanoTime();
      folder.log().awaitBeyond(cursor.position(), intake.hasParked() ? SHORT_TICK : TICK);
    }
  }

  /** Feeds the entries of one origin that have been passed over, while it has room. */
  private void resume(String origin, long from, long until) throws IOException {
    try (BatchLog.Cursor cursor = folder.log().new Cursor(from)) {
      long position = from;
      while (position < until && !intake.isFull(origin)) {
        BatchLog.Entry entry = cursor.next();
        if (entry != null && entry.position() < until && entry.origin().equals(origin)) {
          feed(entry, cursor.position());
        }
        position = cursor.position();
      }
      intake.onResumed(origin, position);
    }
  }

  private void feed(BatchLog.Entry entry, long next) {
    List<QueryEngine.Destination> destinations = engine.destinations(entry.origin(), entry.topic());
    Intake.Taken taken = intake.onTaken(entry, destinations.size(), next);
    for (QueryEngine.Destination destination : destinations) {
      relay.open(
          destination.worker(),
          entry.topic(),
          entry.envelope(),
          new Submission(entry, taken, destination));
    }
  }

  private final class Submission implements Opening {
    private final Intake.Taken taken;
    private final String origin;
    private final String topic;
    private final QueryEngine.Destination destination;

    Submission(BatchLog.Entry entry, Intake.Taken taken, QueryEngine.Destination destination) {
      this.taken = taken;
      origin = entry.origin();
      topic = entry.topic();
      this.destination = destination;
    }

    @Override
    public void onOpened(byte[] downEnvelope) {
      // After one that has failed, the TA would take it for the first beyond a gap.
      if (!failed) {
        var unused =
            engine.offer(destination, topic, downEnvelope).thenRun(() -> intake.onDone(taken));
      }
    }

    @Override
    public void onRefused(String cause) {
      host.onLoss("a message from " + origin + " is lost: " + cause);
      intake.onDone(taken);
    }

    @Override
    public void onFailed(String cause) {
      failed = true;
      engine.fail(new EngineException("the relay fails: " + cause));
    }
  }

  private final class Keeper implements QueryEngine.Host {
    @Override
    public void onHello(int worker, byte[] hello) throws EngineException {
      host.onHello(worker, hello);
    }

    @Override
    public void publish(byte[] upEnvelope) throws EngineException {
      host.publish(upEnvelope);
    }

    @Override
    public void onLoss(String what) {
      host.onLoss(what);
    }

    @Override
    public void onWindowsClosed(Duration delay) {
      hasNews = true;
      host.onWindowsClosed(delay);
    }

    @Override
    public boolean isBehind() {
      return intake.isBehind();
    }

    /** A snapshot costs no more than the messages that it replaces, unless time has passed. */
    @Override
    public boolean wantsSnapshot() {
      long covered = intake.position() - savedPosition;
      return askedSnapshot.get() != null
          || covered >= Math.max(SNAPSHOT_AFTER_BYTES, savedSize)
          || ((hasNews || covered > 0)
              && System.nanoTime() - savedAtNanos >= SNAPSHOT_INTERVAL.toNanos());
    }

    @Override
    public void onSnapshot(Bytes membership, byte[] state) {
      savedPosition = intake.position();
      savedSize = state.length;
      savedAtNanos = System.nanoTime();
      hasNews = false;
      try {
        folder.save(new QueryFolder.Snapshot(savedPosition, membership, Bytes.copyOf(state)));
      } catch (IOException e) {
        host.onLoss("its snapshot cannot be saved: " + Causes.describe(e));
      }
      Optional.ofNullable(askedSnapshot.getAndSet(null)).ifPresent(asked -> asked.complete(null));
    }
  }
}
