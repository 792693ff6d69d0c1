package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/**
 * The admin routes that put topics under RFC 9431 section 5, which ends a retained message with its
 * token.
 */
@RestController
@RequestMapping("/admin/v1/retention")
class RetentionController {
  private final Retention retention;

  RetentionController(Retention retention) {
    this.retention = retention;
  }

  @PutMapping
  ResponseEntity<byte[]> set(@RequestAttribute Body body) {
    Members request = body.json().only("filter", "outlives_token");
    TopicFilter filter = Filters.fromRequest(request.text("filter"));
    boolean keep = request.requiredFlag("outlives_token");
    ObjectNode answer = toJson(filter, keep);
    answer.putArray("still_kept_by").addAll(toJson(retention.set(filter, keep)));
    return Json.ok(answer);
  }

  @PostMapping("/remove")
  ResponseEntity<byte[]> remove(@RequestAttribute Body body) {
    TopicFilter filter = Filters.fromRequest(body.json().only("filter").text("filter"));
    ObjectNode answer = Json.object().put("filter", filter.toString());
    answer.putArray("still_set_by").addAll(toJson(retention.remove(filter)));
    return Json.ok(answer);
  }

  @GetMapping
  ResponseEntity<byte[]> list() {
    ObjectNode answer = Json.object();
    answer.putArray("retention").addAll(toJson(retention.list()));
    return Json.ok(answer);
  }

  private static List<ObjectNode> toJson(List<Retention.Setting> settings) {
    return settings.stream().map(each -> toJson(each.filter(), each.keep())).toList();
  }

  private static ObjectNode toJson(TopicFilter filter, boolean keep) {
    return Json.object().put("filter", filter.toString()).put("outlives_token", keep);
  }
}
