package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.wire.Causes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One instance of the relay TA, with the thread that batches its jobs. While the instance is dead
 * or has no time, jobs wait; connections bound how many they submit. Only when it does not reopen
 * at once are publishers refused.
 */
final class RelayInstance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RelayInstance.class);
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);
  private static final Duration TIME_WAIT = Duration.ofMillis(20);
  private static final Duration REOPEN_WAIT = Duration.ofMillis(250);
  private static final Duration PUBLISHERS_WAIT = Duration.ofSeconds(2);
  private static final Duration STOP_WAIT = Duration.ofSeconds(5);

  private final RelayChannel.Opener opener;
  private final Function<byte[], CompletableFuture<byte[]>> timeSource;
  private final InstanceKeys keys;
  private final RelayMetrics metrics;
  private final Thread thread;
  private final BlockingQueue<RelayJob> submitted = new LinkedBlockingQueue<>();
  private final Deque<RelayJob> running = new ArrayDeque<>();
  private final CompletableFuture<Void> firstReady = new CompletableFuture<>();
  private final AtomicBoolean resting = new AtomicBoolean();
  private @Nullable RelayChannel channel;
  private volatile boolean ready;
  private volatile boolean closed;
  private boolean failing;
  private long aliveAtNanos = System.nanoTime();

  RelayInstance(
      String name,
      RelayChannel channel,
      RelayChannel.Opener opener,
      Function<byte[], CompletableFuture<byte[]>> timeSource,
      InstanceKeys keys,
      RelayMetrics metrics) {
    this.keys = keys;
    this.metrics = metrics;
    this.channel = channel;
    this.opener = opener;
    this.timeSource = timeSource;
    thread = new Thread(this::runUntilClosed, name);
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * A connection's thread wakes ours only after it has read all that its connections have sent, so
   * that one call takes all of that. A lone message waits for nothing.
   */
  void submit(RelayJob job) {
    submitted.add(job);
    if (!resting.get()) {
      return;
    }
    if (job.connection == null) {
      wake();
    } else {
      job.connection.thread().execute(this::wake);
    }
  }

  private void wake() {
    if (resting.getAndSet(false)) {
      LockSupport.unpark(thread);
    }
  }

  /** Returns how many jobs have not been taken up yet. */
  int waiting() {
    return submitted.size();
  }

  InstanceKeys keys() {
    return keys;
  }

  boolean isReady() {
    return ready;
  }

  CompletableFuture<Void> firstReady() {
    return firstReady;
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join(STOP_WAIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void runUntilClosed() {
    try {
      while (!closed) {
        serveOneLife();
        boolean down = System.nanoTime() - aliveAtNanos > PUBLISHERS_WAIT.toNanos();
        giveUp(job -> job.abandoned.getAsBoolean() || (down && job.refusable));
        Thread.sleep(REOPEN_WAIT.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void serveOneLife() throws InterruptedException {
    try (RelayChannel open = channel == null ? opener.open() : channel) {
      RelayClock clock = new RelayClock(timeSource);
      while (!closed) {
        boolean hasTime = clock.advance(open);
        aliveAtNanos = System.nanoTime();
        if (hasTime) {
          setReady();
          runNextCall(open);
        } else {
          giveUp(job -> job.abandoned.getAsBoolean());
          Thread.sleep(TIME_WAIT.toMillis());
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      metrics.deaths().inc();
      if (!failing) {
        LOG.error(
            "Propolis lost an instance of the relay, and reopens it while sealed traffic waits: {}",
            Causes.describe(e));
      }
      failing = true;
    } finally {
      if (ready) {
        // A call that fails slowly is no attempt to reopen.
        aliveAtNanos = System.nanoTime();
      }
      ready = false;
      channel = null;
    }
  }

  private void setReady() {
    if (failing) {
      LOG.info("Propolis has reopened an instance of the relay");
      failing = false;
    }
    ready = true;
    firstReady.complete(null);
  }

  private void runNextCall(RelayChannel open) throws IOException, InterruptedException {
    if (running.isEmpty()) {
      Duration wait =
          keys.untilNextSave().filter(due -> due.compareTo(IDLE_WAIT) < 0).orElse(IDLE_WAIT);
      if (!awaitJobs(wait)) {
        keys.saveNext(open);
        return;
      }
      submitted.drainTo(running, RelayBatch.MAX_OPERATIONS);
    }
    RelayRound.call(open, running, keys, metrics);
    // A job that must be sent again holds back the results behind it, which keeps their order.
    List<RelayJob> finished = new ArrayList<>();
    while (!running.isEmpty() && running.getFirst().result != null) {
      finished.add(running.removeFirst());
    }
    RelayJob.deliverResults(finished);
  }

  /** Returns false if none has come in that time. */
  private boolean awaitJobs(Duration wait) throws InterruptedException {
    long until = System.nanoTime() + wait.toNanos();
    for (resting.set(true);
        submitted.isEmpty() && System.nanoTime() - until < 0;
        resting.set(true)) {
      LockSupport.parkNanos(until - System.nanoTime());
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
    resting.set(false);
    return !submitted.isEmpty();
  }

  private void giveUp(Predicate<RelayJob> hopeless) {
    for (Collection<RelayJob> jobs : List.of(running, submitted)) {
      for (Iterator<RelayJob> waiting = jobs.iterator(); waiting.hasNext(); ) {
        RelayJob job = waiting.next();
        if (hopeless.test(job)) {
          waiting.remove();
          job.giveUp();
          RelayJob.deliverResults(List.of(job));
        }
      }
    }
  }
}
