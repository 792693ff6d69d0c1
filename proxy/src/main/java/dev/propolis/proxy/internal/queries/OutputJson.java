package dev.propolis.proxy.internal.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.json.ResultJson;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The messages that a device gets on a query's output topic. */
final class OutputJson {
  private OutputJson() {}

  static byte[] of(String query, WindowResult result, List<Column> columns) {
    List<WindowResult.Row> rows = result.rows();
    Map<String, Object> members = new TreeMap<>(ResultJson.of(result, rows.size()));
    members.put("id", result.id());
    members.put("rows", rows.stream().map(row -> ResultJson.valuesOf(row, columns)).toList());
    return write("window", query, members);
  }

  static byte[] of(String query, ViolationException violation, Instant now) {
    return write("violation", query, new TreeMap<>(ResultJson.of(violation, now)));
  }

  static byte[] gap(String query) {
    return write("gap", query, Map.of());
  }

  static byte[] withdrawn(String query) {
    return write("withdrawn", query, Map.of());
  }

  private static byte[] write(String type, String query, Map<String, Object> members) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("type", type);
    json.put("query", query);
    json.putAll(members);
    return JSONObjectUtils.toJSONString(json).getBytes(UTF_8);
  }
}
