package dev.propolis.query.internal.audit;

import java.util.List;

/** The kinds of audit records, in the order of their codes and of their columns. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Kind {
  START(Field.WORKERS, Field.VERSION),
  MEMBERSHIP(Field.VERSION),
  INGRESS(
      Field.SOURCE,
      Field.SEQUENCE,
      Field.WATERMARK,
      Field.SENT_AT,
      Field.FLAGS,
      Field.LATE,
      Field.SEGMENTS,
      Field.REACH,
      Field.HINT,
      Field.FUTURE),
  GAP(Field.SOURCE, Field.HORIZON),
  SEGMENT(Field.INPUT, Field.WINDOW, Field.HINT),
  FAIL(Field.WINDOW, Field.STATUS),
  CLOSE(Field.WINDOW, Field.MORE_WINDOWS, Field.STATUS, Field.OUTPUTS),
  EGRESS(Field.WINDOW, Field.MORE_WINDOWS, Field.STATUS, Field.INPUT),
  IMPORT(Field.WORKER, Field.WINDOW, Field.MORE_WINDOWS),
  CHECKPOINT(
      Field.WORKERS, Field.VERSION, Field.NEXT, Field.SOURCES, Field.WINDOWS, Field.AVERAGES_FROM),
  SOURCE(
      Field.SOURCE,
      Field.FROM,
      Field.UNTIL,
      Field.SEQUENCE,
      Field.WATERMARK,
      Field.REACH,
      Field.GAP_FROM,
      Field.GAP_UNTIL,
      Field.FLAGS,
      Field.LATE,
      Field.FUTURE,
      Field.UNUSABLE,
      Field.REJECTED,
      Field.LATE_AT_CLOSE,
      Field.FUTURE_AT_CLOSE,
      Field.UNUSABLE_AT_CLOSE,
      Field.REJECTED_AT_CLOSE),
  WINDOW(Field.WINDOW, Field.STATUS),
  REJECT(Field.SOURCE),
  SMALL_SEGMENT(Field.INPUT, Field.WINDOW),
  RUN(Field.INPUT, Field.SECOND_INPUT, Field.HINT);

  /** A RUN record's code is this plus its node. */
  public static final int FIRST_RUN_CODE = 64;

  private final List<Field> fields;

  Kind(Field... fields) {
    this.fields = List.of(fields);
  }

  public List<Field> fields() {
    return fields;
  }

  /** Returns the fields that a log segment of this version has. */
  public List<Field> fields(int version) {
    return version > 1
        ? fields
        : fields.subList(
            0,
            switch (this) {
              case INGRESS, SOURCE -> 9;
              case CHECKPOINT -> 5;
              default -> fields.size();
            });
  }
}
