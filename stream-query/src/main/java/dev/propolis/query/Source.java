package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.WRONG_INPUT;
import static dev.propolis.query.internal.manifest.Windowing.END;

import dev.propolis.query.internal.audit.AuditRecord;
import dev.propolis.query.internal.audit.Field;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Windowing;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What a worker knows of one source. */
final class Source {
  private static final int NEW_RUN = 1;
  private static final int UNUSABLE = 2;
  private static final int ENDED = 4;
  private static final int FOLLOWS = 8;
  // A query that is held up for longer than this forgets the oldest, which can only shorten a
  // delay.
  private static final int MAX_ARRIVALS = 1024;

  /** A source's part in one window. */
  enum Inclusion {
    NO_MEMBER,
    INCLUDED,
    AWAITED,
    MISSING
  }

  final int id;

  /** Negative if the server has forgotten this source; its first step then shows its stream. */
  final int stream;

  final String principal;
  private final Windowing windows;

  /** In a query with no window, how long it counts as present after each word from it. */
  private final long grace;

  private final Deque<Arrival> arrivals = new ArrayDeque<>();
  private final long from;
  private long until = END;
  private long sequence;
  private long watermark;

  /** Its watermark before it ended. */
  private long progress;

  private long reach;
  private long gapFrom;
  private long gapUntil;
  private boolean unusable;
  private boolean ended;
  private Faults faults = Faults.NONE;
  private Faults faultsAtClose = Faults.NONE;
  private Faults faultsAtJoining = Faults.NONE;

  /** False if its checkpoint is of a version without totals. */
  private boolean statesFaults = true;

  Source(Membership.Source signed, Manifest manifest, long from) {
    id = signed.id();
    stream = signed.stream();
    principal = signed.principal();
    windows = manifest.program().windows();
    grace = windows.isPaced() ? manifest.bound() : 0;
    this.from = from;
  }

  Source(Membership.Source signed, Manifest manifest, AuditRecord checkpoint) {
    this(signed, manifest, checkpoint.get(Field.FROM));
    until = checkpoint.get(Field.UNTIL);
    sequence = checkpoint.get(Field.SEQUENCE);
    watermark = checkpoint.get(Field.WATERMARK);
    reach = checkpoint.get(Field.REACH);
    gapFrom = checkpoint.get(Field.GAP_FROM);
    gapUntil = checkpoint.get(Field.GAP_UNTIL);
    unusable = (checkpoint.get(Field.FLAGS) & UNUSABLE) != 0;
    ended = (checkpoint.get(Field.FLAGS) & ENDED) != 0 || watermark == END;
    progress = ended ? 0 : watermark;
    faults =
        Faults.logged(
            checkpoint.get(Field.LATE),
            checkpoint.get(Field.FUTURE),
            checkpoint.get(Field.UNUSABLE),
            checkpoint.get(Field.REJECTED));
    faultsAtClose =
        Faults.logged(
            checkpoint.get(Field.LATE_AT_CLOSE),
            checkpoint.get(Field.FUTURE_AT_CLOSE),
            checkpoint.get(Field.UNUSABLE_AT_CLOSE),
            checkpoint.get(Field.REJECTED_AT_CLOSE));
    faultsAtJoining = faultsAtClose;
    statesFaults = checkpoint.has(Field.LATE);
    arrivals.add(new Arrival(watermark, checkpoint.time(), Arrival.UNKNOWN));
  }

  boolean agreesWith(Source other) {
    return from == other.from
        && until == other.until
        && sequence == other.sequence
        && watermark == other.watermark
        && reach == other.reach
        && gapFrom == other.gapFrom
        && gapUntil == other.gapUntil
        && unusable == other.unusable
        && ended == other.ended
        && (!other.statesFaults
            || (faults.equals(other.faults) && faultsAtClose.equals(other.faultsAtClose)));
  }

  /** Returns its principal, with its stream if the query has several. */
  String name(Program program) {
    return program.streams().size() == 1 || stream < 0
        ? principal
        : principal + " (" + program.streams().get(stream).name() + ")";
  }

  long watermark() {
    return watermark;
  }

  long progress() {
    return progress;
  }

  long until() {
    return until;
  }

  long reach() {
    return reach;
  }

  boolean hasEnded() {
    return ended;
  }

  Faults faults() {
    return faults;
  }

  Faults faultsAtJoining() {
    return faultsAtJoining;
  }

  void onClose() {
    faultsAtClose = faults;
  }

  void onRejected() {
    faults = faults.plus(Faults.logged(0, 0, 0, 1));
  }

