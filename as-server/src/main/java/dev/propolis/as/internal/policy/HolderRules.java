package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rules that roles and groups give, each read once for a batch of clients. */
final class HolderRules {
  private final RuleStore rules;
  private final DirectoryStore directory;
  private final Map<Subject, List<StoredRule>> known = new HashMap<>();

  HolderRules(RuleStore rules, DirectoryStore directory) {
    this.rules = rules;
    this.directory = directory;
  }

  /**
   * Returns a client's rules in the order of {@link RuleStore#reaching}, but without their groups'
   * names.
   */
  List<StoredRule> reaching(List<Subject> holders, List<StoredRule> own) {
    return Stream.concat(
            holders.stream().flatMap(holder -> known.computeIfAbsent(holder, this::read).stream()),
            own.stream())
        .sorted(Comparator.comparingLong(StoredRule::id))
        .toList();
  }

  private List<StoredRule> read(Subject holder) {
    return holder.kind() == Subject.Kind.ROLE
        ? rules.ownedBy(holder)
        : directory.rolesOfGroup(holder).stream()
            .flatMap(role -> rules.ownedBy(Subject.role(role)).stream())
            .toList();
  }
}
