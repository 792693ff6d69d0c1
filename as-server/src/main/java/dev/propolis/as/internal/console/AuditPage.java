package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.PeopleApi.AuditEvent;
import dev.propolis.as.internal.audit.AuditFilter;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Slice;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;

/** The recorded changes. */
@ConsoleController
record AuditPage(AuditLog audit) {
  private static final String PATH = "/console/audit";

  @GetMapping(PATH)
  Page list(@RequestAttribute Form form) {
    String before = form.text("before");
    long end = before.matches("[0-9]{1,18}") ? Long.parseLong(before) : Long.MAX_VALUE;
    AuditFilter filter = new AuditFilter("", "", "", form.text("client"), form.text("search"));
    Slice<AuditEvent> found = Slice.of(Paging.SIZE, count -> audit.page(filter, end, count));
    Page page = new Page("audit", "Audit log").keeping(form).with("events", found.items());
    return found
        .continuesAfter()
        .map(last -> page.with("older", Paging.link(form, PATH, "before", last.id())))
        .orElse(page);
  }
}
