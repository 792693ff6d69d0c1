package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.BROKEN_LOG;
import static dev.propolis.query.ViolationException.Kind.DELAYED;
import static dev.propolis.query.ViolationException.Kind.SILENT;
import static dev.propolis.query.ViolationException.Kind.WRONG_DATAFLOW;
import static dev.propolis.query.ViolationException.Kind.WRONG_WINDOW;
import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.LogSegment;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Windowing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The logs of one run's workers. After a violation it is of no further use. */
final class Replay {
  private final Manifest manifest;
  private final Memberships memberships;
  private final boolean fromStart;
  private final NavigableMap<Integer, WorkerLog> logs = new TreeMap<>();
  private final WorkerLog merger;
  private @Nullable Merge merge;
  private long released;

  /** That of the message that is being replayed. */
  private long fingerprint;

  private long firstClock = -1;
  private long records;

  /** What turns the time of the current segment's records into the epoch's, if it may give up. */
  private OptionalLong epoch = OptionalLong.empty();

  /** Unless it is {@code fromStart}, it vouches for nothing before a checkpoint of each worker. */
  Replay(Manifest manifest, Memberships memberships, boolean fromStart) {
    this.manifest = manifest;
    this.memberships = memberships;
    this.fromStart = fromStart;
    merger = log(0);
  }

  /** Replays a message's records, and returns the result that they vouch for. */
  Optional<Release> replay(OutputMessage message) throws ViolationException, FormatException {
    firstClock = firstClock < 0 ? message.clock() : firstClock;
    fingerprint = Ticks.fingerprint(message);
    Release release = null;
    for (byte[] encoded : message.segments()) {
      LogSegment segment = LogSegment.decode(encoded);
      WorkerLog log = log(segment.worker());
      log.enter(segment, fromStart);
      epoch =
          segment.version() >= 2
              ? OptionalLong.of(message.sentAt().toEpochMilli() - message.clock())
              : OptionalLong.empty();
      log.heardAt = message.clock();
      records += segment.records().size();
      for (AuditRecord record : segment.records()) {
        Worker worker = log.take(record, message.index());
        Release made = worker == null ? null : apply(log, worker, record);
        if (made != null && release != null) {
          throw log.broken("one message has two results");
        }
        release = made == null ? release : made;
      }
    }
    if (merger.workers > 0
        && logs.values().stream()
            .anyMatch(
                log ->
                    log.index >= merger.workers
                        || (log.workers != 0 && log.workers != merger.workers))) {
      throw new ViolationException(BROKEN_LOG, "the workers do not agree on their number");
    }
    return Optional.ofNullable(release);
  }

  long records() {
    return records;
  }

  /** Returns the first window whose result it can vouch for, once it follows every worker. */
  OptionalLong firstWindow() {
    List<Worker> workers =
        logs.values().stream().map(log -> log.worker).filter(Objects::nonNull).toList();
    return merger.workers == 0 || workers.size() < merger.workers
        ? OptionalLong.empty()
        : workers.stream().mapToLong(worker -> worker.firstWindow).max();
  }

  /** Returns the first window whose result has not left the TA. */
  long pending() {
    Closure closed = merger.closed;
    return closed != null ? closed.first() : merger.worker == null ? 0 : merger.worker.next();
  }

  /** Whether any worker began from a snapshot, as far as the replay has seen. */
  boolean wasLoaded() {
    return logs.values().stream().anyMatch(log -> log.wasLoaded);
  }

  /**
   * Returns the fingerprint of the last result before the checkpoint at which it began, if it did.
   * That need not be a snapshot's: the host can also keep back the first messages of a run.
   */
  OptionalLong ancestor() {
    return merger.worker == null ? OptionalLong.empty() : merger.worker.firstAveragesFrom;
  }

  /** Whether all sources have ended, and every result that they allow is out. */
  boolean isOver() {
    Windowing windows = manifest.program().windows();
    Coverage coverage = pendingCoverage();
    return pending() > windows.last()
        || (coverage != null && coverage.isOverAt(pending(), windows));
  }

  /** Returns the latest message from which a new replay would vouch for every result to come. */
  long startingPoint() {
    long message = Long.MAX_VALUE;
    for (WorkerLog log : logs.values()) {
      Map.Entry<Long, Long> start = log.starts.floorEntry(pending());
      if (start == null) {
        return 0;
      }
      log.starts.headMap(start.getKey()).clear();
      message = Math.min(message, start.getValue());
    }
    return message;
  }

  /** Refuses a run that goes on while a worker is silent, or while a result is overdue. */
  void checkProgress(long clock, Duration maxDelay, Duration maxSilence) throws ViolationException {
    for (int index = 0; index < Math.max(1, merger.workers); index++) {
      if (clock - Math.max(firstClock, log(index).heardAt) > maxSilence.toMillis()) {
        throw new ViolationException(
            SILENT,
            "worker " + index + " has sent no log for more than " + maxSilence.toMillis() + " ms");
      }
    }
    Coverage coverage = pendingCoverage();
    Windowing windows = manifest.program().windows();
    Arrival trigger =
        coverage == null ? null : coverage.trigger(windows.end(pending()), manifest.deployment());
    if (trigger != null && clock - trigger.time() > maxDelay.toMillis()) {
      throw new ViolationException(
          DELAYED,
          "the window at %s could close %d ms ago, and has no result yet"
              .formatted(Instant.ofEpochMilli(windows.start(pending())), clock - trigger.time()));
    }
  }

  /** Returns a clause that names some of the sources which hold the pending window open. */
  String awaited() {
    Coverage coverage = pendingCoverage();
    return coverage == null ? "" : coverage.awaited(manifest.program());
  }

