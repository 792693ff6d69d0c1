package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.CredentialStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Registers clients, resets their secrets, and retires or revokes them. */
@Service
public class Clients {

  private final ClientStore store;
  private final Lookalikes lookalikes;
  private final CredentialStore credentials;

  private final RuleStore rules;
  private final DirectoryStore directory;
  private final PolicyChanges changes;
  private final Ledger ledger;
  private final AuditLog audit;

  Clients(
      ClientStore store,
      Lookalikes lookalikes,
      CredentialStore credentials,
      RuleStore rules,
      DirectoryStore directory,
      PolicyChanges changes,
      Ledger ledger,
      AuditLog audit) {
    this.store = store;
    this.lookalikes = lookalikes;
    this.credentials = credentials;

    this.rules = rules;
    this.directory = directory;
    this.changes = changes;
    this.ledger = ledger;
    this.audit = audit;
  }

  /**
   * Refuses a name that is or was in use, or looks like one. Belongs inside {@link Ledger#commit}.
   */
  public void requireUnused(String name) {
    refuseTaken(name, store.find(name));
    lookalikes.around(List.of(name)).admit(name);
  }

  static void refuseTaken(String name, Optional<Client> existing) {
    if (QueryPrincipal.isReserved(name)) {
      throw Refusal.invalidRequest(
          "A name that ends in " + QueryPrincipal.SUFFIX + " belongs to a query.");
    }

    if (existing.isPresent()) {
      // A new holder of the name would inherit its MQTT sessions and pass for its messages' origin.
      throw Refusal.conflict(
          existing.get().revoked()
              ? "The name '"
                  + name
                  + "' belongs to a "
                  + endOf(existing.get())
                  + " client, and names are never reused."
              : "The client '" + name + "' already exists.");
    }
  }

  /** Belongs inside {@link Ledger#commit}. */
  public void requireRole(String role) {
    directory.require(Subject.role(role));
  }

  /** Adds a client with roles, and as yet no credentials. Belongs inside {@link Ledger#commit}. */
  public void addWithRoles(String name, List<String> roles, Instant now) {
    insert(name, List.of(), roles, now);
  }

  public IssuedSecret register(String name, List<String> publish, List<String> subscribe) {
    List<RuleTerms> ownRules =
        Stream.concat(
                RuleTerms.allow(Action.PUBLISH, publish),
                RuleTerms.allow(Action.SUBSCRIBE, subscribe))
            .distinct()
            .toList();
    return ledger.commit(
        now -> {
          insert(name, ownRules, List.of(), now);
          audit.change(
              "client_registered",
              name,
              "Registered the client " + name + (ownRules.isEmpty() ? "" : " with " + ownRules));
          return credentials.replaceWithSecret(name, now).secret();
        });
  }

  /** Shuts out whoever has the client's secret or key, or a token that was had with it. */
  public NewSecret resetSecret(String name) {
    return ledger.commit(
        now -> {
          getUnended(name);
          store.endTokens(name, now);
          store.forgetTokens(name);
          audit.change("secret_reset", name, "Reset the secret of the client " + name);
          IssuedSecret secret = credentials.replaceWithSecret(name, now).secret();
          return new NewSecret(
              name, secret.forAnswer(), new Changed(store.lastExpiryOf(name, now)));
        });
  }

  /** Returns when the last token or grant of the client ends, if one is live. */
  public Optional<Instant> revoke(String name) {
    return ledger.commit(
        now -> {
          store.revoke(get(name).name(), now);
          audit.change("client_revoked", name, "Revoked the client " + name);
          return store.lastExpiryOf(name, now);
        });
  }

  /**
   * Ends the client's access, and keeps what it had sent. Returns when its last token or grant
   * ends, if one is live.
   */
  public Optional<Instant> retire(String name) {
    return ledger.commit(
        now -> {
          Client client = get(name);
          if (client.revoked() && !client.retired()) {
            throw endedForGood(client);
          }
          store.retire(name, now);
          audit.change("client_retired", name, "Retired the client " + name);
          return store.lastExpiryOf(name, now);
        });
  }

  static Refusal endedForGood(Client client) {
    return Refusal.conflict(
        "The client '" + client.name() + "' is " + endOf(client) + " for good.");
  }

  private static String endOf(Client client) {
    return client.retired() ? "retired" : "revoked";
  }

  Client getUnended(String name) {
    Client client = get(name);
    if (client.revoked()) {
      throw endedForGood(client);
    }
    return client;
  }

  Client get(String name) {
    return store
        .find(name)
        .orElseThrow(() -> Refusal.notFound("There is no client '" + Printable.of(name) + "'."));
  }

  private void insert(String name, List<RuleTerms> ownRules, List<String> roles, Instant now) {
    requireUnused(name);
    store.insert(name, now);
    Subject client = Subject.client(name);
    ownRules.forEach(terms -> rules.insert(client, terms, Optional.empty()));
    roles.forEach(role -> directory.addMember(Subject.role(role), client));
    changes.record(
        List.of(name),
        now,
        (same, limit) -> Refusal.invalidRequest("The policy is too large: " + limit + "."));
  }
}