  void drop(long notBefore) {
    until = Math.max(notBefore, reach);
  }

  /** Takes in a batch, with the GAP record before it if there was one. Returns its first window. */
  long ingest(AuditRecord ingress, @Nullable AuditRecord gap, long next) throws ViolationException {
    long number = ingress.get(Field.SEQUENCE);
    boolean newRun = (ingress.get(Field.FLAGS) & NEW_RUN) != 0;
    boolean nowUnusable = (ingress.get(Field.FLAGS) & UNUSABLE) != 0;
    boolean followsOn =
        newRun ? (ingress.get(Field.FLAGS) & FOLLOWS) != 0 && number == 1 : number == sequence + 1;
    if (!newRun && number <= sequence) {
      throw new ViolationException(
          WRONG_INPUT, "batch " + number + " of source " + id + " follows its batch " + sequence);
    } else if (gap == null && (!followsOn || nowUnusable || unusable || sequence == 0)) {
      throw new ViolationException(
          WRONG_INPUT,
          "batches of source " + id + " before " + number + " may be missing, and no gap is noted");
    } else if (ingress.get(Field.REACH) < reach || ingress.get(Field.WATERMARK) > END) {
      throw new ViolationException(
          WRONG_INPUT,
          "batch " + number + " of source " + id + " has an impossible watermark or reach");
    }
    long ahead = windows.isPaced() ? next : windows.firstAhead(watermark);
    long beyondGap = gap == null ? 0 : windows.firstFrom(gap.get(Field.HORIZON));
    beyondGap = windows.isPaced() && beyondGap > 0 ? next + 1 : beyondGap;
    if (ahead < beyondGap) {
      gapFrom = gapUntil > next ? gapFrom : ahead;
      gapUntil = Math.max(gapUntil > next ? gapUntil : 0, beyondGap);
    }
    sequence = number;
    unusable = nowUnusable;
    reach = ingress.get(Field.REACH);
    watermark = Math.max(watermark, ingress.get(Field.WATERMARK));
    ended = (ingress.get(Field.FLAGS) & ENDED) != 0 || watermark == END;
    progress = ended ? progress : watermark;
    faults =
        faults.plus(
            Faults.logged(
                ingress.get(Field.LATE), ingress.get(Field.FUTURE), nowUnusable ? 1 : 0, 0));
    return Math.max(ahead, from);
  }

  /** Notes when the watermark rose, if it then passed a window or the silence after one. */
  void noteArrival(AuditRecord ingress, long silence, long released) {
    while (arrivals.size() >= MAX_ARRIVALS
        || (!arrivals.isEmpty() && !windows.passed(arrivals.element().watermark(), released))) {
      arrivals.remove();
    }
    long before = arrivals.isEmpty() ? 0 : arrivals.getLast().watermark();
    if (windows.firstAhead(watermark) > windows.firstAhead(before)
        || windows.firstAhead(watermark - silence) > windows.firstAhead(before - silence)) {
      arrivals.add(new Arrival(watermark, ingress.time(), ingress.get(Field.SENT_AT)));
    }
  }

  /** Returns when the watermark first came to the end of a window, or of the silence after it. */
  @Nullable Arrival reached(long eventTime) {
    for (Arrival arrival : arrivals) {
      if (arrival.watermark() >= eventTime || arrival.watermark() == END) {
        return arrival;
      }
    }
    return null;
  }

  Inclusion inclusion(long window) {
    if (window < from || window >= until) {
      return Inclusion.NO_MEMBER;
    } else if (!windows.passed(vouchedUntil(), window)) {
      return until == END ? Inclusion.AWAITED : Inclusion.MISSING;
    }
    return window >= gapFrom && window < gapUntil ? Inclusion.MISSING : Inclusion.INCLUDED;
  }

  /** Whether it is included in all of these windows or none, and a member of all or none. */
  boolean alikeIn(long first, long last) {
    Inclusion inclusion = inclusion(first);
    return LongStream.of(from, until, gapFrom, gapUntil, windows.firstAhead(vouchedUntil()))
        .filter(window -> window > first && window <= last)
        .mapToObj(this::inclusion)
        .allMatch(other -> other == inclusion || (isLeftOut(other) && isLeftOut(inclusion)));
  }

  private long vouchedUntil() {
    return sequence == 0 ? watermark : Math.min(watermark + grace, END);
  }

  static boolean isLeftOut(Inclusion inclusion) {
    return inclusion == Inclusion.AWAITED || inclusion == Inclusion.MISSING;
  }
}
