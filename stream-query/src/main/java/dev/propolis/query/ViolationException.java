package dev.propolis.query;

import java.util.Locale;

/** What a consumer has received is not an honest, whole and fresh run of its query. */
public final class ViolationException extends Exception {
  private static final long serialVersionUID = 1;

  /** What went wrong. Later releases can add kinds. */
  public enum Kind {
    /** Something is malformed, not signed as it must be, or made for another query. */
    FORGED,
    /** Messages or records are missing, out of order, or from a run that has ended. */
    BROKEN_LOG,
    /** A batch was repeated, came from no source, or was skipped without a gap being noted. */
    WRONG_INPUT,
    /** A step was skipped, repeated or given other inputs than the manifest names. */
    WRONG_DATAFLOW,
    /** A window was skipped, closed early or given another's events. */
    WRONG_WINDOW,
    /** A result does not say what the log shows. */
    WRONG_RESULT,
    /** A uArray was not consumed in the order that its hint promised. */
    MISLEADING_HINT,
    /** The TA was not told of a change of sources, or names one that the consumer cannot get. */
    STALE_MEMBERSHIP,
    /** A result took longer than the consumer allows, or is overdue. */
    DELAYED,
    /** The query, or one of its workers, has not been heard from for too long. */
    SILENT;

    /** Whether only tampering explains it. The others are what an honest outage looks like too. */
    public boolean isTampering() {
      return this != DELAYED && this != SILENT && this != STALE_MEMBERSHIP;
    }
  }

  private final Kind kind;

  /** Makes a violation. {@code detail} must hold no event's value. */
  public ViolationException(Kind kind, String detail) {
    super(kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + detail);
    this.kind = kind;
  }

  /** Returns what went wrong. */
  public Kind kind() {
    return kind;
  }
}
