package dev.propolis.tools.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.json.ResultJson;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.Notices;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Writes one query's rows, windows and violations as JSON records, in one partition. */
record ResultRecords(String broker, String query, KafkaSink sink, String kafkaTopic) {

  /** The window's own record comes last, so that a consumer knows when it has every row. */
  CompletableFuture<Void> write(WindowResult result, List<Column> columns) {
    List<CompletableFuture<Void>> stored = new ArrayList<>();
    for (WindowResult.Row row : result.rows()) {

      stored.add(
          send(
              "row",
              row.id(),
              Map.of(
                  "window_start",
                  result.start().toString(),
                  "values",
                  ResultJson.valuesOf(row, columns))));
    }
    stored.add(send("window", keyOf(result), ResultJson.of(result, stored.size())));
    return CompletableFuture.allOf(stored.toArray(CompletableFuture<?>[]::new));
  }

  CompletableFuture<Void> write(ViolationException violation) {
    Notices.say(
        broker + ": violation in the query " + Printable.of(query) + ": " + violation.getMessage());
    return send("violation", UUID.randomUUID().toString(), ResultJson.of(violation, Instant.now()));
  }

  /** That this bridge has missed a window must not replace its result, on a compacted topic. */
  private static String keyOf(WindowResult result) {
    return result.id() + (result.status() == WindowResult.Status.MISSING ? "-missing" : "");
  }

  private CompletableFuture<Void> send(String type, String key, Map<String, Object> members) {
    Map<String, Object> json = new TreeMap<>(members);
    json.putAll(Map.of("type", type, "broker", broker, "query", query));
    return sink.send(
        kafkaTopic, broker + " " + query, key, Json.write(json).getBytes(UTF_8), List.of());
  }
}
