package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/** Registers and revokes clients. */
@Service
class Clients {
  private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

  private final ClientStore store;
  private final ProtectionStore protections;
  private final RuleStore rules;
  private final PolicyChanges changes;
  private final Ledger ledger;
  private final Clock clock;

  Clients(
      ClientStore store,
      ProtectionStore protections,
      RuleStore rules,
      PolicyChanges changes,
      Ledger ledger,
      Clock clock) {
    this.store = store;
    this.protections = protections;
    this.rules = rules;
    this.changes = changes;
    this.ledger = ledger;
    this.clock = clock;
  }

  IssuedSecret register(String name, List<RuleTerms> ownRules) {
    IssuedSecret secret = ledger.commit(() -> insert(name, ownRules));
    LOG.info("Registered the client {}", name);
    return secret;
  }

  /** Returns when the last token or grant of the client ends, if one is live. */
  Optional<Instant> revoke(String name) {
    Optional<Instant> lastExpiry =
        ledger.commit(
            () -> {
              if (store.find(name).isEmpty()) {
                throw Refusal.notFound("There is no client '" + Printable.of(name) + "'.");
              }
              Instant now = clock.instant();
              store.revoke(name, now);
              return store.lastExpiryOf(name, now);
            });
    LOG.info("Revoked the client {}", name);
    return lastExpiry;
  }

  private IssuedSecret insert(String name, List<RuleTerms> ownRules) {
    Optional<Client> existing = store.find(name);
    if (existing.isPresent()) {
      // A new holder of the name would inherit its MQTT sessions and pass for its messages' origin.
      throw Refusal.conflict(
          existing.get().revoked()
              ? "The name '" + name + "' belongs to a revoked client, and names are never reused."
              : "The client '" + name + "' already exists.");
    }
    Instant now = clock.instant();
    IssuedSecret secret = IssuedSecret.generate();
    store.insert(name, secret.hash(), now);
    ownRules.forEach(terms -> rules.insert(Subject.client(name), terms));
    Optional<String> limit = changes.recordUnlessTooLarge(name, protections.all(), now);
    if (limit.isPresent()) {
      throw Refusal.invalidRequest("The policy is too large: " + limit.get() + ".");
    }
    return secret;
  }
}
