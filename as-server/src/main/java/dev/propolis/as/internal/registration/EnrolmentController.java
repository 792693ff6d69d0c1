package dev.propolis.as.internal.registration;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Clients;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import java.time.Clock;
import java.time.Instant;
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
  private static final int MAX_SECONDS = 365 * DEFAULT_SECONDS;

  private final EnrolmentStore store;
  private final Clients clients;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  EnrolmentController(
      EnrolmentStore store, Clients clients, Ledger ledger, Clock clock, AuditLog audit) {
    this.store = store;
    this.clients = clients;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  @PostMapping
  ResponseEntity<byte[]> issue(@RequestAttribute Body body) {
    Members request =
        (body.isEmpty() ? Members.none() : body.json()).only("name", "roles", "expires_in");
    Optional<String> name =
        request.has("name") ? Optional.of(request.validName("name")) : Optional.empty();
    List<String> roles = request.texts("roles").stream().distinct().toList();
    int seconds = request.optionalNumber("expires_in", 1, MAX_SECONDS).orElse(DEFAULT_SECONDS);
    IssuedSecret code = IssuedSecret.generate();

    Enrolment enrolment =
        ledger.commit(
            () -> {
              name.ifPresent(clients::requireUnused);
              roles.forEach(clients::requireRole);
              Instant now = clock.instant();
              store.deleteExpired(now);
              Enrolment issued = store.insert(code.hash(), name, roles, now.plusSeconds(seconds));
              audit.change(
                  "enrolment_issued",
                  Long.toString(issued.id()),
                  "Issued enrolment code %d for %s with the roles %s"
                      .formatted(issued.id(), name.orElse("a client"), roles));
              return issued;
            });
    return Json.created(toJson(enrolment).put("code", code.reveal()));
  }

  @GetMapping
  ResponseEntity<byte[]> list() {
    ObjectNode answer = Json.object();
    answer
        .putArray("enrolments")
        .addAll(store.allLive(clock.instant()).stream().map(EnrolmentController::toJson).toList());
    return Json.ok(answer);
  }

  @DeleteMapping("/{id}")
  ResponseEntity<byte[]> withdraw(@PathVariable String id, @RequestAttribute Body body) {
    body.requireNoMembers();
    ledger.commit(
        () -> {
          if (!id.matches("[0-9]{1,18}") || !store.delete(Long.parseLong(id))) {
            // The id is not quoted: by mistake, it may be the code itself.
            throw Refusal.notFound("No unused enrolment code has that number.");
          }
          audit.change("enrolment_withdrawn", id, "Withdrew enrolment code " + id);
          return id;
        });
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
