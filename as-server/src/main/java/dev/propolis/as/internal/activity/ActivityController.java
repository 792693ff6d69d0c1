package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalPage;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.policy.DirectoryStore;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes that show what is going on. */
@RestController
@RequestMapping("/admin/v1")
record ActivityController(
    LiveConnections connections,
    RecentRefusals refusals,
    Expiries expiries,
    DirectoryStore directory,
    BrokerStore brokers) {
  /** List who is connected, by the brokers' word. */
  @GetMapping("/connections")
  ConnectionPage listConnections(
      @RequestParam(defaultValue = "") String client,
      @RequestParam(defaultValue = "") String broker,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "100") String limit) {
    return connections.page(choice(client, broker), after, limit);
  }

  /** List recent refusals, the latest first. */
  @GetMapping("/refusals")
  RefusalPage listRefusals(
      @RequestParam(defaultValue = "") String client,
      @RequestParam(defaultValue = "") String broker,
      @RequestParam(defaultValue = "") String source,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "100") String limit) {
    return refusals.page(choice(client, broker), source, after, limit);
  }

  /** List the certificates, secrets and rules that expire, the soonest first. */
  @GetMapping("/expiries")
  ExpiryPage listExpiries(
      @RequestParam(defaultValue = "") String client,
      @RequestParam(defaultValue = "") String broker,
      @RequestParam(defaultValue = "") String kind,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "100") String limit) {
    return expiries.page(choice(client, broker), kind, after, limit);
  }

  /** A misspelt name must not pass for a client that is not connected. */
  private Choice choice(String client, String broker) {
    if (!client.isEmpty()) {
      directory.require(Subject.client(client));
    }
    return new Choice(client, broker.isEmpty() ? "" : brokers.get(broker).audience());
  }
}
