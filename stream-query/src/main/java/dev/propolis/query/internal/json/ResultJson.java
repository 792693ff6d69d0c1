package dev.propolis.query.internal.json;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.SourceFaults;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Results and violations as the members of JSON objects. */
public final class ResultJson {
  private ResultJson() {}

  /** Returns what a result says beside its rows. */
  public static Map<String, Object> of(WindowResult result, int rows) {
    return Map.of(
        "window_start", result.start().toString(),
        "window_end", result.end().toString(),
        "status", label(result.status()),
        "rows", rows,
        "delayed", result.isDelayed(),
        "late_events", result.lateEvents(),
        "left_out", result.leftOut(),
        "faults", result.faults().stream().map(ResultJson::of).toList());
  }

  public static Map<String, Object> of(ViolationException violation, Instant now) {
    return Map.of(
        "time",
        now.toString(),
        "kind",
        label(violation.kind()),
        "cause",
        String.valueOf(violation.getMessage()));
  }

  /** Returns a row's values by their columns' names. A time is ISO 8601 text. */
  public static Map<String, @Nullable Object> valuesOf(WindowResult.Row row, List<Column> columns) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = row.values().get(i);
      // JSON has no infinite numbers.
      boolean asText =
          value instanceof Instant || (value instanceof Double number && !Double.isFinite(number));
      values.put(columns.get(i).name(), asText ? String.valueOf(value) : value);
    }
    return values;
  }

  private static Map<String, Object> of(SourceFaults faults) {
    return new TreeMap<>(
        Map.of(
            "source",
            faults.source(),
            "late_events",
            faults.lateEvents(),
            "future_events",
            faults.futureEvents(),
            "out_of_range_events",
            faults.outOfRangeEvents(),
            "unusable_batches",
            faults.unusableBatches(),
            "other_messages",
            faults.otherMessages()));
  }

  public static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
