package dev.propolis.cli.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.cli.internal.Json;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Writes one query's rows, windows and violations as JSON records, in one partition. */
final class ResultRecords {
  private final String broker;
  private final String query;
  private final KafkaSink sink;
  private final String kafkaTopic;

  ResultRecords(String broker, String query, KafkaSink sink, String kafkaTopic) {
    this.broker = broker;
    this.query = query;
    this.sink = sink;
    this.kafkaTopic = kafkaTopic;
  }

  /** The window's own record comes last, so that a consumer knows when it has every row. */
  CompletableFuture<Void> write(WindowResult result, List<Column> columns) {
    List<CompletableFuture<Void>> stored = new ArrayList<>();
    for (WindowResult.Row row : result.rows()) {
      Map<String, Object> values = new LinkedHashMap<>();
      for (int i = 0; i < columns.size(); i++) {
        Object value = row.values().get(i);
        values.put(columns.get(i).name(), value instanceof Number ? value : value.toString());
      }
      stored.add(
          send(
              "row",
              row.id(),
              Map.of("window_start", result.start().toString(), "values", values)));
    }
    stored.add(
        send(
            "window",
            result.id(),
            Map.of(
                "window_start", result.start().toString(),
                "window_end", result.end().toString(),
                "status", result.status().name().toLowerCase(Locale.ROOT),
                "rows", stored.size(),
                "late_events", result.lateEvents(),
                "left_out", result.leftOut())));
    return CompletableFuture.allOf(stored.toArray(CompletableFuture<?>[]::new));
  }

  CompletableFuture<Void> write(ViolationException violation) {
    Lifetime.say(
        broker + ": violation in the query " + Printable.of(query) + ": " + violation.getMessage());
    return send(
        "violation",
        UUID.randomUUID().toString(),
        Map.of(
            "time", Instant.now().toString(),
            "kind", violation.kind().name().toLowerCase(Locale.ROOT),
            "cause", String.valueOf(violation.getMessage())));
  }

  private CompletableFuture<Void> send(String type, String key, Map<String, Object> members) {
    Map<String, Object> json = new TreeMap<>(members);
    json.putAll(Map.of("type", type, "broker", broker, "query", query));
    return sink.send(
        kafkaTopic, broker + " " + query, key, Json.write(json).getBytes(UTF_8), List.of());
  }
}
