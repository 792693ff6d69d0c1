package dev.propolis.query.internal.audit;

import java.util.Arrays;

/** One thing that a worker did. It holds no event's value. */
public final class AuditRecord {
  private final Kind kind;
  private final int node;
  private final long time;
  final long[] values;

  /** {@code node} is that of a RUN, and {@code values} are in the order of the kind's fields. */
  public AuditRecord(Kind kind, int node, long time, long... values) {
    this.kind = kind;
    this.node = node;
    this.time = time;
    this.values = values;
  }

  public Kind kind() {
    return kind;
  }

  public int node() {
    return node;
  }

  /** Returns the TEE's monotonic milliseconds. */
  public long time() {
    return time;
  }

  /** Whether the version of its segment has this field. */
  public boolean has(Field field) {
    return kind.fields().indexOf(field) < values.length;
  }

  /** Returns 0 for a field that its version lacks. */
  public long get(Field field) {
    int place = kind.fields().indexOf(field);
    return place < values.length ? values[place] : 0;
  }

  /** Returns the last window of a record that covers a run of them. */
  public long lastWindow() {
    return get(Field.WINDOW) + get(Field.MORE_WINDOWS);
  }

  @Override
  public String toString() {
    return "ts="
        + time
        + " "
        + kind
        + (kind == Kind.RUN ? " " + node : "")
        + " "
        + Arrays.toString(values);
  }
}
