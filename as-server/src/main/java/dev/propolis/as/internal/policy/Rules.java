package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/** Adds and removes the rules of clients and roles. */
@Service
class Rules {
  private static final Logger LOG = LoggerFactory.getLogger(Rules.class);

  private final RuleStore store;
  private final PolicyChanges changes;
  private final TokenLifetime lifetime;

  Rules(RuleStore store, PolicyChanges changes, Settings settings) {
    this.store = store;
    this.changes = changes;
    lifetime = new TokenLifetime(settings.tokenLifetime());
  }

  PolicyChanges.Outcome<StoredRule> add(Subject owner, RuleTerms terms) {
    PolicyChanges.Outcome<StoredRule> outcome =
        changes.commit(
            owner,
            now -> {
              refuseFutile(terms, now);
              refuseDuplicate(owner, terms);
              return store.insert(owner, terms);
            });
    LOG.info("Added rule {} to the {}: {}", outcome.result().id(), owner, terms);
    return outcome;
  }

  PolicyChanges.Outcome<StoredRule> remove(Subject owner, String id) {
    PolicyChanges.Outcome<StoredRule> outcome =
        changes.commit(
            owner,
            now -> {
              StoredRule rule =
                  store.ownedBy(owner).stream()
                      .filter(each -> Long.toString(each.id()).equals(id))
                      .findFirst()
                      .orElseThrow(
                          () ->
                              Refusal.notFound(
                                  "The " + owner + " has no rule '" + Printable.of(id) + "'."));
              store.delete(rule);
              return rule;
            });
    LOG.info(
        "Removed rule {} from the {}: {}", outcome.result().id(), owner, outcome.result().terms());
    return outcome;
  }

  private void refuseFutile(RuleTerms terms, Instant now) {
    if (!terms.isLiveAt(now)) {
      throw Refusal.invalidRequest("The rule's expiry has passed.");
    }
    if (terms.effect() == Effect.ALLOW
        && !lifetime.canCarry(terms.expiresAt().orElse(Instant.MAX), now)) {
      throw Refusal.invalidRequest(
          "No token would carry an allow rule that expires within "
              + lifetime.shortest().toSeconds()
              + " seconds.");
    }
  }

  /** A twin would stay in force when the operator removes the rule. */
  private void refuseDuplicate(Subject owner, RuleTerms terms) {
    for (StoredRule other : store.ownedBy(owner)) {
      if (other.terms().equals(terms)) {
        throw Refusal.conflict("The " + owner + " already has this as rule " + other.id() + ".");
      }
    }
  }
}
