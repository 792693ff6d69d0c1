package dev.propolis.tools.internal.stream;

import dev.propolis.query.SourceFaults;
import dev.propolis.query.WindowResult;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What a result says beside its rows, as the members of a JSON object. */
public final class ResultJson {
  private ResultJson() {}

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
