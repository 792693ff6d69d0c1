package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.AddedClient;
import dev.propolis.adminapi.internal.ClientApi.ClientDetails;
import dev.propolis.adminapi.internal.ClientApi.ClientPage;
import dev.propolis.adminapi.internal.ClientApi.EndedClient;
import dev.propolis.adminapi.internal.ClientApi.ListedClient;
import dev.propolis.adminapi.internal.ClientApi.NewClient;
import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.CommonApi.Done;
import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.http.Slice;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.protocol.internal.policy.Action;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for clients. */
@RestController
@RequestMapping("/admin/v1/clients")
record ClientController(
    Clients clients,
    Devices devices,
    ClientStore store,
    RuleStore rules,
    ClientProfiles profiles,
    Clock clock) {

  /** Register a client. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  AddedClient addClient(@RequestBody NewClient request) {
    IssuedSecret secret = clients.register(request.name(), request.publish(), request.subscribe());
    return new AddedClient(request.name(), secret.forAnswer());
  }

  /** List clients by name. */
  @GetMapping
  ClientPage listClients(
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "" + Slice.MAX_SIZE) String limit) {
    Slice<Client> page = Slice.fetch(limit, count -> store.page(after, count));
    return new ClientPage(
        page.items().stream().map(this::describe).toList(),
        page.continuesAfter().map(Client::name));
  }

  /** Show a client's state, memberships, attributes and rules. */
  @GetMapping("/{name}")
  ClientDetails getClient(@PathVariable String name) {
    return profiles.of(clients.get(name));
  }

  /** Cut a client off until it is resumed. */
  @PostMapping("/{name}/suspend")
  EndedClient suspendClient(@PathVariable String name) {
    return new EndedClient(name, devices.suspend(name));
  }

  /** Let a suspended client have tokens again. */
  @PostMapping("/{name}/resume")
  Done resumeClient(@PathVariable String name) {
    devices.resume(name);
    return new Done();
  }

  /** Put a new device in the place of a client's old one. */
  @PostMapping("/{name}/replace")
  NewSecret replaceClient(@PathVariable String name) {
    return devices.replace(name);
  }

  /** Revoke a client for good. */
  @PostMapping("/{name}/revoke")
  EndedClient revokeClient(@PathVariable String name) {
    return new EndedClient(name, clients.revoke(name));
  }

  /** End a client's access for good, and keep what it had sent. */
  @PostMapping("/{name}/retire")
  EndedClient retireClient(@PathVariable String name) {
    return new EndedClient(name, clients.retire(name));
  }

  /** Reset a client's secret and end its tokens. */
  @PostMapping("/{name}/secret")
  NewSecret resetSecret(@PathVariable String name) {
    return clients.resetSecret(name);
  }

  private ListedClient describe(Client client) {
    List<String> publish = new ArrayList<>();
    List<String> subscribe = new ArrayList<>();
    Instant now = clock.instant();
    for (StoredRule rule : rules.ownedBy(Subject.client(client.name()))) {
      RuleTerms terms = rule.terms();
      if (terms.effect() == Effect.ALLOW && terms.isLiveAt(now)) {
        (terms.action() == Action.PUBLISH ? publish : subscribe).add(terms.filter().text());
      }
    }
    return new ListedClient(
        client.name(), client.revoked(), client.retired(), client.suspended(), publish, subscribe);
  }
}
