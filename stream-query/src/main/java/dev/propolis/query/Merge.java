package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.WRONG_DATAFLOW;
import static dev.propolis.query.ViolationException.Kind.WRONG_INPUT;
import static dev.propolis.query.ViolationException.Kind.WRONG_RESULT;
import static dev.propolis.query.ViolationException.Kind.WRONG_WINDOW;

import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.audit.OutputMessage.Heading;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Windowing;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Worker 0's judgement of a run of windows, from its close to its egress. */
final class Merge {
  /** A new grant between a close and its message can put the TA's time back a little. */
  private static final long CLOCK_ERROR = 5000;

  private final Program program;
  private final long first;
  private final long last;
  private final List<Closure> closures;
  private final Coverage coverage;
  private final Arrival trigger;
  private final long notBefore;
  private final boolean hasEvents;
  private int status;
  private boolean gathered;

  /**
   * {@code closures} has worker 0's, and then that of each other worker which covers it.
   *
   * @param closedAt by the TA's time, or 0 if its version gives up on no source
   */
  Merge(Manifest manifest, List<Closure> closures, AuditRecord close, long closedAt)
      throws ViolationException {
    this.closures = closures;
    program = manifest.program();
    first = closures.get(0).first();
    last = closures.get(0).last();
    coverage = Coverage.combine(closures.stream().map(Closure::coverage).toList());
    Windowing windows = manifest.program().windows();
    // A tick waits for nobody.
    Arrival allowed =
        windows.isPaced() ? null : coverage.trigger(windows.end(first), manifest.deployment());
    boolean givesUp =
        !windows.isPaced()
            && (allowed == null
                || (last > first
                    && coverage.trigger(windows.end(last), manifest.deployment()) == null));
    if (givesUp
        && (closedAt == 0 || closedAt + CLOCK_ERROR < windows.end(last) + manifest.bound())) {
      throw new ViolationException(
          WRONG_WINDOW,
          "window " + last + " closes before its watermarks" + coverage.awaited(program));
    }
    // Version 1 has let any watermark pass, however far ahead.
    notBefore = closedAt == 0 ? 0 : coverage.notBefore(windows);
    trigger = allowed == null ? Arrival.at(close.time()) : allowed;
    hasEvents = closures.stream().anyMatch(Closure::hasSegments);
    status = (int) close.get(Field.STATUS);
    gathered = close.get(Field.OUTPUTS) > 0;
    List<Integer> failures =
        closures.stream().map(Closure::failure).filter(Status::isFailure).toList();
    if ((!windows.isPaced() && coverage.isIncomplete(manifest.quorum()))
        ? status != Status.INCOMPLETE
        : failures.isEmpty() ? status != Status.COMPLETE : !failures.contains(status)) {
      throw new ViolationException(
          WRONG_RESULT,
          "window " + first + " closes with a status that its sources and steps do not give");
    }
    if (status == Status.COMPLETE
        ? !gathered && (hasEvents || program.runsWhenEmpty())
        : gathered) {
      throw new ViolationException(
          WRONG_DATAFLOW,
          "window " + first + " must run its steps exactly if it is complete and has events");
    }
    Optional<Source> twice = gathered && hasEvents ? coverage.includedTwice() : Optional.empty();
    if (twice.isPresent()) {
      throw new ViolationException(
          WRONG_INPUT, "window " + first + " includes " + twice.get().name(program) + " twice");
    }
  }

  void fail(long window, int failure) {
    if (window == first && status == Status.COMPLETE) {
      status = failure;
      gathered = false;
    }
  }

  /** A tick lacks only the rows of the events that had no value. */
  private boolean keepsOtherRows(long fault) {
    return program.windows().isPaced()
        && (fault == Status.OVERFLOW || fault == Status.DIVISION_BY_ZERO);
  }

  Release release(AuditRecord egress, long averagesFrom) throws ViolationException {
    // The host must not learn that a window has failed for its values, so its steps run to the end.
    boolean failedUnseen = gathered && Status.isFailure(egress.get(Field.STATUS));
    if ((egress.get(Field.STATUS) != status && !failedUnseen)
        || gathered != (egress.get(Field.INPUT) != 0)) {
      throw new ViolationException(
          WRONG_RESULT,
          "the egress of window " + first + " does not follow from its close and steps");
    }
    // A close that covers several of worker 0's counts its late events in the first of them.
    List<Long> late =
        closures.stream().filter(each -> each.first() == first).map(Closure::late).toList();
    List<Source> leftOut = coverage.sources(Source::isLeftOut);
    return new Release(
        new Heading(
            first,
            last,
            (int) egress.get(Field.STATUS),
            closures.stream().mapToInt(Closure::version).min().orElseThrow(),
            Collections.min(late) < 0 ? -1 : late.stream().mapToLong(count -> count).sum(),
            leftOut.stream().map(source -> source.id).toList()),
        leftOut.stream().map(source -> source.name(program)).toList(),
        gathered && (!failedUnseen || keepsOtherRows(egress.get(Field.STATUS))),
        hasEvents,
        !hasEvents
            && !program.windows().isPaced()
            && !coverage.hasProgressPast(first, program.windows())
            && coverage.isOverAt(last + 1, program.windows()),
        coverage.includedDigest(),
        averagesFrom,
        coverage.faults(program),
        Duration.ofMillis(egress.time() - trigger.time()),
        trigger.sentAt() == Arrival.UNKNOWN
            ? Optional.empty()
            : Optional.of(Instant.ofEpochMilli(trigger.sentAt())),
        trigger.sentAt() == Arrival.UNKNOWN && trigger.watermark() > 0,
        Instant.ofEpochMilli(notBefore));
  }
}
