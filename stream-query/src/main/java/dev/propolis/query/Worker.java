package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.BROKEN_LOG;
import static dev.propolis.query.ViolationException.Kind.WRONG_DATAFLOW;
import static dev.propolis.query.ViolationException.Kind.WRONG_INPUT;
import static dev.propolis.query.ViolationException.Kind.WRONG_WINDOW;
import static dev.propolis.query.internal.manifest.Windowing.END;

import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.Kind;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Windowing;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One worker's sources and open windows, from its START or from a checkpoint on. */
final class Worker {
  final Dataflow dataflow;

  /** The first window whose close the replay sees. */
  final long firstWindow;

  /**
   * The window at which its moving averages last began anew, or negative if the log does not say.
   * With no window, the fingerprint of its last result.
   */
  long averagesFrom;

  /** That, as its checkpoint gave it. Empty if it is followed from its START. */
  OptionalLong firstAveragesFrom = OptionalLong.empty();

  private final Manifest manifest;
  private final Windowing windows;
  private final int index;
  private final int workers;
  private final Map<Integer, Source> sources = new LinkedHashMap<>();
  private final NavigableMap<Long, Integer> open = new TreeMap<>();
  private Membership membership;
  private long next;
  private long late;
  private long lastDrop;
  private @Nullable AuditRecord gap;

  private Worker(
      Manifest manifest, int index, int workers, Membership membership, long next, long nextId) {
    this.manifest = manifest;
    this.index = index;
    this.workers = workers;
    this.membership = membership;
    this.next = next;
    firstWindow = next;
    averagesFrom = next;
    windows = manifest.program().windows();
    dataflow = new Dataflow(manifest.program(), nextId);
  }

  static Worker start(Manifest manifest, int index, int workers, Membership first) {
    Worker worker =
        new Worker(
            manifest,
            index,
            workers,
            first,
            manifest.program().windows().firstFrom(first.from()),
            1);
    worker.admit(first, 0);
    return worker;
  }

  /** {@code records} are a CHECKPOINT, and the SOURCE and WINDOW records that it announces. */
  static Worker restore(
      Manifest manifest,
      int index,
      List<AuditRecord> records,
      Membership membership,
      List<Membership.Source> former,
      long nextId)
      throws ViolationException {
    AuditRecord head = records.get(0);
    Worker worker =
        new Worker(
            manifest,
            index,
            (int) head.get(Field.WORKERS),
            membership,
            head.get(Field.NEXT),
            nextId);
    worker.late = Long.MIN_VALUE;
    worker.lastDrop = head.time();
    worker.averagesFrom = head.has(Field.AVERAGES_FROM) ? head.get(Field.AVERAGES_FROM) : -1;
    worker.firstAveragesFrom = OptionalLong.of(worker.averagesFrom);
    Map<Integer, Membership.Source> signed = new HashMap<>();
    Stream.concat(former.stream(), worker.owned(membership))
        .forEach(each -> signed.put(each.id(), each));
    for (AuditRecord record : records.subList(1, records.size())) {
      if (record.kind() == Kind.SOURCE) {
        int id = (int) record.get(Field.SOURCE);
        Membership.Source source =
            signed.computeIfAbsent(id, unknown -> new Membership.Source(id, -1, "source " + id));
        worker.sources.put(id, new Source(source, manifest, record));
      } else {
        worker.open.put(record.get(Field.WINDOW), (int) record.get(Field.STATUS));
      }
    }
    Set<Integer> staying =
        worker.sources.values().stream()
            .filter(each -> each.until() == END)
            .map(each -> each.id)
            .collect(Collectors.toSet());
    if (!staying.equals(
            worker.owned(membership).map(Membership.Source::id).collect(Collectors.toSet()))
        && worker.next < END) {
      throw new ViolationException(
          WRONG_INPUT,
          "a checkpoint of worker "
              + index
              + " has other sources than membership "
              + membership.version());
    }
    return worker;
  }

  /** Worker 0's checkpoint may have more open windows, which partials have opened. */
  void checkAgainst(Worker checkpoint) throws ViolationException {
    if (!dataflow.isIdle()
        || next != checkpoint.next
        || (index == 0 && checkpoint.averagesFrom >= 0 && averagesFrom != checkpoint.averagesFrom)
        || membership.version() != checkpoint.membership.version()
        || sources.size() != checkpoint.sources.size()
        || !checkpoint.open.entrySet().containsAll(open.entrySet())
        || !sources.values().stream()
            .allMatch(
                each ->
                    checkpoint.sources.containsKey(each.id)
                        && each.agreesWith(checkpoint.sources.get(each.id)))) {
      throw new ViolationException(
          BROKEN_LOG, "a checkpoint of worker " + index + " does not follow from its records");
    }
  }

