package dev.propolis.engine;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Windowing;
import dev.propolis.tee.TeeContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
final class Run implements AutoCloseable {
  private static final long FAULTS_SHOWN_FOR = 3_600_000;
  private static final long IDLE_WAIT = 100;

  private final List<StreamTa> sessions = new ArrayList<>();
  private final List<Worker> workers = new ArrayList<>();
  private final Cadence cadence = new Cadence();
  private final RunClock clock = new RunClock();
  private final Absence absence;
  private final VerifyingKey root;
  private final EngineSettings settings;
  private final QueryEngine.Host host;
  private final Windows windows;
  private final Roster roster;
  private final Merger merger;
  private final Closer closer;
  private final ExecutorService pool;
  private long waitingSince = System.nanoTime();
  private boolean patient = true;
  private Bytes membership;
  private long startedAt;

  Run(TeeContext tee, QueryEngine.Terms terms, EngineSettings wanted, QueryEngine.Host host)
      throws EngineException, FormatException {
    Optional<byte[]> saved = terms.state().map(Bytes::toByteArray);

    root = terms.root();
    membership = terms.membership();
    this.host = host;
    Manifest manifest = Manifest.read(terms.manifest().toByteArray());
    Membership first = Membership.read(terms.membership().toByteArray());
    Windowing windowing = manifest.program().windows();
    // Each source's state is with the worker that owned it, and ticks have one queue of rows.
    settings =
        wanted.withWorkers(
            saved.isPresent()
                ? RunState.workersIn(saved.get())
                : windowing.isPaced() ? 1 : wanted.workers());
    windows =
        new Windows(
            windowing,
            manifest.deployment().minimumSources(),
            manifest.deployment().minimumSources() == 0
                ? 0
                : manifest.deployment().silence().toMillis());
    absence =
        new Absence(
            windows,
            manifest.bound(),
            manifest.program().greatestLateness(),
            manifest.deployment().silence().isZero());
    List<TopicFilter> filters = manifest.program().filters();
    roster = new Roster(windows, filters, settings.workers());
    RunState state = saved.isEmpty() ? null : RunState.parse(saved.get(), roster, filters.size());
    long next = state == null ? windowing.firstFrom(first.from()) : state.next();
    roster.apply(first, next);
    Dataflow dataflow = new Dataflow(manifest.program(), settings.hints());
    List<Queue<byte[]>> partials = new ArrayList<>();
    merger = new Merger(workers, partials, dataflow, roster);
    closer =
        windowing.isPaced()
            ? new Ticks(windows, merger, clock, host)
            : new Watermarks(windows, merger, clock, host, workers, roster, absence);
    try {
      startSessions(tee, terms);
      for (StreamTa ta : sessions) {
        Queue<byte[]> outbox = new ArrayDeque<>();
        partials.add(outbox);
        Instance instance = new Instance(ta, workers.isEmpty() ? host::publish : outbox::add);
        workers.add(new Worker(instance, dataflow, windows, settings, next, new Notes()));
      }
      hello(terms.grant().toByteArray());
      startedAt = clock.now();
      absence.onStart(startedAt);
      if (state != null) {
        resume(state);
      } else if (windowing.isPaced()) {
        closer.closeDue(patient);
      }
    } catch (EngineException | RuntimeException e) {
      sessions.forEach(StreamTa::close);
      throw e;
    }
    pool =
        Executors.newCachedThreadPool(
            task -> {
              Thread thread = new Thread(task, "propolis-stream-worker");
              thread.setDaemon(true);
              return thread;
            });
  }

  List<QueryEngine.Destination> destinations(String origin, String topic) {
    List<QueryEngine.Destination> destinations = new ArrayList<>(1);
    for (Source source : roster.sourcesOf(origin)) {
      if (source.filter.matches(topic)) {
        destinations.add(new QueryEngine.Destination(source.id, source.worker));
      }
    }
    return destinations;
  }

  /** Returns the futures of the batches that the TA has not had. */
  List<CompletableFuture<Void>> waitingBatches() {
    return workers.stream().flatMap(Worker::waitingBatches).toList();
  }

  void hello(byte[] grant) throws EngineException {
    for (int worker = 0; worker < workers.size(); worker++) {
      host.onHello(
          worker,
          Call.require(workers.get(worker).instance.call(Operation.hello(grant)), "its grant")
              .hello());
    }
    try {
      clock.onGrant(SignedGrant.parse(grant).verify(root));
    } catch (FormatException | NotAuthenticException e) {
      throw new EngineException(String.valueOf(e.getMessage()), e);
    }
  }

  void changeMembership(byte[] signed) throws EngineException, FormatException {
    for (Worker worker : workers) {
      Call.require(worker.instance.call(Operation.membership(signed)), "a membership");
    }
    roster.apply(Membership.read(signed), merger.next());
    membership = Bytes.copyOf(signed);
    roster.forgetBefore(merger.next());
  }

  void enqueue(
      long sourceId,
      String topic,
      byte[] envelope,
      long submittedAtNanos,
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
        .enqueue(source, new Source.Sealed(topic, envelope, submittedAtNanos, clock.now(), done));
  }

