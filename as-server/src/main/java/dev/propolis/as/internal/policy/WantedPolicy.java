package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.PolicyApi.NewRule;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.WholePolicyApi.ClientEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.GroupEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.ProtectionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RetentionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RoleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RuleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Checks what a request says, as the single changes would, and turns it into facts. */
final class WantedPolicy {
  final PolicyFacts policy = new PolicyFacts(new TreeMap<>(), new LinkedHashSet<>());

  private final Set<String> resourceOwners;
  private final Set<Subject> holders;
  private final Map<String, Optional<Integer>> linesOfClients = new LinkedHashMap<>();
  private final List<Protection> protections = new ArrayList<>();
  private final Set<TopicFilter> levelled = new HashSet<>();
  private final Set<TopicFilter> retained = new HashSet<>();

  private WantedPolicy(Set<String> resourceOwners, Collection<Subject> holders) {
    this.resourceOwners = resourceOwners;
    this.holders = new HashSet<>(holders);
  }

  static WantedPolicy of(WholePolicy request, Set<String> resourceOwners) {
    WantedPolicy wanted = new WantedPolicy(resourceOwners, List.of());
    request.protections().forEach(each -> Refusal.onLine(each.line(), () -> wanted.add(each)));
    request.retention().forEach(each -> Refusal.onLine(each.line(), () -> wanted.add(each)));
    for (RoleEntry role : request.roles()) {
      Refusal.onLine(role.line(), () -> wanted.addHolder(Subject.role(role.name())));
      wanted.addRules(Subject.role(role.name()), role.rules(), role.line());
    }
    request.groups().forEach(each -> Refusal.onLine(each.line(), () -> wanted.add(each)));
    request.clients().forEach(wanted::add);
    return wanted;
  }

  /** Takes clients alone, which can be in these roles and groups. */
  static WantedPolicy ofClients(List<ClientEntry> clients, Collection<Subject> holders) {
    WantedPolicy wanted = new WantedPolicy(Set.of(), holders);
    clients.forEach(wanted::add);
    return wanted;
  }

  /** Returns the clients of these names, in the request's order. */
  List<NewClients.Terms> clients(Predicate<String> named) {
    Map<Subject, List<Fact>> facts = policy.bySubject();
    return linesOfClients.entrySet().stream()
        .filter(each -> named.test(each.getKey()))
        .map(
            each ->
                new NewClients.Terms(
                    each.getKey(),
                    facts.getOrDefault(Subject.client(each.getKey()), List.of()),
                    each.getValue()))
        .toList();
  }

  private void add(ProtectionEntry entry) {
    TopicFilter filter = Filters.fromRequest(entry.filter());
    once(levelled.add(filter), "filter");
    Protections.refuseUnsigned(entry.level(), entry.unsigned());
    if (entry.level() != ProtectionLevel.PLAIN) {
      Protections.refuseMixedLevels(
          filter,
          entry.level(),
          protections.stream().filter(other -> other.filter().overlaps(filter)).toList());
      Protection protection = new Protection(filter, entry.level(), entry.unsigned());
      protections.add(protection);
      policy.facts().add(new Fact.Level(protection));
    }
  }

  private void add(RetentionEntry entry) {
    TopicFilter filter = Filters.fromRequest(entry.filter());
    once(retained.add(filter), "filter");
    policy.facts().add(new Fact.Retained(filter, entry.outlivesToken()));
  }

  private void add(GroupEntry entry) {
    Subject group = new Subject(Subject.Kind.GROUP, entry.name());
    addHolder(group);
    entry
        .roles()
        .forEach(role -> policy.facts().add(new Fact.Member(group, known(Subject.role(role)))));
  }

  private void add(ClientEntry entry) {
    Subject client = Subject.client(entry.name());
    Refusal.onLine(
        entry.line(),
        () -> {
          once(linesOfClients.putIfAbsent(entry.name(), entry.line()) == null, client.toString());
          policy.clients().put(entry.name(), entry.state().orElse(ClientState.ACTIVE));
          entry
              .roles()
              .forEach(
                  role -> policy.facts().add(new Fact.Member(known(Subject.role(role)), client)));
          entry
              .groups()
              .forEach(
                  group ->
                      policy
                          .facts()
                          .add(
                              new Fact.Member(
                                  known(new Subject(Subject.Kind.GROUP, group)), client)));
          Set<String> names = new HashSet<>();
          for (Attribute each : entry.attributes()) {
            Attributes.checkName(each.name());
            Attributes.checkValue(each.value());
            once(names.add(each.name()), "attribute " + each.name());
            policy.facts().add(new Fact.Value(client, each.name(), each.value()));
          }
        });
    addRules(client, entry.rules(), entry.line());
  }

  private void addHolder(Subject holder) {
    once(holders.add(holder), holder.toString());
    policy.facts().add(new Fact.Holder(holder));
  }

  private void addRules(Subject owner, List<RuleEntry> rules, Optional<Integer> lineOfOwner) {
    for (RuleEntry rule : rules) {
      NewRule terms =
          new NewRule(
              rule.effect(),
              rule.action(),
              rule.filter(),
              rule.expiresAt(),
              rule.maxQos(),
              rule.retain(),
              rule.shareGroups());
      Refusal.onLine(
          rule.line().or(() -> lineOfOwner),
          () ->
              policy
                  .facts()
                  .add(
                      new Fact.OwnRule(
                          owner,
                          RuleTerms.fromRequest(terms),
                          rule.addedBy().filter(resourceOwners::contains))));
    }
  }

  private Subject known(Subject holder) {
    if (!holders.contains(holder)) {
      throw Refusal.invalidRequest("The policy has no " + holder + ".");
    }
    return holder;
  }

  private static void once(boolean isFirst, String what) {
    if (!isFirst) {
      throw Refusal.invalidRequest("The " + what + " is there twice.");
    }
  }
}
