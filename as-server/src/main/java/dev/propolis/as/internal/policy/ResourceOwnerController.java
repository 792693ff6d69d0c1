package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.protocol.internal.policy.TopicFilter;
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
  private final ResourceOwners owners;
  private final ResourceOwnerStore store;

  ResourceOwnerController(ResourceOwners owners, ResourceOwnerStore store) {
    this.owners = owners;
    this.store = store;
  }

  @PostMapping
  ResponseEntity<byte[]> add(@RequestAttribute Body body) {
    Members request = body.json().only("name", "subtrees");
    ResourceOwners.Added added = owners.add(request.validName("name"), request.texts("subtrees"));
    return Json.created(toJson(added.owner()).put("token", added.token().reveal()));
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
    owners.remove(name);
    return Json.ok(Json.object().put("name", name));
  }

  private static ObjectNode toJson(Authority.ResourceOwner owner) {
    ObjectNode json = Json.object().put("name", owner.name());
    owner.subtrees().stream().map(TopicFilter::toString).forEach(json.putArray("subtrees")::add);
    return json;
  }
}
