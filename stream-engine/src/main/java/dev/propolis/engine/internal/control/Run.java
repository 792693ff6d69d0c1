package dev.propolis.engine.internal.control;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.QueryEngine;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.tee.TeeContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * One run of a query over its workers. It goes in rounds: the workers ingest and fold side by side,
 * and then one thread closes what windows it can. But for {@link #destinations}, only that thread
 * may call it.
 */
public final class Run implements AutoCloseable {
  private final List<StreamTa> sessions = new ArrayList<>();
  private final List<Worker> workers = new ArrayList<>();
  private final Cadence cadence = new Cadence();
  private final EngineSettings settings;
  private final QueryEngine.Host host;
  private final Windows windows;
  private final Roster roster;
  private final Merger merger;
  private final ExecutorService pool;
  private long waitingSince = System.nanoTime();
  private boolean patient = true;

  public Run(
      TeeContext tee, QueryEngine.Terms terms, EngineSettings settings, QueryEngine.Host host)
      throws EngineException, FormatException {
    this.settings = settings;
    this.host = host;
    Manifest manifest = Manifest.read(terms.manifest().toByteArray());
    Membership membership = Membership.read(terms.membership().toByteArray());
    windows =
        new Windows(
            manifest.program().windows().size(),
            manifest.program().windows().hop(),
            manifest.deployment().minimumSources(),
            manifest.deployment().silence().toMillis());
    List<TopicFilter> filters = new ArrayList<>();
    for (Program.Input stream : manifest.program().streams()) {
      filters.add(TopicFilter.of(stream.filter()));
    }
    roster = new Roster(windows, filters, settings.workers());
    long next = membership.from() / windows.hop();
    roster.apply(membership, next);
    Dataflow dataflow = new Dataflow(manifest.program(), settings.hints());
    List<Queue<byte[]>> partials = new ArrayList<>();
    try {
      startSessions(tee, terms);
    } catch (EngineException | RuntimeException e) {
      sessions.forEach(StreamTa::close);
      throw e;
    }
    for (StreamTa ta : sessions) {
      Queue<byte[]> outbox = new ArrayDeque<>();
      partials.add(outbox);
      Instance instance = new Instance(ta, workers.isEmpty() ? host::publish : outbox::add);
      workers.add(new Worker(instance, dataflow, windows, settings, next, host::onLoss));
    }
    merger = new Merger(workers, partials, dataflow);
    pool =
        Executors.newCachedThreadPool(
            task -> {
              Thread thread = new Thread(task, "propolis-stream-worker");
              thread.setDaemon(true);
              return thread;
            });
  }

  public List<QueryEngine.Destination> destinations(String origin, String topic) {
    return roster.sourcesOf(origin).stream()
        .filter(source -> source.filter.matches(topic))
        .map(source -> new QueryEngine.Destination(source.id, source.worker))
        .toList();
  }

  public void hello(byte[] grant) throws EngineException {
    for (int worker = 0; worker < workers.size(); worker++) {
      host.onHello(
          worker,
          workers.get(worker).instance.call(Operation.hello(grant)).require("its grant").hello());
    }
  }

  public void changeMembership(byte[] signed) throws EngineException, FormatException {
    for (Worker worker : workers) {
      worker.instance.call(Operation.membership(signed)).require("a membership");
    }
    roster.apply(Membership.read(signed), next());
    roster.forgetBefore(next());
  }

  public void enqueue(
      long sourceId,
      String topic,
      byte[] envelope,
      long offeredAtNanos,
      CompletableFuture<Void> done)
      throws EngineException {
    Source source = roster.withId(sourceId);
    if (source == null) {
      done.complete(null);
      return;
    }
    if (cadence.onBatch()) {
      flush(true);
    }
    workers
        .get(source.worker)
        .enqueue(source, new Source.Sealed(topic, envelope, offeredAtNanos, done));
  }

  /** Returns whether anything was done, so that another round may do more. */
  public boolean round() throws EngineException, InterruptedException {
    List<Worker> stuck = workSideBySide();
    merger.importPartials();
    boolean closed = closeWindows();
    if (closed) {
      host.onWindowsClosed(
          Duration.ofNanos(
              workers.stream().mapToLong(Worker::nanosSinceCrossing).min().orElseThrow()));
    }
    boolean relieved = false;
    if (!closed) {
      for (Worker worker : stuck) {
        relieved |= worker.relieve(patient);
      }
    }
    boolean wasPatient = patient;
    if (closed || (patient && stuck.isEmpty() && !onlyPatienceHoldsNext())) {
      waitingSince = System.nanoTime();
      patient = true;
    } else if (System.nanoTime() - waitingSince > settings.patience().toNanos()) {
      patient = false;
    }
    boolean checkpoint = cadence.isCheckpointDue(roster.size()) && !holdsReferences();
    if (checkpoint || cadence.isFlushDue()) {
      flush(checkpoint);
    }
    return closed
        || relieved
        || patient != wasPatient
        || workers.stream().anyMatch(worker -> worker.hasWork() && !stuck.contains(worker));
  }

  /** Stops waiting for sources that are behind. Returns whether any work was waiting for them. */
  public boolean losePatience() {
    boolean waiting = patient && workers.stream().anyMatch(Worker::hasWork);
    patient &= !waiting;
    return waiting;
  }

  public void flush(boolean checkpoint) throws EngineException {
    boolean possible = checkpoint && !holdsReferences();
    merger.flush(possible);
    cadence.onFlushed(possible);
  }

  /** Whether every source has ended, and so every window is closed. */
  public boolean isFinished() {
    return next() > windows.last();
  }

  public List<Answer.Usage> usage() throws EngineException {
    List<Answer.Usage> usage = new ArrayList<>();
    for (StreamTa ta : sessions) {
      usage.add(ta.call(Operation.usage()).require("to tell its usage").usage());
    }
    return usage;
  }

  @Override
  public void close() {
    pool.shutdownNow();
    sessions.forEach(StreamTa::close);
  }

  private void startSessions(TeeContext tee, QueryEngine.Terms terms) throws EngineException {
    byte[] run = new byte[Operation.RUN_ID_SIZE];
    for (int worker = 0; worker < settings.workers(); worker++) {
      StreamTa ta = StreamTa.open(tee, terms.root());
      sessions.add(ta);
      run =
          ta.call(
                  Operation.start(
                      terms.identity().wrapped().toByteArray(),
                      worker,
                      settings.workers(),
                      run,
                      settings.arenaBytes(),
                      terms.manifest().toByteArray(),
                      terms.membership().toByteArray()))
              .require("to start")
              .body();
    }
  }

  /** Returns the workers that have work and could do none of it. */
  private List<Worker> workSideBySide() throws EngineException, InterruptedException {
    List<Worker> busy = workers.stream().filter(Worker::hasWork).toList();
    Map<Worker, Future<Boolean>> others = new LinkedHashMap<>();
    boolean wait = patient;
    busy.stream()
        .skip(1)
        .forEach(worker -> others.put(worker, pool.submit(() -> worker.work(wait))));
    List<Worker> stuck = new ArrayList<>();
    // Worker 0, if it is busy, thus publishes from this thread.
    if (!busy.isEmpty() && !busy.get(0).work(wait)) {
      stuck.add(busy.get(0));
    }
    for (Map.Entry<Worker, Future<Boolean>> other : others.entrySet()) {
      try {
        if (!other.getValue().get()) {
          stuck.add(other.getKey());
        }
      } catch (ExecutionException e) {
        throw new EngineException("a worker failed: " + Causes.describe(e), e);
      }
    }
    return stuck;
  }

  private boolean closeWindows() throws EngineException {
    long before = next();
    long unfinished = workers.stream().mapToLong(Worker::firstUnfinishedWindow).min().orElseThrow();
    for (long limit = closable(unfinished); limit >= next(); limit = closable(unfinished)) {
      merger.closeUpTo(limit);
      roster.forgetBefore(next());
    }
    return next() > before;
  }

  /** A source that floods the query keeps its worker busy, and must not be awaited for ever. */
  private boolean onlyPatienceHoldsNext() {
    return windows.minSources() > 0 && roster.closable(next(), false) >= next();
  }

  private long closable(long firstUnfinished) {
    return Math.min(firstUnfinished - 1, roster.closable(next(), patient));
  }

  private boolean holdsReferences() {
    return workers.stream().anyMatch(Worker::holdsReferences);
  }

  private long next() {
    return workers.get(0).next();
  }
}