  long next() {
    return next;
  }

  void apply(Membership newer, long time) throws ViolationException {
    if (newer.version() != membership.version() + 1) {
      throw new ViolationException(
          WRONG_INPUT, "membership " + newer.version() + " follows " + membership.version());
    }
    Set<Integer> staying = owned(newer).map(Membership.Source::id).collect(Collectors.toSet());
    for (Source source : sources.values()) {
      if (source.until() == END && !staying.contains(source.id)) {
        source.drop(windows.boundary(newer, next));
        lastDrop = time;
      }
    }
    admit(newer, membership.nextId());
    membership = newer;
    forget();
  }

  void gap(AuditRecord record) {
    gap = record;
  }

  /** {@code released} is the first window whose result has yet to leave worker 0. */
  void ingress(AuditRecord record, long released) throws ViolationException {
    Source source = sourceOf(record);
    long first =
        source.ingest(record, gap != null && gap.get(Field.SOURCE) == source.id ? gap : null, next);
    gap = null;
    source.noteArrival(record, manifest.deployment().silence().toMillis(), released);
    late += record.get(Field.LATE);
    dataflow.ingest(record, source.stream, first, source.until());
  }

  void reject(AuditRecord record) throws ViolationException {
    sourceOf(record).onRejected();
  }

  void segment(AuditRecord record) throws ViolationException {
    dataflow.segment(record, next, openWindowOf(record) != Status.COMPLETE);
  }

  /** The TA has taken it through all its steps at once. */
  void smallSegment(AuditRecord record) throws ViolationException {
    if (openWindowOf(record) != Status.COMPLETE) {
      throw new ViolationException(
          WRONG_DATAFLOW,
          "window " + record.get(Field.WINDOW) + " takes events after it has failed");
    }
    dataflow.cut(record, next);
  }

  void fail(long window, int status) {
    if (window >= next) {
      open.merge(window, status, (before, now) -> before == Status.COMPLETE ? now : before);
    }
    dataflow.fail(window);
  }

  Closure close(long first, long last) throws ViolationException {
    if (first != next || last > windows.last()) {
      throw new ViolationException(
          WRONG_WINDOW,
          "worker " + index + " closes window " + first + " when " + next + " is next");
    }
    if (last > first
        && (!open.headMap(last, true).isEmpty()
            || !sources.values().stream().allMatch(each -> each.alikeIn(first, last)))) {
      throw new ViolationException(
          WRONG_WINDOW,
          "windows " + first + " to " + last + " close as one, but are not empty and alike");
    }
    dataflow.close(last);
    Integer status = open.remove(first);
    Closure closure =
        new Closure(
            first,
            last,
            coverage(last),
            status != null,
            status == null ? Status.COMPLETE : status,
            membership.version(),
            late);
    next = last + 1;
    late = 0;
    sources.values().forEach(Source::onClose);
    forget();
    return closure;
  }

  Coverage coverage(long window) {
    return Coverage.of(sources.values(), window, lastDrop);
  }

  /** Returns the window's status. */
  private int openWindowOf(AuditRecord segment) {
    return open.computeIfAbsent(segment.get(Field.WINDOW), window -> Status.COMPLETE);
  }

  private Source sourceOf(AuditRecord record) throws ViolationException {
    long id = record.get(Field.SOURCE);
    Source source = id > Integer.MAX_VALUE ? null : sources.get((int) id);
    if (source == null) {
      throw new ViolationException(
          WRONG_INPUT,
          "worker " + index + " takes a batch from " + id + ", which is not its source");
    }
    return source;
  }

  private void admit(Membership version, int firstNewId) {
    long from = windows.boundary(version, next);
    owned(version)
        .filter(source -> source.id() >= firstNewId)
        .forEach(source -> sources.put(source.id(), new Source(source, manifest, from)));
  }

  private Stream<Membership.Source> owned(Membership version) {
    return version.sources().stream().filter(source -> source.id() % workers == index);
  }

  private void forget() {
    sources.values().removeIf(source -> next >= source.until());
  }
}
