package dev.propolis.query;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Manifest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one window, or of several in a row that have no events. Only a {@link
 * ResultVerifier} makes one.
 */
public final class WindowResult {
  /** How a window ended. Only {@link #COMPLETE} has rows. */
  public enum Status {
    /** It has every event of every source, other than those that are late, bad or left out. */
    COMPLETE,
    /** Events may be missing, since a source was absent or had a gap. */
    INCOMPLETE,
    /** A number did not fit 64 bits. */
    OVERFLOW,
    /** A divisor was zero. */
    DIVISION_BY_ZERO,
    /** It did not fit the TA's memory, or the broker's host said so. */
    TOO_LARGE,
    /** No result that can be verified has come, as while the broker or the consumer was down. */
    MISSING
  }

  /**
   * A row of a result.
   *
   * @param id the same whenever this row is delivered, and no other row's
   * @param values a {@code Long}, {@code BigDecimal}, {@code Double}, {@code Boolean}, {@code
   *     Instant} or {@code String} for each of the query's columns, or null for SQL's NULL
   */
  public record Row(String id, List<@Nullable Object> values) {
    /** Returns the id alone, since the values are not for logs. */
    @Override
    public String toString() {
      return id;
    }
  }

  private final Manifest manifest;
  private final long first;
  private final long last;
  private final Run.@Nullable Result verified;
  private final List<SourceFaults> faults;
  private final boolean stale;

  WindowResult(
      Manifest manifest,
      long first,
      long last,
      Run.@Nullable Result verified,
      List<SourceFaults> faults,
      boolean stale) {
    this.faults = faults;
    this.stale = stale;
    this.manifest = manifest;
    this.first = first;
    this.last = last;
    this.verified = verified;
  }

  /**
   * Returns an id for its first window in this deployment of the query. If the query has a window,
   * its rows' ids start with it.
   */
  public String id() {
    return idAt(start());
  }

  private String idAt(Instant time) {
    return HexFormat.of().formatHex(manifest.hash().toByteArray(), 0, 8)
        + "-"
        + time.toEpochMilli();
  }

  /** Returns the start of its first window. */
  public Instant start() {
    return Instant.ofEpochMilli(manifest.program().windows().start(first));
  }

  /** Returns the end of its last window. */
  public Instant end() {
    return Instant.ofEpochMilli(manifest.program().windows().end(last));
  }

  /** Returns how many windows it stands for. */
  public long windows() {
    return last - first + 1;
  }

  /**
   * Whether the query has no window. This then has the rows that were ready, whatever sources it
   * names as left out.
   */
  public boolean isTick() {
    return manifest.program().windows().isPaced();
  }

  /** Whether no window can follow, since the sources have ended. */
  public boolean isLast() {
    return last == manifest.program().windows().last()
        || (verified != null && verified.release().isLast());
  }

  /** Whether any event has gone into it, even one that the query then filtered out. */
  public boolean hasEvents() {
    return verified != null && verified.release().hasEvents();
  }

  /**
   * Whether it has come later than the verifier's maximum delay. Its values are right all the same.
   */
  public boolean isDelayed() {
    return stale || (verified != null && verified.delayed());
  }

  /** Returns how its windows ended. */
  @SuppressWarnings("EnumOrdinal") // The statuses are in the order of their codes.
  public Status status() {
    return verified == null ? Status.MISSING : Status.values()[verified.heading().status()];
  }

  /**
   * Returns the rows, in the query's order if it has one. If it stands for several windows, each
   * has these. The windows after all sources have ended have none.
   */
  public List<Row> rows() {
    if (verified == null || verified.release().isLast()) {
      return List.of();
    }
    List<Column> columns = manifest.program().columns();
    String prefix = id() + "-";
    List<Row> rows = new ArrayList<>();
    for (ByteBuffer part : verified.parts()) {
      for (ByteBuffer words = part.duplicate(); words.hasRemaining(); ) {
        Ticks.Key key = isTick() ? Ticks.Key.read(words) : null;
        String id =
            key == null
                ? prefix + rows.size()
                : idAt(key.sentAt()) + "-" + key.ordinal() + "-" + key.source();
        List<@Nullable Object> values = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
          boolean isNull = manifest.program().nullable().contains(i) && words.getLong() != 0;
          Object value = Cells.read(columns.get(i).type(), words);
          values.add(isNull ? null : value);
        }
        rows.add(new Row(id, Collections.unmodifiableList(values)));
      }
    }
    return Collections.unmodifiableList(rows);
  }

  /** Returns how many events have been late since the result before. */
  public long lateEvents() {
    return faults.stream().mapToLong(SourceFaults::lateEvents).sum();
  }

  /** Returns, by source, what has been late or bad since the result before. */
  public List<SourceFaults> faults() {
    return faults;
  }

  /** Returns the sources that were absent or had a gap, and whose events it therefore lacks. */
  public List<String> leftOut() {
    return verified == null ? List.of() : verified.release().leftOut();
  }

  /** Returns the time from the arrival of the watermark that closed it until it left the TA. */
  public Duration outputDelay() {
    return verified == null ? Duration.ZERO : verified.release().outputDelay();
  }

  /** Returns when its source sent that watermark, if the verifier saw it arrive. */
  public Optional<Instant> watermarkSentAt() {
    return verified == null ? Optional.empty() : verified.release().triggerSentAt();
  }

  /** Returns its windows and status, and none of its values. */
  @Override
  public String toString() {
    return (windows() == 1 ? "the window" : windows() + " windows")
        + " from "
        + start()
        + (isLast() ? " on" : " to " + end())
        + ": "
        + status().name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
