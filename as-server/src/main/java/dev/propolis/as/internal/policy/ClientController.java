package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.protocol.internal.policy.Action;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for clients. */
@RestController
@RequestMapping("/admin/v1/clients")
class ClientController {
  private static final int MAX_PAGE_SIZE = 1000;

  private final Clients clients;
  private final ClientStore store;
  private final RuleStore rules;
  private final Clock clock;

  ClientController(Clients clients, ClientStore store, RuleStore rules, Clock clock) {
    this.clients = clients;
    this.store = store;
    this.rules = rules;
    this.clock = clock;
  }

  @PostMapping
  ResponseEntity<byte[]> register(@RequestAttribute Body body) {
    Members request = body.json().only("name", "publish", "subscribe");
    String name = request.validName("name");
    IssuedSecret secret =
        clients.register(
            name,
            Stream.concat(
                    allows(request, "publish", Action.PUBLISH),
                    allows(request, "subscribe", Action.SUBSCRIBE))
                .distinct()
                .toList());
    return Json.created(Json.object().put("name", name).put("secret", secret.reveal()));
  }

  @GetMapping
  ResponseEntity<byte[]> list(
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = "" + MAX_PAGE_SIZE) String limit) {
    int size = pageSize(limit);
    List<Client> found = store.page(after, size + 1);
    ObjectNode answer = Json.object();
    answer.putArray("clients").addAll(found.stream().limit(size).map(this::toJson).toList());
    if (found.size() > size) {
      answer.put("next_after", found.get(size - 1).name());
    }
    return Json.ok(answer);
  }

  @PostMapping("/{name}/revoke")
  ResponseEntity<byte[]> revoke(@PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    return ended(name, clients.revoke(name));
  }

  @PostMapping("/{name}/retire")
  ResponseEntity<byte[]> retire(@PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    return ended(name, clients.retire(name));
  }

  private static ResponseEntity<byte[]> ended(String name, Optional<Instant> lastExpiry) {
    return Json.ok(
        Json.object()
            .put("name", name)
            .put("credentials_expire_at", lastExpiry.map(Instant::toString).orElse(null)));
  }

  @PostMapping("/{name}/secret")
  ResponseEntity<byte[]> resetSecret(@PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    Clients.Reset reset = clients.resetSecret(name);
    return Json.ok(
        Json.object()
            .put("name", name)
            .put("secret", reset.secret().reveal())
            .put("older_grants_expire_at", reset.lastExpiry().map(Instant::toString).orElse(null)));
  }

  private static Stream<RuleTerms> allows(Members request, String member, Action action) {
    return request.texts(member).stream()
        .map(text -> RuleTerms.allow(action, FilterTemplate.fromRequest(text)));
  }

  private static int pageSize(String limit) {
    if (!limit.matches("[1-9][0-9]{0,8}") || Integer.parseInt(limit) > MAX_PAGE_SIZE) {
      throw Refusal.invalidRequest("The limit must be from 1 to " + MAX_PAGE_SIZE + ".");
    }
    return Integer.parseInt(limit);
  }

  private ObjectNode toJson(Client client) {
    ObjectNode json = Json.object().put("name", client.name()).put("revoked", client.revoked());
    if (client.retired()) {
      json.put("retired", true);
    }
    ArrayNode publish = json.putArray("publish");
    ArrayNode subscribe = json.putArray("subscribe");
    Instant now = clock.instant();
    for (StoredRule rule : rules.ownedBy(Subject.client(client.name()))) {
      RuleTerms terms = rule.terms();
      if (terms.effect() == Effect.ALLOW && terms.isLiveAt(now)) {
        (terms.action() == Action.PUBLISH ? publish : subscribe).add(terms.filter().text());
      }
    }
    return json;
  }
}
