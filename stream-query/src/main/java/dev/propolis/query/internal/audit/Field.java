package dev.propolis.query.internal.audit;

/** The fields of audit records. */
public enum Field {
  WORKERS(true),
  WORKER(true),
  VERSION(true),
  SOURCE(true),
  SEQUENCE(true),
  WATERMARK(true),
  SENT_AT(true),
  REACH(true),
  HORIZON(true),
  WINDOW(true),
  NEXT(true),
  SOURCES(true),
  WINDOWS(true),
  AVERAGES_FROM(true),
  FROM(true),
  UNTIL(true),
  GAP_FROM(true),
  GAP_UNTIL(true),
  FLAGS(false),
  LATE(false),
  FUTURE(false),
  UNUSABLE(false),
  REJECTED(false),
  LATE_AT_CLOSE(false),
  FUTURE_AT_CLOSE(false),
  UNUSABLE_AT_CLOSE(false),
  REJECTED_AT_CLOSE(false),
  SEGMENTS(false),
  HINT(false),
  STATUS(false),
  MORE_WINDOWS(false),
  OUTPUTS(false),
  INPUT(false),
  SECOND_INPUT(false);

  private final boolean differences;

  Field(boolean differences) {
    this.differences = differences;
  }

  /** Whether its column stores each value as the difference from the one before. */
  public boolean differences() {
    return differences;
  }
}
