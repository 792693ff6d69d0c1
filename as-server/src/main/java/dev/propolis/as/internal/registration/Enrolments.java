package dev.propolis.as.internal.registration;

import dev.propolis.adminapi.internal.ClientApi.Enrolment;
import dev.propolis.adminapi.internal.ClientApi.IssuedEnrolment;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.IdentityKey;
import dev.propolis.as.internal.policy.Clients;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.discovery.EnrolmentCode;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Issues and withdraws enrolment codes. */
@Service
public class Enrolments {

  private final EnrolmentStore store;
  private final Clients clients;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;
  private final String codePrefix;

  Enrolments(
      EnrolmentStore store,
      Clients clients,
      Ledger ledger,
      Clock clock,
      AuditLog audit,
      Settings settings,
      IdentityKey identity)
      throws FormatException {
    this.store = store;
    this.clients = clients;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
    codePrefix = new EnrolmentCode(HttpsUrl.parse(settings.issuer()), identity.hash()).prefix();
  }

  public IssuedEnrolment issue(Optional<String> name, List<String> roles, Duration lifetime) {
    IssuedSecret code = IssuedSecret.after(codePrefix);

    return ledger.commit(
        now -> {
          name.ifPresent(clients::requireUnused);
          roles.forEach(clients::requireRole);
          store.deleteExpired(now);
          Enrolment issued = store.insert(code.hash(), name, roles, now.plus(lifetime));
          audit.change(
              "enrolment_issued",
              Long.toString(issued.id()),
              "Issued enrolment code %d for %s with %s"
                  .formatted(
                      issued.id(),
                      name.orElse("a client"),
                      roles.isEmpty() ? "no role" : "the roles " + roles));
          return new IssuedEnrolment(issued, code.forAnswer());
        });
  }

  public List<Enrolment> live() {
    return store.allLive(clock.instant());
  }

  public void withdraw(String id) {
    ledger.run(
        () -> {
          if (!id.matches("[0-9]{1,18}") || !store.delete(Long.parseLong(id))) {
            // The id is not quoted: by mistake, it may be the code itself.
            throw Refusal.notFound("No unused enrolment code has that number.");
          }
          audit.change("enrolment_withdrawn", id, "Withdrew enrolment code " + id);
        });
  }
}