  private @Nullable Coverage pendingCoverage() {
    long window = pending();
    if (window < firstWindow().orElse(Long.MAX_VALUE)
        || window > manifest.program().windows().last()) {
      return null;
    }
    List<Coverage> parts = new ArrayList<>();
    for (WorkerLog log : logs.values()) {
      log.closures.removeIf(closure -> closure.last() < window);
      Closure closure = log.closures.peek();
      parts.add(closure != null ? closure.coverage() : requireNonNull(log.worker).coverage(window));
    }
    return Coverage.combine(parts);
  }

  private @Nullable Release apply(WorkerLog log, Worker worker, AuditRecord record)
      throws ViolationException {
    switch (record.kind()) {
      case RUN -> worker.dataflow.run(record);
      case SEGMENT -> worker.segment(record);
      case SMALL_SEGMENT -> worker.smallSegment(record);
      case INGRESS -> worker.ingress(record, released);
      case GAP -> worker.gap(record);
      case REJECT -> worker.reject(record);
      case MEMBERSHIP -> worker.apply(memberships.get(record.get(Field.VERSION)), record.time());
      case FAIL -> fail(log, worker, record);
      case IMPORT -> imported(log, record);
      case CLOSE -> close(log, worker, record);
      case EGRESS -> {
        return egress(log, worker, record);
      }
      default -> throw log.broken("a record stands outside its checkpoint");
    }
    return null;
  }

  private void fail(WorkerLog log, Worker worker, AuditRecord record) throws ViolationException {
    long window = record.get(Field.WINDOW);
    long status = record.get(Field.STATUS);
    if (!Status.isFailure(status)
        || (window < worker.next() && (log.closed == null || log.closed.first() != window))) {
      throw new ViolationException(
          WRONG_WINDOW, "window " + window + " fails after its result, or with no cause");
    }
    worker.fail(window, (int) status);
    if (log.index == 0 && merge != null) {
      merge.fail(window, (int) status);
    }
  }

  private void imported(WorkerLog log, AuditRecord record) throws ViolationException {
    long index = record.get(Field.WORKER);
    if (log.index != 0 || index == 0 || index >= merger.workers) {
      throw log.broken("it imports from worker " + index);
    }
    WorkerLog other = log((int) index);
    long first = record.get(Field.WINDOW);
    boolean known = fromStart || (other.worker != null && first >= other.worker.firstWindow);
    if (known
        && (other.closed != null
            || other.closures.stream()
                .noneMatch(each -> each.first() == first && each.last() == record.lastWindow()))) {
      throw new ViolationException(
          WRONG_DATAFLOW,
          "window " + first + " is imported from worker " + index + ", which has not let it out");
    }
    other.importedUntil = record.lastWindow() + 1;
  }

  private void close(WorkerLog log, Worker worker, AuditRecord record) throws ViolationException {
    if (log.closed != null) {
      throw new ViolationException(
          WRONG_WINDOW, "window " + log.closed.first() + " is closed, and gives no result");
    }
    Closure closure = worker.close(record.get(Field.WINDOW), record.lastWindow());
    if (merger.worker == null) {
      // Worker 0 takes a close only after it has used up the last, and its egress is not replayed.
      log.closures.clear();
      log.starts.headMap(requireNonNull(log.starts.floorKey(closure.first()))).clear();
    }
    log.closed = closure;
    log.closures.add(closure);
    if (log.index != 0) {
      return;
    }
    if (record.get(Field.OUTPUTS) > 0) {
      worker.dataflow.gather(closure.first(), record.get(Field.OUTPUTS));
    }
    if (fromStart || closure.first() >= firstWindow().orElse(Long.MAX_VALUE)) {
      merge =
          new Merge(
              manifest,
              covering(closure),
              record,
              epoch.isPresent() ? epoch.getAsLong() + record.time() : 0);
    }
  }

  private List<Closure> covering(Closure own) throws ViolationException {
    List<Closure> all = new ArrayList<>(List.of(own));
    for (int index = 1; index < merger.workers; index++) {
      WorkerLog other = log(index);
      other.closures.removeIf(closure -> closure.last() < own.first());
      Closure closure = other.closures.peek();
      // An import that precedes worker 0's checkpoint is not replayed, but the TA has made it.
      boolean imported =
          other.importedUntil > own.last() || (!fromStart && other.importedUntil == 0);
      if (closure == null
          || closure.first() > own.first()
          || closure.last() < own.last()
          || !imported) {
        throw new ViolationException(
            WRONG_DATAFLOW,
            "window " + own.first() + " closes without the part of worker " + index);
      }
      all.add(closure);
    }
    return all;
  }

  private @Nullable Release egress(WorkerLog log, Worker worker, AuditRecord record)
      throws ViolationException {
    Closure closed = log.closed;
    if (closed == null
        || closed.first() != record.get(Field.WINDOW)
        || closed.last() != record.lastWindow()) {
      throw new ViolationException(
          WRONG_WINDOW,
          "window " + record.get(Field.WINDOW) + " is let out, but is not the one that closed");
    }
    log.closed = null;
    if (record.get(Field.INPUT) != 0) {
      worker.dataflow.egress(record.get(Field.INPUT), closed.first());
    }
    if (log.index != 0) {
      return null;
    }
    released = closed.last() + 1;
    long averagesFrom = worker.averagesFrom;
    worker.averagesFrom =
        manifest.program().windows().isPaced()
            ? fingerprint
            : record.get(Field.STATUS) == Status.COMPLETE ? averagesFrom : released;
    logs.values().forEach(each -> each.closures.removeIf(closure -> closure.last() < released));
    Merge finished = merge;
    merge = null;
    return finished == null ? null : finished.release(record, averagesFrom);
  }

  private WorkerLog log(int index) {
    return logs.computeIfAbsent(index, unused -> new WorkerLog(index, manifest, memberships));
  }
}
