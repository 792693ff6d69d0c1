package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for protection levels. */
@RestController
@RequestMapping("/admin/v1/protections")
class ProtectionController {
  private final Protections protections;
  private final ProtectionStore store;
  private final ProtectionPreview preview;

  ProtectionController(Protections protections, ProtectionStore store, ProtectionPreview preview) {
    this.protections = protections;
    this.store = store;
    this.preview = preview;
  }

  @PutMapping
  ResponseEntity<byte[]> set(@RequestAttribute Body body) {
    Members request = body.json().only("filter", "level", "unsigned", "dry_run");
    TopicFilter filter = Filters.fromRequest(request.text("filter"));
    ProtectionLevel level =
        ProtectionLevel.ofLabel(request.text("level"))
            .orElseThrow(() -> Refusal.invalidRequest("The level must be plain, sealed or e2e."));
    boolean unsigned = request.flag("unsigned");
    if (unsigned && level != ProtectionLevel.E2E) {
      throw Refusal.invalidRequest("Only the level e2e has an unsigned form.");
    }
    if (request.flag("dry_run")) {
      return Json.ok(dryRun(filter, level, unsigned));
    }
    Protections.Outcome outcome = protections.set(filter, level, unsigned);
    ObjectNode answer =
        toJson(filter, level, unsigned)
            .put(
                "older_grants_expire_at",
                outcome.olderGrantsExpireAt().map(Instant::toString).orElse(null));
    answer.putArray("still_protected_by").addAll(toJson(outcome.stillProtectedBy()));
    return Json.ok(answer);
  }

  @GetMapping
  ResponseEntity<byte[]> list() {
    ObjectNode answer = Json.object();
    answer.putArray("protections").addAll(toJson(store.all()));
    return Json.ok(answer);
  }

  private ObjectNode dryRun(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    ObjectNode answer = toJson(filter, level, unsigned).put("dry_run", true);
    ArrayNode losses = answer.putArray("would_lose_access");
    for (ProtectionPreview.Loss loss : preview.of(filter, level, unsigned)) {
      losses.addObject().put("name", loss.name()).put("reason", loss.reason().label());
    }
    return answer;
  }

  private static List<ObjectNode> toJson(List<Protection> protections) {
    return protections.stream()
        .map(each -> toJson(each.filter(), each.level(), each.unsigned()))
        .toList();
  }

  private static ObjectNode toJson(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    ObjectNode json = Json.object().put("filter", filter.toString()).put("level", level.label());
    return unsigned ? json.put("unsigned", true) : json;
  }
}