  /** Returns whether anything was done, so that another round may do more. */
  boolean round() throws EngineException, InterruptedException {
    List<Worker> stuck = workSideBySide();
    merger.importPartials();
    boolean closed = closer.closeDue(patient);
    if (closed) {
      host.onWindowsClosed(closer.delay());
    }
    boolean relieved = false;
    if (!closed) {
      for (Worker worker : stuck) {
        relieved |= worker.relieve(patient);
      }
    }
    boolean wasPatient = patient;
    if (closed || (patient && stuck.isEmpty() && !closer.waitsFromPatience())) {
      waitingSince = System.nanoTime();
      patient = true;
    } else if (System.nanoTime() - waitingSince > settings.patience().toNanos()) {
      patient = false;
    }
    boolean checkpoint = cadence.isCheckpointDue(roster.size()) && !merger.holdsReferences();
    if (checkpoint || cadence.isFlushDue()) {
      flush(checkpoint);
    }
    if (host.wantsSnapshot() && !merger.holdsReferences()) {
      host.onSnapshot(membership, save());
    }
    return closed
        || relieved
        || patient != wasPatient
        || workers.stream().anyMatch(worker -> worker.hasWork() && !stuck.contains(worker));
  }

  /** Returns how long it can rest if no task comes. */
  Duration idleWait() {

    return Duration.ofMillis(Math.max(1, Math.min(IDLE_WAIT, closer.millisUntilDue())));
  }

  /** Ends a tick before its time. */
  void tick() throws EngineException {
    merger.closeUpTo(merger.next(), false);
  }

  /** Stops waiting for sources that are behind. Returns whether any work was waiting for them. */
  boolean losePatience() {
    boolean waiting = patient && workers.stream().anyMatch(Worker::hasWork);
    patient &= !waiting;
    return waiting;
  }

  void flush(boolean checkpoint) throws EngineException {
    boolean possible = checkpoint && !merger.holdsReferences();
    merger.flush(possible);
    cadence.onFlushed(possible);
  }

  /** Whether every source has ended, and every result that they allow is out. */
  boolean isFinished() {
    return roster.isOverAt(merger.next());
  }

  Condition condition() {
    long now = clock.now();
    Map<String, String> bad = new HashMap<>();
    for (Source source : roster.all()) {
      if (source.fault != null && now - source.faultAt < FAULTS_SHOWN_FOR) {
        bad.put(source.principal, source.fault);
      }
    }
    return new Condition(
        absence.isLive(),
        roster.members(merger.next()).stream()
            .filter(
                source ->
                    !source.ended && now - Math.max(startedAt, source.heardAt) >= absence.bound())
            .map(source -> source.principal)
            .distinct()
            .sorted()
            .toList(),
        bad);
  }

  List<Answer.Usage> usage() throws EngineException {
    List<Answer.Usage> usage = new ArrayList<>();
    for (StreamTa ta : sessions) {
      usage.add(Call.require(Call.once(ta, Operation.usage()), "to tell its usage").usage());
    }
    return usage;
  }

  @Override
  public void close() {
    pool.shutdownNow();
    sessions.forEach(StreamTa::close);
  }

  private byte[] save() throws EngineException {
    List<RunState.OfWorker> states = new ArrayList<>();
    for (Worker worker : workers) {
      states.add(new RunState.OfWorker(worker.weights(), worker.instance.save()));
    }
    return new RunState(merger.next(), absence.isLive(), List.copyOf(roster.all()), states)
        .toByteArray();
  }

  private void resume(RunState state) throws EngineException {
    for (int index = 0; index < workers.size(); index++) {
      workers.get(index).instance.load(state.workers().get(index).chunks());
      workers.get(index).weights().putAll(state.workers().get(index).weights());
    }
    roster.restore(state.sources());
    absence.onResumed(startedAt, state.live());
    // Each has a checkpoint to send before it does anything else.
    for (Worker worker : workers) {
      worker.instance.output();
    }
    merger.flush(false);
  }

  private void startSessions(TeeContext tee, QueryEngine.Terms terms) throws EngineException {
    byte[] run = new byte[Operation.RUN_ID_SIZE];
    for (int worker = 0; worker < settings.workers(); worker++) {
      StreamTa ta = Instance.open(tee, terms.root());
      sessions.add(ta);
      Operation start =
          Operation.start(
              terms.identity().wrapped().toByteArray(),
              worker,
              settings.workers(),
              run,
              settings.arenaBytes(),
              terms.manifest().toByteArray(),
              terms.membership().toByteArray());
      run = Call.require(Call.once(ta, start), "to start").body();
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

  private final class Notes implements Worker.Listener {
    @Override
    public void onBatch(Source source, long progressBefore) {
      // Workers run side by side.
      synchronized (absence) {
        absence.onBatch(source, progressBefore, merger.next(), clock.now());
      }
    }

    @Override
    public void onBad(Source source, String cause) {
      source.fault = cause;
      source.faultAt = clock.now();
      source.heardAt = source.faultAt;
      onLoss("a message from " + source.principal + " is bad: " + cause);
    }

    @Override
    public void onLoss(String what) {
      host.onLoss(what);
    }
  }
}
