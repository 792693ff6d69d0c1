package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Adds and removes the rules of clients and roles. */
@Service
public class Rules {

  /**
   * Rules that are expired or lack an attribute fill no token, yet each token request reads them.
   */
  private static final int MAX_ADDED_BY_ONE_OWNER = 1000;

  private final RuleStore store;
  private final ResourceOwnerStore resourceOwners;
  private final PolicyChanges changes;
  private final TokenLifetime lifetime;
  private final AuditLog audit;

  Rules(
      RuleStore store,
      ResourceOwnerStore resourceOwners,
      PolicyChanges changes,
      Settings settings,
      AuditLog audit) {
    this.store = store;
    this.resourceOwners = resourceOwners;
    this.changes = changes;
    lifetime = new TokenLifetime(settings.tokenLifetime());
    this.audit = audit;
  }

  /** Returns those of the owner's rules that the caller may see. */
  public List<StoredRule> list(Authority caller, Subject owner) {
    confirm(caller);
    return store.ownedBy(owner).stream().filter(rule -> governs(caller, rule.terms())).toList();
  }

  public PolicyChanges.Outcome<StoredRule> add(Authority caller, Subject owner, RuleTerms terms) {
    if (!governs(caller, terms)) {
      throw Refusal.forbidden(
          "The filter must lie within one of your subtrees, with each placeholder read as +.");
    }
    return changes.commit(
        owner,
        now -> {
          confirm(caller);
          changes.requireActive(owner);
          refuseFutile(terms, now);
          refuseDuplicate(caller, owner, terms);
          refuseTooMany(caller, owner);
          return insert(owner, terms, caller.ownerName());
        });
  }

  public PolicyChanges.Outcome<StoredRule> remove(Authority caller, Subject owner, String id) {
    return changes.commit(
        owner,
        now -> {
          StoredRule rule = removable(caller, owner, id);
          delete(rule);
          return rule;
        });
  }

  /** The caller must go on to record what the owner's clients now hold. */
  StoredRule insert(Subject owner, RuleTerms terms, Optional<String> addedBy) {
    StoredRule rule = store.insert(owner, terms, addedBy);
    audit.change(
        "rule_added", owner.name(), "Added rule " + rule.id() + " to the " + owner + ": " + terms);
    return rule;
  }

  /** As for {@link #insert}. */
  void delete(StoredRule rule) {
    store.delete(rule);
    audit.change(
        "rule_removed",
        rule.owner().name(),
        "Removed rule " + rule.id() + " from the " + rule.owner() + ": " + rule.terms());
  }

  private static boolean governs(Authority caller, RuleTerms terms) {
    return caller.governs(terms.filter().widest());
  }

  /**
   * Since its request was authenticated, a resource owner may have been removed, or added anew with
   * another token.
   */
  private void confirm(Authority caller) {
    if (caller instanceof Authority.ResourceOwner known
        && resourceOwners
            .find(known.name())
            .filter(now -> now.token().matches(known.token()))
            .isEmpty()) {
      throw Refusal.invalidAdminToken();
    }
  }

  private void refuseTooMany(Authority caller, Subject owner) {
    if (caller instanceof Authority.ResourceOwner
        && store.ownedBy(owner).stream()
                .filter(rule -> rule.addedBy().equals(caller.ownerName()))
                .count()
            >= MAX_ADDED_BY_ONE_OWNER) {
      throw Refusal.conflict(
          "You have added "
              + MAX_ADDED_BY_ONE_OWNER
              + " rules to the "
              + owner
              + ", expired ones included; remove some first.");
    }
  }

  private StoredRule removable(Authority caller, Subject owner, String id) {
    Optional<StoredRule> found =
        list(caller, owner).stream()
            .filter(each -> Long.toString(each.id()).equals(id))
            .findFirst();
    String absent = "The " + owner + " has no rule '" + Printable.of(id) + "'";
    if (caller instanceof Authority.Administrator) {
      return found.orElseThrow(() -> Refusal.notFound(absent + "."));
    }
    // The same answer whether or not there is such a rule elsewhere.
    StoredRule rule = found.orElseThrow(() -> Refusal.forbidden(absent + " within your subtrees."));
    if (rule.terms().effect() == Effect.DENY && !rule.addedBy().equals(caller.ownerName())) {
      throw Refusal.forbidden("You can remove only the deny rules that you have added.");
    }
    return rule;
  }

  void refuseFutile(RuleTerms terms, Instant now) {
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

  /**
   * A twin would stay in force when the operator removes the rule. That is wanted of a deny rule
   * whose twin another resource owner can remove.
   */
  private void refuseDuplicate(Authority caller, Subject owner, RuleTerms terms) {
    for (StoredRule other : store.ownedBy(owner)) {
      boolean othersCanLiftIt =
          terms.effect() == Effect.DENY
              && other.addedBy().isPresent()
              && !other.addedBy().equals(caller.ownerName());
      if (other.terms().equals(terms) && !othersCanLiftIt) {
        throw Refusal.conflict("The " + owner + " already has this as rule " + other.id() + ".");
      }
    }
  }
}
