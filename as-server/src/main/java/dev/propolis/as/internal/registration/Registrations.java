package dev.propolis.as.internal.registration;

import dev.propolis.adminapi.internal.ClientApi.Enrolment;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.ClientInformation;
import dev.propolis.as.internal.credentials.CredentialStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Clients;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;
import tools.jackson.databind.node.ObjectNode;

/** Registers the clients that ask for it themselves. */
@Service
public class Registrations {

  private record Registered(String name, String route, ObjectNode answer) {}

  private final EnrolmentStore store;
  private final Clients clients;
  private final CredentialStore credentials;
  private final int openLimit;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  Registrations(
      EnrolmentStore store,
      Clients clients,
      CredentialStore credentials,
      Settings settings,
      Ledger ledger,
      Clock clock,
      AuditLog audit) {
    this.store = store;
    this.clients = clients;
    this.credentials = credentials;
    openLimit = settings.openRegistrationLimit();
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  /** Checks a code without using it up, which only a registration that succeeds does. */
  public Optional<Registrant> withCode(String code) {
    SecretHash hash = SecretHash.of(code);
    return store.findLive(hash, clock.instant()).map(found -> new Registrant(Optional.of(hash)));
  }

  public Optional<Registrant> withoutCode() {
    return isOpen() ? Optional.of(new Registrant(Optional.empty())) : Optional.empty();
  }

  /** Returns the new client's information. */
  ObjectNode register(Registrant registrant, ClientMetadata metadata) {
    return ledger.commit(
        () -> {
          Registered registered =
              registrant.code().map(code -> enrol(code, metadata)).orElseGet(() -> admit(metadata));
          audit.change(
              "client_enrolled",
              registered.name(),
              "The client " + registered.name() + " registered itself " + registered.route());
          return registered.answer();
        });
  }

  private Registered enrol(SecretHash code, ClientMetadata metadata) {
    Instant now = clock.instant();
    Enrolment enrolment = store.findLive(code, now).orElseThrow(Refusal::invalidEnrolmentCode);
    store.delete(enrolment.id());
    String name = enrolment.name().orElseGet(metadata::inventName);
    return new Registered(
        name, "with enrolment code " + enrolment.id(), add(name, enrolment.roles(), metadata, now));
  }

  private Registered admit(ClientMetadata metadata) {
    if (!isOpen()) {
      throw Refusal.invalidEnrolmentCode();
    }
    String name = metadata.inventName();
    ObjectNode answer = add(name, List.of(), metadata, clock.instant());
    store.recordOpenRegistration(name);
    return new Registered(name, "without a code", answer);
  }

  private boolean isOpen() {
    return store.openRegistrations() < openLimit;
  }

  private ObjectNode add(String name, List<String> roles, ClientMetadata metadata, Instant now) {
    clients.addWithRoles(name, roles, now);
    if (metadata.key().isEmpty()) {
      return ClientInformation.withSecret(name, now, credentials.replaceWithSecret(name, now));
    }
    credentials.setKey(name, metadata.key().get());
    return ClientInformation.withKey(name, now, metadata.key().get());
  }
}
