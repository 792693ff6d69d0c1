package dev.propolis.as.internal.policy;

import static dev.propolis.as.internal.policy.PolicyFacts.only;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.WholePolicyApi;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.ClientSecret;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

/**
 * Adds many clients with a few statements. It makes each check that adding them one by one would.
 */
@Service
record NewClients(
    JdbcTemplate jdbc,
    ClientStore clients,
    Lookalikes lookalikes,
    DirectoryStore directory,
    RuleStore rules,
    ProtectionStore protections,
    Evaluator evaluator,
    PolicySize size,
    Ledger ledger,
    AuditLog audit) {
  /** A client with all that it is given, and its line in the caller's file. */
  record Terms(String name, List<Fact> facts, Optional<Integer> line) {}

  /**
   * Belongs inside {@link Ledger#commit}.
   *
   * @param secrets by name. Nothing lets in a client that has none
   */
  void add(List<Terms> all, Map<String, ClientSecret> secrets, Instant now) {
    // A statement can have only so many parameters.
    for (int from = 0; from < all.size(); from += WholePolicyApi.MAX_CLIENTS_PER_IMPORT) {
      addBatch(
          all.subList(from, Math.min(all.size(), from + WholePolicyApi.MAX_CLIENTS_PER_IMPORT)),
          secrets,
          now);
    }
  }

  private void addBatch(List<Terms> batch, Map<String, ClientSecret> secrets, Instant now) {
    List<String> names = batch.stream().map(Terms::name).toList();
    Map<String, Client> taken =
        clients.findAll(names).stream().collect(Collectors.toMap(Client::name, client -> client));
    Lookalikes.Neighbours neighbours = lookalikes.around(names);
    List<Protection> levels = protections.all();
    Map<Subject, List<StoredRule>> rulesOfHolders = new HashMap<>();
    NewClientRows rows = new NewClientRows(jdbc, ledger.announce(batch.size(), now), now);
    Map<String, String> details = new LinkedHashMap<>();
    for (Terms client : batch) {
      String name = client.name();
      Refusal.onLine(
          client.line(),
          () -> {
            Clients.refuseTaken(name, Optional.ofNullable(taken.get(name)));
            Lookalikes.Looks looks = neighbours.admit(name);
            Entitlement entitlement =
                evaluator.evaluateNew(
                    name,
                    only(Fact.Value.class, client.facts())
                        .collect(Collectors.toMap(Fact.Value::name, Fact.Value::value)),
                    reaching(client, rulesOfHolders),
                    levels,
                    now);
            Optional<String> limit = size.exceededLimit(entitlement);
            if (limit.isPresent()) {
              throw PolicySize.refusal(name, limit.get());
            }
            rows.add(
                looks, Optional.ofNullable(secrets.get(name)), client.facts(), entitlement.held());
          });
      details.put(name, detail(client));
    }
    rows.insert();
    audit.changes("client_registered", details);
  }

  /** Returns the rules in the order in which {@link RuleStore#reaching} will have them. */
  private List<StoredRule> reaching(Terms client, Map<Subject, List<StoredRule>> rulesOfHolders) {
    return Stream.concat(
            only(Fact.Member.class, client.facts())
                .flatMap(
                    each -> rulesOfHolders.computeIfAbsent(each.holder(), this::rulesOf).stream())
                .sorted(Comparator.comparingLong(StoredRule::id)),
            only(Fact.OwnRule.class, client.facts())
                .map(
                    own ->
                        new StoredRule(
                            0, own.owner(), Optional.empty(), own.terms(), own.addedBy())))
        .toList();
  }

  private List<StoredRule> rulesOf(Subject holder) {
    return holder.kind() == Subject.Kind.ROLE
        ? rules.ownedBy(holder)
        : directory.rolesOfGroup(holder).stream()
            .flatMap(role -> rules.ownedBy(Subject.role(role)).stream())
            .toList();
  }

  /** An attribute's value can identify a patient, so the log leaves it out. */
  private static String detail(Terms client) {
    List<String> given =
        Stream.of(
                only(Fact.Member.class, client.facts()).map(each -> each.holder().toString()),
                only(Fact.Value.class, client.facts()).map(each -> "attribute " + each.name()),
                only(Fact.OwnRule.class, client.facts()).map(each -> each.terms().toString()))
            .flatMap(Function.identity())
            .toList();
    return "Registered the client " + client.name() + (given.isEmpty() ? "" : " with " + given);
  }
}
