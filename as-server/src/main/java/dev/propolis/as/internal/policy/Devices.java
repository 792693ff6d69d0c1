package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.CredentialStore;
import dev.propolis.as.internal.store.Ledger;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Suspends, resumes and replaces the device behind a client's name. The client's policy stays. */
@Service
public class Devices {
  private final Clients clients;
  private final ClientStore store;
  private final CredentialStore credentials;
  private final HeldRuleStore records;

  private final PolicyChanges changes;
  private final Ledger ledger;
  private final AuditLog audit;

  Devices(
      Clients clients,
      ClientStore store,
      CredentialStore credentials,
      HeldRuleStore records,
      PolicyChanges changes,
      Ledger ledger,
      AuditLog audit) {
    this.clients = clients;
    this.store = store;
    this.credentials = credentials;
    this.records = records;

    this.changes = changes;
    this.ledger = ledger;
    this.audit = audit;
  }

  /** Returns when the last token or grant of the client ends, if one is live. */
  public Optional<Instant> suspend(String name) {
    return ledger.commit(
        now -> {
          if (!clients.getUnended(name).suspended()) {
            store.setSuspended(name, Optional.of(now));
            store.endTokensKeepingRetained(name, now);
            audit.change("client_suspended", name, "Suspended the client " + name);
          }
          return store.lastExpiryOf(name, now);
        });
  }

  /** Brokers need not hear of this: the client's next token is newer than all that are dead. */
  public void resume(String name) {
    ledger.run(
        () -> {
          if (clients.getUnended(name).suspended()) {
            store.setSuspended(name, Optional.empty());
            audit.change("client_resumed", name, "Resumed the client " + name);
          }
        });
  }

  /** Shuts out the old device, and gives the secret of a new one, whose rights all start now. */
  public NewSecret replace(String name) {
    return ledger.commit(
        now -> {
          clients.getUnended(name);
          store.endTokens(name, now);
          store.forgetTokens(name);
          store.markReplaced(name);
          store.setSuspended(name, Optional.empty());
          records.forget(List.of(name));
          changes.record(List.of(name), now);
          audit.change("client_replaced", name, "Replaced the device of the client " + name);
          return new NewSecret(
              name,
              credentials.replaceWithSecret(name, now).secret().forAnswer(),
              new Changed(store.lastExpiryOf(name, now)));
        });
  }
}
