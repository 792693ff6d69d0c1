package dev.propolis.as.internal.audit;

import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Refusal;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The admin route that reads the recorded changes. */
@RestController
class AuditController {
  private static final int MAX_PAGE_SIZE = 1000;

  private final AuditLog audit;

  AuditController(AuditLog audit) {
    this.audit = audit;
  }

  @GetMapping("/admin/v1/audit")
  ResponseEntity<byte[]> list(
      @RequestParam(defaultValue = "") String actor,
      @RequestParam(defaultValue = "") String event,
      @RequestParam(defaultValue = "") String subject,
      @RequestParam(defaultValue = "") String text,
      @RequestParam(defaultValue = "") String before,
      @RequestParam(defaultValue = "100") String limit) {
    if (!limit.matches("[1-9][0-9]{0,3}") || Integer.parseInt(limit) > MAX_PAGE_SIZE) {
      throw Refusal.invalidRequest("The limit must be from 1 to " + MAX_PAGE_SIZE + ".");
    }
    if (!before.matches("[0-9]{0,18}")) {
      throw Refusal.invalidRequest("The parameter 'before' must be the id of a change.");
    }
    int size = Integer.parseInt(limit);
    List<AuditEvent> found =
        audit.page(
            new AuditFilter(actor, event, subject, text),
            before.isEmpty() ? Long.MAX_VALUE : Long.parseLong(before),
            size + 1);
    ObjectNode answer = Json.object();
    answer
        .putArray("events")
        .addAll(found.stream().limit(size).map(AuditController::toJson).toList());
    if (found.size() > size) {
      answer.put("next_before", found.get(size - 1).id());
    }
    return Json.ok(answer);
  }

  private static ObjectNode toJson(AuditEvent change) {
    return Json.object()
        .put("id", change.id())
        .put("time", change.time().toString())
        .put("actor", change.actor())
        .put("event", change.event())
        .put("subject", change.subject())
        .put("detail", change.detail());
  }
}
