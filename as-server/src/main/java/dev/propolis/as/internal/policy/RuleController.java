package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import java.time.Clock;
import java.time.Instant;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The routes for the rules of clients and roles: the only ones that resource owners can use too.
 */
@RestController
@RequestMapping("/admin/v1/{kind:clients|roles}/{name}/rules")
class RuleController {
  private final Rules rules;

  private final DirectoryStore directory;
  private final Clock clock;

  RuleController(Rules rules, DirectoryStore directory, Clock clock) {
    this.rules = rules;

    this.directory = directory;
    this.clock = clock;
  }

  @PostMapping
  ResponseEntity<byte[]> add(
      @AuthenticationPrincipal Authority caller,
      @PathVariable String kind,
      @PathVariable String name,
      @RequestAttribute Body body) {
    return Json.created(
        toJson(rules.add(caller, Subject.fromRoute(kind, name), RuleJson.read(body.json()))));
  }

  @GetMapping
  ResponseEntity<byte[]> list(
      @AuthenticationPrincipal Authority caller,
      @PathVariable String kind,
      @PathVariable String name) {
    Subject owner = Subject.fromRoute(kind, name);
    directory.require(owner);
    Instant now = clock.instant();
    ObjectNode answer = Json.object();
    ArrayNode list = answer.putArray("rules");
    for (StoredRule rule : rules.list(caller, owner)) {
      list.add(RuleJson.write(rule).put("expired", !rule.terms().isLiveAt(now)));
    }
    return Json.ok(answer);
  }

  @DeleteMapping("/{id}")
  ResponseEntity<byte[]> remove(
      @AuthenticationPrincipal Authority caller,
      @PathVariable String kind,
      @PathVariable String name,
      @PathVariable String id,
      @RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(toJson(rules.remove(caller, Subject.fromRoute(kind, name), id)));
  }

  private static ObjectNode toJson(PolicyChanges.Outcome<StoredRule> outcome) {
    return outcome.addTo(RuleJson.write(outcome.result()));
  }
}
