package dev.propolis.query;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Program;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Gives each window once and in order, however many runs of the TA report it. */
final class WindowSequence {
  /** A longer run of empty windows stays one result, even if the query has rows for them. */
  private static final int MAX_SPELLED_OUT = 1000;

  /** The watermarks of live sources begin at most this far before the deployment. */
  private static final long LIVE_SLACK = 60_000;

  private final Manifest manifest;
  private final Repeats repeats;
  private final @Nullable Ticks ticks;
  private final FaultTally tally = new FaultTally();

  /** Negative before the first checkpoint. */
  private long next = -1;

  /** Whether it has followed the TA from 1970, and has yet to give a result. */
  private boolean isLeading;

  private Bytes completeIn = Journal.NO_RUN;

  WindowSequence(Manifest manifest) {
    this.manifest = manifest;
    repeats = new Repeats(manifest.program().width());
    ticks = manifest.program().windows().isPaced() ? new Ticks(manifest.program()) : null;
  }

  byte[] save(Journal journal) {
    return journal.save(manifest, next, completeIn);
  }

  /** {@code ancestor} is that of the saved messages, and was dealt with before they were saved. */
  void resume(Journal.Saved saved, OptionalLong ancestor) {
    if (ticks != null) {
      ancestor.ifPresent(ticks::note);
    }
    next = saved.nextWindow();
    isLeading = next == 0;
    completeIn = saved.completeIn();
  }

  /** Notes a run that has not begun from a snapshot. */
  void onFreshRun() {
    tally.restart();
  }

  /** Notes a result that was given before the verifier's state was saved. */
  void recall(Run.Result verified, OutputMessage message) throws ViolationException {
    if (ticks == null) {
      compare(verified);
    } else {
      var unused = ticks.news(verified, message);
    }
    var unused = tally.news(verified.release());
  }

  /** Says at once what lies before a checkpoint, since no later result need ever come. */
  List<WindowResult> joinAt(long window) {
    if (next < 0 && window <= manifest.program().windows().last()) {
      next = window;
      isLeading = window == 0;
    }
    return missingBefore(window);
  }

  /**
   * Says that rows may be missing, if a run of ticks goes on from a result that never came here.
   */
  List<WindowResult> goOnFrom(OptionalLong ancestor) {
    boolean isUnknown = ticks != null && ancestor.isPresent() && ticks.note(ancestor.getAsLong());
    return isUnknown && next > 0
        ? List.of(new WindowResult(manifest, next - 1, next - 1, null, List.of(), false))
        : List.of();
  }

  /** A new run reports the windows of earlier ones again, which are not given twice. */
  List<WindowResult> deliver(Run.Result verified, OutputMessage message, boolean stale)
      throws ViolationException {
    if (ticks != null) {
      return deliverTick(ticks.news(verified, message), stale);
    }
    boolean complete = compare(verified);
    Bytes lineage = lineageOf(verified.release(), message.run());
    long last = verified.heading().last();
    List<WindowResult> results = new ArrayList<>(missingBefore(verified.heading().first()));
    long first = Math.max(next, verified.heading().first());
    if (!verified.release().hasEvents()) {
      boolean isWhole = complete && verified.release().leftOut().isEmpty();
      first =
          Math.max(
              first, Math.min(firstToTell(), isWhole || !isOfARecording(last) ? last + 1 : last));
    }
    if (first <= last && complete && breaksAverages(lineage)) {
      results.add(missing(first, first));
      first++;
    }
    if (first > last) {
      isLeading |= next < 0;
      next = isLeading ? Math.max(next, last + 1) : next;
      tally.skip(verified.release());
      return results;
    }
    List<SourceFaults> faults = tally.news(verified.release());
    boolean oneByOne =
        last - first < MAX_SPELLED_OUT
            && !verified.release().isLast()
            && verified.parts().stream().anyMatch(ByteBuffer::hasRemaining);
    for (; oneByOne && first < last; first++, faults = List.of()) {
      results.add(new WindowResult(manifest, first, first, verified, faults, stale));
    }
    results.add(new WindowResult(manifest, first, last, verified, faults, stale));
    passTo(first, last);
    completeIn = complete && next > last ? lineage : Journal.NO_RUN;
    return results;
  }

  /** A tick that comes again can have other rows, so none is left out. */
  private List<WindowResult> deliverTick(Run.Result verified, boolean stale) {
    long last = verified.heading().last();
    List<WindowResult> results = new ArrayList<>(missingBefore(verified.heading().first()));
    long first = Math.min(last, Math.max(verified.heading().first(), firstToTell()));
    results.add(
        new WindowResult(manifest, first, last, verified, tally.news(verified.release()), stale));
    isLeading = false;
    next = last + 1;
    return results;
  }

  /**
   * Returns whether it is complete. A moving average can differ rightly, after a new start, and so
   * can rows that a newer lookup table has met.
   */
  private boolean compare(Run.Result verified) throws ViolationException {
    boolean complete = verified.heading().status() == 0;
    if (complete && !manifest.program().keepsState() && manifest.program().table().isEmpty()) {
      repeats.check(verified);
    }
    return complete;
  }

  /**
   * The TA's windows begin in 1970, and the query's with its first event or its deployment. Where
   * earlier ones may lack events, as of a recording, the last of them stands for all.
   */
  private long firstToTell() {
    return next < 0 || isLeading
        ? manifest.program().windows().firstAhead(manifest.issuedAt().toEpochMilli())
        : next;
  }

  private boolean isOfARecording(long window) {
    Program program = manifest.program();
    return program.windows().end(window + 1) + program.greatestLateness() + LIVE_SLACK
        < manifest.issuedAt().toEpochMilli();
  }

  /**
   * A host can start a second run without some history, and change over between two complete
   * windows.
   */
  private boolean breaksAverages(Bytes lineage) {
    return !completeIn.equals(Journal.NO_RUN)
        && !completeIn.equals(lineage)
        && manifest.program().keepsState();
  }

  /**
   * Averages that began at the same window are the same in any run, unless sources can be left out.
   */
  private Bytes lineageOf(Release release, Bytes run) {
    return release.averagesFrom() < 0 || manifest.quorum() > 0
        ? run
        : Bytes.copyOf(new WireWriter().u64(1).u64(release.averagesFrom()).toByteArray());
  }

  private List<WindowResult> missingBefore(long window) {
    return next < 0 || window <= next
        ? List.of()
        : List.of(missing(Math.max(next, Math.min(firstToTell(), window - 1)), window - 1));
  }

  private WindowResult missing(long first, long last) {
    passTo(first, last);
    completeIn = Journal.NO_RUN;
    return new WindowResult(manifest, first, last, null, List.of(), false);
  }

  /** Sources that have ended for all time in one run can send again in the next. */
  private void passTo(long first, long last) {
    isLeading = false;
    next = last == manifest.program().windows().last() ? first : last + 1;
  }
}
