package dev.propolis.as.internal.registration;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import java.time.Duration;
import java.util.List;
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

/** The admin routes for enrolment codes. */
@RestController
@RequestMapping("/admin/v1/enrolments")
class EnrolmentController {
  private static final int DEFAULT_SECONDS = 24 * 3600;
  private static final int MAX_SECONDS = Enrolments.MAX_DAYS * DEFAULT_SECONDS;

  private final Enrolments enrolments;

  EnrolmentController(Enrolments enrolments) {
    this.enrolments = enrolments;
  }

  @PostMapping
  ResponseEntity<byte[]> issue(@RequestAttribute Body body) {
    Members request =
        (body.isEmpty() ? Members.none() : body.json()).only("name", "roles", "expires_in");
    Optional<String> name =
        request.has("name") ? Optional.of(request.validName("name")) : Optional.empty();
    List<String> roles = request.texts("roles").stream().distinct().toList();
    int seconds = request.optionalNumber("expires_in", 1, MAX_SECONDS).orElse(DEFAULT_SECONDS);
    Enrolments.Issued issued = enrolments.issue(name, roles, Duration.ofSeconds(seconds));
    return Json.created(toJson(issued.enrolment()).put("code", issued.code().reveal()));
  }

  @GetMapping
  ResponseEntity<byte[]> list() {
    ObjectNode answer = Json.object();
    answer
        .putArray("enrolments")
        .addAll(enrolments.live().stream().map(EnrolmentController::toJson).toList());
    return Json.ok(answer);
  }

  @DeleteMapping("/{id}")
  ResponseEntity<byte[]> withdraw(@PathVariable String id, @RequestAttribute Body body) {
    body.requireNoMembers();
    enrolments.withdraw(id);
    return Json.ok(Json.object());
  }

  private static ObjectNode toJson(Enrolment enrolment) {
    ObjectNode json =
        Json.object()
            .put("id", enrolment.id())
            .put("name", enrolment.name().orElse(null))
            .put("expires_at", enrolment.expiresAt().toString());
    enrolment.roles().forEach(json.putArray("roles")::add);
    return json;
  }
}
