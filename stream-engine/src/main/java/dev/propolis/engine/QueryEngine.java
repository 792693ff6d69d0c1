package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tee.TeeContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one query, on threads of its own, until it is closed or fails. It is thread-safe, and no
 * method but {@link #start} and {@link #close} blocks. Requests take effect in the order of the
 * calls; the futures of those that are cut short by the run's end fail.
 */
public final class QueryEngine implements AutoCloseable {

  /**
   * What a run starts from. The manifest, the membership and the grant are as they were signed.
   *
   * @param state what {@link Host#onSnapshot} has had with that membership, if the run is to go on
   *     from there
   */
  public record Terms(
      VerifyingKey root,
      StreamIdentity identity,
      Bytes manifest,
      Bytes membership,
      Bytes grant,
      Optional<Bytes> state) {}

  /** A source, and the worker under whose key its batches must be sealed. */
  public record Destination(long source, int worker) {}

  /** The engine's way to the relay. A method that throws ends the run. */
  public interface Host {
    /** Takes a worker's new hello, before that worker uses its key. */
    void onHello(int worker, byte[] hello) throws EngineException;

    /** Sends one of worker 0's envelopes to the output topic. The run waits meanwhile. */
    void publish(byte[] upEnvelope) throws EngineException;

    /** Hears, on any thread, of a batch or a window that is given up. The results say so too. */
    void onLoss(String what);

    /**
     * Hears that results are out, and how long after the submission of the batch that let them
     * close.
     */
    default void onWindowsClosed(Duration delay) {}

    /**
     * Whether batches that came long ago are yet to be submitted, so that no source counts as
     * absent.
     */
    default boolean isBehind() {
      return false;
    }

    default boolean wantsSnapshot() {
      return false;
    }

    /** Takes the state after all batches whose futures are complete, and all results so far. */
    default void onSnapshot(Bytes membership, byte[] state) {}
  }

  private interface Task {
    void run() throws EngineException, FormatException;
  }

  private record Request(CompletableFuture<?> answer, Task task) {}

  private final Run run;
  private final Thread thread = new Thread(this::runUntilEnded, "propolis-stream");
  private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
  private final Deque<Request> due = new ArrayDeque<>();
  private final List<CompletableFuture<Void>> drains = new ArrayList<>();
  private volatile @Nullable EngineException end;
  private volatile boolean closing;
  private volatile boolean finished;

  private QueryEngine(Run run) {
    this.run = run;
  }

  /** Starts a new run, and returns once the host has had each worker's hello. */
  public static QueryEngine start(TeeContext tee, Terms terms, EngineSettings settings, Host host)
      throws EngineException {
    Run run;
    try {
      run = new Run(tee, terms, settings, host);
    } catch (FormatException e) {
      throw new EngineException(String.valueOf(e.getMessage()), e);
    }

    QueryEngine engine = new QueryEngine(run);
    engine.thread.setDaemon(true);
    engine.thread.start();
    return engine;
  }

  /**
   * Returns the sources that a message would be a batch of: none, unless its origin is a member.
   */
  public List<Destination> destinations(String origin, String topic) {
    return run.destinations(origin, topic);
  }

  /**
   * Queues a batch. The future completes when it has left the queue, which the caller must bound by
   * waiting for that. The caller must not change the array.
   */
  public CompletableFuture<Void> offer(Destination destination, String topic, byte[] downEnvelope) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    long submittedAt = System.nanoTime();
    return submit(
        done, () -> run.enqueue(destination.source(), topic, downEnvelope, submittedAt, done));
  }

  /** Has each worker make a hello under a newer grant. */
  public CompletableFuture<Void> renew(Bytes grant) {
    return perform(() -> run.hello(grant.toByteArray()));
  }

  /** Applies the next version of the membership. */
  public CompletableFuture<Void> changeMembership(Bytes membership) {
    return perform(() -> run.changeMembership(membership.toByteArray()));
  }

  /** Completes when all is done that can be without further batches, and the audit log is sent. */
  public CompletableFuture<Void> drain() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    return submit(done, () -> drains.add(done));
  }

  /** Lets a query with no window send its next rows now. All batches must have been taken. */
  CompletableFuture<Void> tick() {
    return perform(run::tick);
  }

  /** Returns each worker's use of secure memory. */
  public CompletableFuture<List<Answer.Usage>> usage() {
    CompletableFuture<List<Answer.Usage>> usage = new CompletableFuture<>();
    return submit(usage, () -> usage.complete(run.usage()));
  }

  /** Returns how the sources are doing. */
  public CompletableFuture<Condition> condition() {
    CompletableFuture<Condition> condition = new CompletableFuture<>();
    return submit(condition, () -> condition.complete(run.condition()));
  }

  /** Ends the run for a cause of the host's. */
  public void fail(EngineException cause) {
    var unused =
        perform(
            () -> {
              throw cause;
            });
  }

  /** Whether every source has ended, and every result that they allow is out. */
  public boolean isFinished() {
    return finished;
  }

  /** Returns why the run has ended, if it has. */
  public Optional<EngineException> end() {
    return Optional.ofNullable(end);
  }

  /** Ends the run without finishing its open windows, and frees its secure memory. */
  @Override
  public void close() {
    closing = true;
    thread.interrupt();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private CompletableFuture<Void> perform(Task task) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    return submit(
        done,
        () -> {
          task.run();
          done.complete(null);
        });
  }

  private <T> CompletableFuture<T> submit(CompletableFuture<T> answer, Task task) {
    requests.add(new Request(answer, task));
    EngineException ended = end;
    if (ended != null) {
      refuseRequests(ended);
    }
    return answer;
  }

  private void refuseRequests(EngineException cause) {
    for (Request next = requests.poll(); next != null; next = requests.poll()) {
      next.answer().completeExceptionally(cause);
    }
  }

  private void runUntilEnded() {
    EngineException cause = new EngineException("the run was closed");
    try (run) {
      boolean busy = false;
      while (!closing) {
        runTasks(busy ? Duration.ZERO : run.idleWait());
        busy = run.round() || finishDrains();
        finished = run.isFinished();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (EngineException e) {
      cause = e;
    } catch (FormatException | RuntimeException | Error e) {
      cause = new EngineException("the run failed: " + Causes.describe(e), e);
    }
    end = cause;
    refuseRequests(cause);
    for (CompletableFuture<?> answer : unanswered()) {
      answer.completeExceptionally(cause);
    }
  }

  private List<CompletableFuture<?>> unanswered() {
    List<CompletableFuture<?>> answers = new ArrayList<>(drains);
    due.forEach(request -> answers.add(request.answer()));
    answers.addAll(run.waitingBatches());
    return answers;
  }

  private void runTasks(Duration wait)
      throws InterruptedException, EngineException, FormatException {
    Request first = requests.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
    if (first != null) {
      due.add(first);
      requests.drainTo(due);
    }
    // One that fails stays due, and so is answered with the cause.
    for (; !due.isEmpty(); due.remove()) {
      due.element().task().run();
    }
  }

  /** Returns whether a drain needs more rounds. */
  private boolean finishDrains() throws EngineException {
    if (drains.isEmpty()) {
      return false;
    }
    if (run.losePatience()) {
      return true;
    }
    run.flush(false);
    finished = run.isFinished();
    drains.forEach(drain -> drain.complete(null));
    drains.clear();
    return false;
  }
}
