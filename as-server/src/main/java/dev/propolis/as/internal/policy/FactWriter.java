package dev.propolis.as.internal.policy;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;

/**
 * Stores the difference between two policies by the steps of the single changes, with their checks
 * and audit.
 */
@Service
record FactWriter(
    Directory directory,
    DirectoryStore subjects,
    Rules rules,
    RuleStore storedRules,
    Protections protections,
    Retention retention) {
  /**
   * Belongs inside {@link Ledger#commit}. The caller must go on to record what the clients now
   * hold.
   *
   * @param added with each role and group before the facts that name it
   */
  void write(List<Fact> removed, List<Fact> added, Instant now) {
    Set<Object> overwritten = added.stream().map(FactWriter::placeOf).collect(Collectors.toSet());
    removed.stream()
        .filter(fact -> !overwritten.contains(placeOf(fact)))
        .forEach(fact -> remove(fact, now));
    for (Fact.Holder gone : PolicyFacts.only(Fact.Holder.class, removed).toList()) {
      // Only revoked and retired clients are left in it.
      subjects.membersOf(gone.subject()).forEach(member -> directory.leave(gone.subject(), member));
      directory.drop(gone.subject());
    }
    added.forEach(fact -> add(fact, now));
  }

  /** Returns what is equal for two facts of which one takes the other's place in one step. */
  private static Object placeOf(Fact fact) {
    if (fact instanceof Fact.Value attribute) {
      return List.of(attribute.client(), attribute.name());
    } else if (fact instanceof Fact.Level level) {
      return List.of(Fact.Level.class, level.protection().filter());
    }
    return fact instanceof Fact.Retained retained
        ? List.of(Fact.Retained.class, retained.filter())
        : fact;
  }

  private void remove(Fact fact, Instant now) {
    if (fact instanceof Fact.Member each) {
      directory.leave(each.holder(), each.member());
    } else if (fact instanceof Fact.Value each) {
      directory.unset(each.client(), each.name());
    } else if (fact instanceof Fact.OwnRule each) {
      storedRules.ownedBy(each.owner()).stream()
          .filter(rule -> Fact.OwnRule.of(rule).equals(each))
          .forEach(rules::delete);
    } else if (fact instanceof Fact.Level each) {
      protections.write(
          each.protection().filter(), ProtectionLevel.PLAIN, /* unsigned= */ false, now);
    } else if (fact instanceof Fact.Retained each) {
      retention.remove(each.filter());
    }
  }

  private void add(Fact fact, Instant now) {
    if (fact instanceof Fact.Holder each) {
      directory.create(each.subject());
    } else if (fact instanceof Fact.Member each) {
      directory.join(each.holder(), each.member());
    } else if (fact instanceof Fact.Value each) {
      directory.set(each.client(), each.name(), each.value());
    } else if (fact instanceof Fact.OwnRule each) {
      rules.insert(each.owner(), each.terms(), each.addedBy());
    } else if (fact instanceof Fact.Level each) {
      Protection wanted = each.protection();
      protections.write(wanted.filter(), wanted.level(), wanted.unsigned(), now);
    } else if (fact instanceof Fact.Retained each) {
      retention.set(each.filter(), each.kept());
    }
  }
}
