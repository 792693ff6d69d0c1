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
    merger = new Merger(workers, partials, dataflow);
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
        closeTicks();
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
    return roster.sourcesOf(origin).stream()
        .filter(source -> source.filter.matches(topic))
        .map(source -> new QueryEngine.Destination(source.id, source.worker))
        .toList();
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
    roster.apply(Membership.read(signed), next());
    membership = Bytes.copyOf(signed);
    roster.forgetBefore(next());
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
    boolean closed = windows.windowing().isPaced() ? closeTicks() : closeWindows();
    if (closed) {
      host.onWindowsClosed(
          windows.windowing().isPaced()
              ? Duration.ofMillis(Math.max(0, clock.now() - windows.start(next())))
              : Duration.ofNanos(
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
    if (host.wantsSnapshot() && !holdsReferences()) {
      host.onSnapshot(membership, save());
    }
    return closed
        || relieved
        || patient != wasPatient
        || workers.stream().anyMatch(worker -> worker.hasWork() && !stuck.contains(worker));
  }

  /** Returns how long it can rest if no task comes. */
  Duration idleWait() {
    long untilTick =
        windows.windowing().isPaced()
            ? windows.windowing().end(next()) - clock.now()
            : Long.MAX_VALUE;
    return Duration.ofMillis(Math.max(1, Math.min(IDLE_WAIT, untilTick)));
  }

  /** Ends a tick before its time. */
  void tick() throws EngineException {
    merger.closeUpTo(next(), false);
    roster.forgetBefore(next());
  }

  /** Stops waiting for sources that are behind. Returns whether any work was waiting for them. */
  boolean losePatience() {
    boolean waiting = patient && workers.stream().anyMatch(Worker::hasWork);
    patient &= !waiting;
    return waiting;
  }

  void flush(boolean checkpoint) throws EngineException {
    boolean possible = checkpoint && !holdsReferences();
    merger.flush(possible);
    cadence.onFlushed(possible);
  }

  /** Whether every source has ended, and every result that they allow is out. */
  boolean isFinished() {
    return roster.isOverAt(next());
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
        roster.members(next()).stream()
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
    return new RunState(next(), absence.isLive(), List.copyOf(roster.all()), states).toByteArray();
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

  /** While it catches up after a restart, the ticks that it has missed let the rows out faster. */
  private boolean closeTicks() throws EngineException {
    long due =
        Math.min(
            windows.passedBy(clock.now()), host.isBehind() && next() > 0 ? next() : windows.last());
    if (due < next() || holdsReferences()) {
      return false;
    }
    merger.closeUpTo(due, false);
    roster.forgetBefore(next());
    return true;
  }

  private boolean closeWindows() throws EngineException {
    long before = next();
    long unfinished = workers.stream().mapToLong(Worker::firstUnfinishedWindow).min().orElseThrow();
    boolean behind = host.isBehind();
    // A source that has been dropped is not awaited, though its last batches may be among those to
    // come.
    long ready = Math.min(unfinished - 1, behind ? roster.passedByDropped() : windows.last());
    while (true) {
      boolean jammed = workers.stream().anyMatch(Worker::isJammed);
      long overdue = absence.overdue(roster.members(next()), clock.now());
      if (jammed) {
        overdue = Math.min(next() + StreamTa.MAX_OPEN_WINDOWS / 2, absence.allowed(clock.now()));
      }
      long limit = Math.min(ready, roster.closable(next(), patient, mayLeaveOut()));
      boolean givingUp = limit < next();
      if (givingUp) {
        limit =
            behind && !jammed
                ? -1
                : Math.min(Math.min(ready, overdue), roster.sameMembersTo(next()));
      }
      if (limit < next()) {
        return next() > before;
      }
      merger.closeUpTo(limit, givingUp);
      roster.forgetBefore(next());
    }
  }

  private boolean mayLeaveOut() {
    return !absence.isWaitingForReturns(clock.now());
  }

  /** A source that floods the query keeps its worker busy, and must not be awaited for ever. */
  private boolean onlyPatienceHoldsNext() {
    return windows.minSources() > 0 && roster.closable(next(), false, mayLeaveOut()) >= next();
  }

  private boolean holdsReferences() {
    return workers.stream().anyMatch(Worker::holdsReferences);
  }

  private long next() {
    return workers.get(0).next();
  }

  private final class Notes implements Worker.Listener {
    @Override
    public void onBatch(Source source, long progressBefore) {
      // Workers run side by side.
      synchronized (absence) {
        absence.onBatch(source, progressBefore, next(), clock.now());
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
