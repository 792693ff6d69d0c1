package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for clients' attributes. */
@RestController
@RequestMapping("/admin/v1/clients/{client}/attributes")
class AttributeController {
  private final Directory directory;
  private final DirectoryStore subjects;
  private final AttributeStore store;

  AttributeController(Directory directory, DirectoryStore subjects, AttributeStore store) {
    this.directory = directory;
    this.subjects = subjects;
    this.store = store;
  }

  @GetMapping
  ResponseEntity<byte[]> list(@PathVariable String client) {
    subjects.require(Subject.client(client));
    ObjectNode answer = Json.object();
    ArrayNode list = answer.putArray("attributes");
    store
        .of(client)
        .forEach((name, value) -> list.addObject().put("name", name).put("value", value));
    return Json.ok(answer);
  }

  @PutMapping("/{name}")
  ResponseEntity<byte[]> set(
      @PathVariable String client, @PathVariable String name, @RequestAttribute Body body) {
    String value = body.json().only("value").text("value");
    return Json.ok(
        directory.setAttribute(Subject.client(client), name, value).addTo(Json.object()));
  }

  @DeleteMapping("/{name}")
  ResponseEntity<byte[]> remove(
      @PathVariable String client, @PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(directory.removeAttribute(Subject.client(client), name).addTo(Json.object()));
  }
}
