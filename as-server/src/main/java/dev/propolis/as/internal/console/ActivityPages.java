package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalPage;
import dev.propolis.as.internal.activity.Choice;
import dev.propolis.as.internal.activity.Expiries;
import dev.propolis.as.internal.activity.LiveConnections;
import dev.propolis.as.internal.activity.RecentRefusals;
import dev.propolis.as.internal.brokers.BrokerStore;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;

/** Who is connected, who was refused, and what expires. */
@ConsoleController
record ActivityPages(
    LiveConnections connections,
    RecentRefusals refusals,
    Expiries expiries,
    BrokerStore brokers,
    Clock clock) {
  private static final String LIMIT = Integer.toString(Paging.SIZE);

  @GetMapping("/console/connections")
  Page connections(@RequestAttribute Form form) {
    ConnectionPage found = connections.page(choiceIn(form), form.text("after"), LIMIT);
    return page("connections", "Connections", form, found.nextAfter())
        .with("connections", found.connections())
        .with("total", found.total())
        .with("reporters", found.brokers());
  }

  @GetMapping("/console/refusals")
  Page refusals(@RequestAttribute Form form) {
    RefusalPage found =
        refusals.page(choiceIn(form), form.text("source"), form.text("after"), LIMIT);
    return page("refusals", "Refusals", form, found.nextAfter()).with("refusals", found.refusals());
  }

  @GetMapping("/console/expiries")
  Page expiries(@RequestAttribute Form form) {
    ExpiryPage found = expiries.page(choiceIn(form), form.text("kind"), form.text("after"), LIMIT);
    return page("expiries", "Expiries", form, found.nextAfter())
        .with("expiries", found.expiries())
        .with("now", clock.instant());
  }

  private Page page(String template, String title, Form form, Optional<String> nextAfter) {
    Map<String, String> options = new LinkedHashMap<>(Map.of("", "Any"));
    brokers.audiences().forEach(audience -> options.put(audience, audience));
    Page page = new Page(template, title).keeping(form).with("brokers", options);
    return nextAfter
        .map(after -> page.with("next", Paging.link(form, "/console/" + template, "after", after)))
        .orElse(page);
  }

  private static Choice choiceIn(Form form) {
    return new Choice(form.text("client"), form.text("broker"));
  }
}
