package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.BROKEN_LOG;

import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.Kind;
import dev.propolis.query.internal.audit.LogSegment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import dev.propolis.query.internal.manifest.Windowing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One worker's segments in order. It finds where a replay can begin, and checks checkpoints. */
final class WorkerLog {
  private static final int MAX_WORKERS = 16;
  private static final int MAX_CHECKPOINT_RECORDS = 1 << 16;

  final int index;

  /** The closes that worker 0 has yet to use up. */
  final Deque<Closure> closures = new ArrayDeque<>();

  /** For each first open window, the message in which the last checkpoint with it began. */
  final NavigableMap<Long, Long> starts = new TreeMap<>();

  @Nullable Worker worker;

  /** The close whose egress is yet to come. */
  @Nullable Closure closed;

  long importedUntil;
  long heardAt;
  int workers;

  /** Whether the worker began from a snapshot. */
  boolean wasLoaded;

  private final Manifest manifest;
  private final Memberships memberships;
  private final List<AuditRecord> checkpoint = new ArrayList<>();
  private long checkpointMessage;
  private long segments;
  private long time;
  private long nextId;

  WorkerLog(int index, Manifest manifest, Memberships memberships) {
    this.index = index;
    this.manifest = manifest;
    this.memberships = memberships;
  }

  void enter(LogSegment segment, boolean fromRunStart) throws ViolationException {
    if (((segments > 0 || fromRunStart) && segment.index() != segments + 1)
        || (worker != null && worker.dataflow.nextId() != segment.nextId())) {
      throw broken("segment " + segment.index() + " does not follow " + segments);
    } else if (segment.index() == 1 && (segment.records().isEmpty() || !begins(segment))) {
      throw broken("it does not begin with a start");
    }
    wasLoaded |= segment.index() == 1 && segment.records().get(0).kind() == Kind.CHECKPOINT;
    segments = segment.index();
    nextId = segment.nextId();
  }

  /** Returns the worker that the record is for, or null if it has been dealt with here. */
  @Nullable Worker take(AuditRecord record, long message) throws ViolationException {
    if (record.time() < time) {
      throw broken("its time runs backwards");
    }
    time = record.time();
    if (record.kind() == Kind.CHECKPOINT || !checkpoint.isEmpty()) {
      collect(record, message);
    } else if (record.kind() == Kind.START) {
      if (worker != null || segments != 1) {
        throw broken("it starts twice");
      }
      worker =
          Worker.start(manifest, index, count(record), memberships.get(record.get(Field.VERSION)));
      starts.put(worker.next(), message);
    } else {
      // A checkpoint takes no id, so the segment's own is right once its earlier records are added.
      nextId += idsTaken(record);
      return worker;
    }
    return null;
  }

  private static boolean begins(LogSegment segment) {
    Kind kind = segment.records().get(0).kind();
    return kind == Kind.START || (kind == Kind.CHECKPOINT && segment.version() >= 2);
  }

  private long idsTaken(AuditRecord record) {
    Program program = manifest.program();
    return switch (record.kind()) {
      case INGRESS, SEGMENT -> 1;
      case CLOSE -> record.get(Field.OUTPUTS);
      case RUN ->
          record.node() >= program.streams().size()
                  && record.node() < program.nodes()
                  && program.step(record.node()).phase() == Step.Phase.FOLD
              ? 0
              : 1;
      default -> 0;
    };
  }

  private void collect(AuditRecord record, long message) throws ViolationException {
    checkpointMessage = checkpoint.isEmpty() ? message : checkpointMessage;
    checkpoint.add(record);
    AuditRecord head = checkpoint.get(0);
    int place = checkpoint.size() - 1;
    long announced = head.get(Field.SOURCES) + head.get(Field.WINDOWS);
    if (announced > MAX_CHECKPOINT_RECORDS
        || closed != null
        || (place > 0
            && record.kind() != (place <= head.get(Field.SOURCES) ? Kind.SOURCE : Kind.WINDOW))) {
      throw broken("a checkpoint is not whole, or interrupts a result");
    }
    if (place == announced) {
      count(head);
      boolean hasLeavers =
          checkpoint.stream()
              .anyMatch(
                  each -> each.kind() == Kind.SOURCE && each.get(Field.UNTIL) != Windowing.END);
      List<Membership.Source> former =
          worker == null && hasLeavers ? memberships.everySource() : List.of();
      Worker stated =
          Worker.restore(
              manifest,
              index,
              checkpoint,
              memberships.get(head.get(Field.VERSION)),
              former,
              nextId);
      checkpoint.clear();
      if (worker == null) {
        worker = stated;
      } else {
        worker.checkAgainst(stated);
      }
      starts.put(stated.next(), checkpointMessage);
    }
  }

  private int count(AuditRecord record) throws ViolationException {
    long stated = record.get(Field.WORKERS);
    if (stated <= index || stated > MAX_WORKERS || (workers != 0 && workers != stated)) {
      throw broken("it is not one of " + stated + " workers");
    }
    workers = (int) stated;
    return workers;
  }

  ViolationException broken(String cause) {
    return new ViolationException(BROKEN_LOG, "the log of worker " + index + ": " + cause);
  }
}
