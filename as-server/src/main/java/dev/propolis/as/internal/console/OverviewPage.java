package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.ActivityApi.BrokerWord;
import dev.propolis.as.internal.activity.Expiries;
import dev.propolis.as.internal.activity.LiveConnections;
import dev.propolis.as.internal.audit.AuditFilter;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.ProtectionStore;
import java.util.List;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** The first page, and the answer where there is none. */
@ConsoleController
record OverviewPage(
    Listings listings,
    BrokerStore brokers,
    ProtectionStore protections,
    AuditLog audit,
    LiveConnections connections,
    Expiries expiries) {
  static final String PATH = "/console";

  private static final int CHANGES_SHOWN = 8;

  @GetMapping({PATH, PATH + "/"})
  View show(@AuthenticationPrincipal Person person) {
    if (!person.isAdministrator()) {
      return new Redirect(RulePages.PATH);
    }
    List<String> audiences = brokers.audiences();
    return new Page("overview", "Overview")
        .with("active", listings.countClients("", Listings.Show.ACTIVE))
        .with("revoked", listings.countClients("", Listings.Show.ENDED))
        .with("protections", protections.all().size())
        .with("brokers", audiences.size())
        .with("connected", connections.words().stream().mapToInt(BrokerWord::listed).sum())
        .with("urgent", expiries.urgentCertificates())
        .with("development", audiences.stream().filter(this::hasDevelopmentTee).toList())
        .with("events", audit.page(AuditFilter.ALL, Long.MAX_VALUE, CHANGES_SHOWN));
  }

  @RequestMapping(PATH + "/**")
  @SuppressWarnings("DoNotCallSuggester") // Spring calls it.
  View elsewhere() {
    throw Refusal.notFound("There is no such page.");
  }

  private boolean hasDevelopmentTee(String audience) {
    return brokers
        .find(audience)
        .map(Broker::relay)
        .filter(relay -> relay.kind().isDevelopment())
        .isPresent();
  }
}
