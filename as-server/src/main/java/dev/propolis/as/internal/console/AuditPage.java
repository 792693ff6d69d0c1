package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.PeopleApi.AuditEvent;
import dev.propolis.as.internal.audit.AuditFilter;
import dev.propolis.as.internal.audit.AuditLog;
import java.util.List;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;

/** The recorded changes. */
@Controller
@WhenConsoleIsOn
class AuditPage {
  private static final String PATH = "/console/audit";

  private final AuditLog audit;

  AuditPage(AuditLog audit) {
    this.audit = audit;
  }

  @GetMapping(PATH)
  Page list(@RequestAttribute Form form) {
    String before = form.text("before");
    List<AuditEvent> found =
        audit.page(
            new AuditFilter("", "", "", form.text("search")),
            before.matches("[0-9]{1,18}") ? Long.parseLong(before) : Long.MAX_VALUE,
            Paging.SIZE + 1);
    Page page =
        new Page("audit", "Audit log")
            .keeping(form)
            .with("events", found.stream().limit(Paging.SIZE).toList());
    return found.size() > Paging.SIZE
        ? page.with("older", Paging.link(form, PATH, "before", found.get(Paging.SIZE - 1).id()))
        : page;
  }
}
