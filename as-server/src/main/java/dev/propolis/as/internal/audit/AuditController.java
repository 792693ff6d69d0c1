package dev.propolis.as.internal.audit;

import dev.propolis.adminapi.internal.PeopleApi.AuditEvent;
import dev.propolis.adminapi.internal.PeopleApi.AuditEventPage;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.http.Slice;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The admin route that reads the recorded changes. */
@RestController
record AuditController(AuditLog audit) {

  /** List recorded changes, the newest first. */
  @GetMapping("/admin/v1/audit")
  AuditEventPage listChanges(
      @RequestParam(defaultValue = "") String actor,
      @RequestParam(defaultValue = "") String event,
      @RequestParam(defaultValue = "") String subject,
      @RequestParam(defaultValue = "") String client,
      @RequestParam(defaultValue = "") String text,
      @RequestParam(defaultValue = "") String before,
      @RequestParam(defaultValue = "100") String limit) {
    if (!before.matches("[0-9]{0,18}")) {
      throw Refusal.invalidRequest("The parameter 'before' must be the id of a change.");
    }
    long end = before.isEmpty() ? Long.MAX_VALUE : Long.parseLong(before);
    AuditFilter filter = new AuditFilter(actor, event, subject, client, text);
    Slice<AuditEvent> page = Slice.fetch(limit, count -> audit.page(filter, end, count));
    return new AuditEventPage(page.items(), page.continuesAfter().map(AuditEvent::id));
  }
}
