package dev.propolis.as.internal.policy;

import static dev.propolis.as.internal.policy.PolicyFacts.only;

import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.PolicyApi.RuleLimits;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.GroupEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.ProtectionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RetentionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RoleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RuleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes a policy out in an order that depends on neither its history nor the database's collation.
 */
final class PolicyExport {
  private static final Comparator<Fact.OwnRule> RULE_ORDER =
      Comparator.comparing((Fact.OwnRule rule) -> rule.terms().effect())
          .thenComparing(rule -> rule.terms().action())
          .thenComparing(rule -> rule.terms().filter().text())
          .thenComparing(Fact::inWords);

  private final Map<Subject, List<Fact>> bySubject;

  private PolicyExport(PolicyFacts policy) {
    bySubject = policy.bySubject();
  }

  static WholePolicy of(PolicyFacts policy) {
    PolicyExport export = new PolicyExport(policy);
    return new WholePolicy(
        only(Fact.Level.class, policy.facts())
            .map(Fact.Level::protection)
            .map(
                each ->
                    new ProtectionEntry(
                        each.filter().toString(), each.level(), each.unsigned(), Optional.empty()))
            .sorted(Comparator.comparing(ProtectionEntry::filter))
            .toList(),
        only(Fact.Retained.class, policy.facts())
            .map(
                each -> new RetentionEntry(each.filter().toString(), each.kept(), Optional.empty()))
            .sorted(Comparator.comparing(RetentionEntry::filter))
            .toList(),
        holders(policy, Subject.Kind.ROLE)
            .map(role -> new RoleEntry(role.name(), export.rulesOf(role), Optional.empty()))
            .toList(),
        holders(policy, Subject.Kind.GROUP).map(export::group).toList(),
        policy.clients().entrySet().stream()
            .map(each -> export.client(Subject.client(each.getKey()), each.getValue()))
            .toList());
  }

  private static Stream<Subject> holders(PolicyFacts policy, Subject.Kind kind) {
    return only(Fact.Holder.class, policy.facts())
        .map(Fact.Holder::subject)
        .filter(holder -> holder.kind() == kind)
        .sorted(Comparator.comparing(Subject::name));
  }

  private GroupEntry group(Subject group) {
    return new GroupEntry(
        group.name(),
        about(group, Fact.Member.class).map(each -> each.member().name()).sorted().toList(),
        Optional.empty());
  }

  private ClientEntry client(Subject client, ClientState state) {
    return new ClientEntry(
        client.name(),
        Optional.of(state).filter(each -> each != ClientState.ACTIVE),
        holdersOf(client, Subject.Kind.ROLE),
        holdersOf(client, Subject.Kind.GROUP),
        about(client, Fact.Value.class)
            .map(each -> new Attribute(each.name(), each.value()))
            .sorted(Comparator.comparing(Attribute::name))
            .toList(),
        rulesOf(client),
        Optional.empty());
  }

  private List<String> holdersOf(Subject client, Subject.Kind kind) {
    return about(client, Fact.Member.class)
        .map(Fact.Member::holder)
        .filter(holder -> holder.kind() == kind)
        .map(Subject::name)
        .sorted()
        .toList();
  }

  private List<RuleEntry> rulesOf(Subject owner) {
    return about(owner, Fact.OwnRule.class).sorted(RULE_ORDER).map(PolicyExport::rule).toList();
  }

  private static RuleEntry rule(Fact.OwnRule rule) {
    RuleTerms terms = rule.terms();
    RuleLimits limits = terms.describeLimits();
    return new RuleEntry(
        terms.effect(),
        terms.action(),
        terms.filter().text(),
        terms.expiresAt().map(Instant::toString),
        limits.maxQos(),
        limits.retain(),
        limits.shareGroups(),
        rule.addedBy(),
        Optional.empty());
  }

  private <T extends Fact> Stream<T> about(Subject subject, Class<T> kind) {
    return only(kind, bySubject.getOrDefault(subject, List.of()));
  }
}
