package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for resource owners. */
@RestController
@RequestMapping("/admin/v1/owners")
class ResourceOwnerController {
  private static final int MAX_SUBTREES = 100;

  private final ResourceOwnerStore store;
  private final Ledger ledger;
  private final AuditLog audit;

  ResourceOwnerController(ResourceOwnerStore store, Ledger ledger, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.audit = audit;
  }

  @PostMapping
  ResponseEntity<byte[]> add(@RequestAttribute Body body) {
    Members request = body.json().only("name", "subtrees");
    IssuedSecret token = IssuedSecret.generate();
    Authority.ResourceOwner owner =
        new Authority.ResourceOwner(
            request.validName("name"), subtrees(request.texts("subtrees")), token.hash());
    ledger.commit(
        () -> {
          if (store.find(owner.name()).isPresent()) {
            throw Refusal.conflict("The owner '" + owner.name() + "' already exists.");
          }
          store.insert(owner);
          audit.change(
              "owner_added",
              owner.name(),
              "Added the owner "
                  + owner.name()
                  + " of "
                  + owner.subtrees().stream().map(each -> Printable.of(each.toString())).toList());
          return owner;
        });
    return Json.created(toJson(owner).put("token", token.reveal()));
  }

  @GetMapping
  ResponseEntity<byte[]> list() {
    ObjectNode answer = Json.object();
    answer
        .putArray("owners")
        .addAll(store.all().stream().map(ResourceOwnerController::toJson).toList());
    return Json.ok(answer);
  }

  @DeleteMapping("/{name}")
  ResponseEntity<byte[]> remove(@PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    ledger.commit(
        () -> {
          if (!store.delete(name)) {
            throw Refusal.notFound("There is no owner '" + Printable.of(name) + "'.");
          }
          audit.change("owner_removed", name, "Removed the owner " + name);
          return name;
        });
    return Json.ok(Json.object().put("name", name));
  }

  private static List<TopicFilter> subtrees(List<String> filters) {
    if (filters.isEmpty() || filters.size() > MAX_SUBTREES) {
      throw Refusal.invalidRequest("An owner has from 1 to " + MAX_SUBTREES + " subtrees.");
    }
    return filters.stream().distinct().map(Filters::fromRequest).toList();
  }

  private static ObjectNode toJson(Authority.ResourceOwner owner) {
    ObjectNode json = Json.object().put("name", owner.name());
    owner.subtrees().stream().map(TopicFilter::toString).forEach(json.putArray("subtrees")::add);
    return json;
  }
}
