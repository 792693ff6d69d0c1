package dev.propolis.as.internal.accounts;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for the console's local accounts. */
@RestController
@RequestMapping("/admin/v1/users")
class AccountController {
  private final Accounts accounts;

  AccountController(Accounts accounts) {
    this.accounts = accounts;
  }

  @PostMapping
  ResponseEntity<byte[]> add(@RequestAttribute Body body) {
    Members request = body.json().only("name", "administrator", "owner");
    String name = request.validName("name");
    // A forgotten owner must not make an administrator.
    if (request.flag("administrator") == request.has("owner")) {
      throw Refusal.invalidRequest("A user is either an administrator or acts for one owner.");
    }
    Optional<String> owner =
        request.has("owner") ? Optional.of(request.validName("owner")) : Optional.empty();
    return Json.created(toJson(name, owner).put("password", accounts.add(name, owner).reveal()));
  }

  @GetMapping
  ResponseEntity<byte[]> list() {
    ObjectNode answer = Json.object();
    answer
        .putArray("users")
        .addAll(accounts.all().stream().map(each -> toJson(each.name(), each.owner())).toList());
    return Json.ok(answer);
  }

  @DeleteMapping("/{name}")
  ResponseEntity<byte[]> remove(@PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    accounts.remove(name);
    return Json.ok(Json.object().put("name", name));
  }

  private static ObjectNode toJson(String name, Optional<String> owner) {
    return Json.object()
        .put("name", name)
        .put("administrator", owner.isEmpty())
        .put("owner", owner.orElse(null));
  }
}
