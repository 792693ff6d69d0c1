package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for roles, groups and their members. */
@RestController
@RequestMapping("/admin/v1")
class DirectoryController {
  private static final String HOLDERS = "/{kind:roles|groups}";
  private static final String MEMBER = HOLDERS + "/{name}/{memberKind:clients|roles}/{member}";

  private final Directory directory;
  private final DirectoryStore store;

  DirectoryController(Directory directory, DirectoryStore store) {
    this.directory = directory;
    this.store = store;
  }

  @PostMapping(HOLDERS)
  ResponseEntity<byte[]> create(@PathVariable String kind, @RequestAttribute Body body) {
    String name = body.json().only("name").validName("name");
    directory.create(Subject.fromRoute(kind, name));
    return Json.created(Json.object().put("name", name));
  }

  @GetMapping(HOLDERS)
  ResponseEntity<byte[]> list(@PathVariable String kind) {
    Subject.Kind wanted = Subject.kindFromRoute(kind);
    ObjectNode answer = Json.object();
    ArrayNode list = answer.putArray(wanted.plural());
    store.all(wanted).forEach(each -> list.addObject().put("name", each.name()));
    return Json.ok(answer);
  }

  @GetMapping("/{kind:clients|roles|groups}/{name}/memberships")
  ResponseEntity<byte[]> memberships(@PathVariable String kind, @PathVariable String name) {
    Subject subject = Subject.fromRoute(kind, name);
    store.require(subject);
    ObjectNode answer = Json.object();
    answer.putArray("members").addAll(toJson(store.membersOf(subject)));
    answer.putArray("member_of").addAll(toJson(store.holdersOf(subject)));
    return Json.ok(answer);
  }

  @DeleteMapping(HOLDERS + "/{name}")
  ResponseEntity<byte[]> delete(
      @PathVariable String kind, @PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(directory.delete(Subject.fromRoute(kind, name)).addTo(Json.object()));
  }

  @PutMapping(MEMBER)
  ResponseEntity<byte[]> addMember(
      @PathVariable String kind,
      @PathVariable String name,
      @PathVariable String memberKind,
      @PathVariable String member,
      @RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(
        directory
            .addMember(Subject.fromRoute(kind, name), Subject.fromRoute(memberKind, member))
            .addTo(Json.object()));
  }

  @DeleteMapping(MEMBER)
  ResponseEntity<byte[]> removeMember(
      @PathVariable String kind,
      @PathVariable String name,
      @PathVariable String memberKind,
      @PathVariable String member,
      @RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(
        directory
            .removeMember(Subject.fromRoute(kind, name), Subject.fromRoute(memberKind, member))
            .addTo(Json.object()));
  }

  private static List<ObjectNode> toJson(List<Subject> subjects) {
    return subjects.stream()
        .map(each -> Json.object().put("kind", each.kind().label).put("name", each.name()))
        .toList();
  }
}
