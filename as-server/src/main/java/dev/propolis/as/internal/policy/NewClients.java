package dev.propolis.as.internal.policy;

import static dev.propolis.as.internal.policy.PolicyFacts.only;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.credentials.ClientSecret;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.ArrayList;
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
    HeldRuleStore records,
    ProtectionStore protections,
    Evaluator evaluator,
    PolicySize size,
    Ledger ledger,
    AuditLog audit) {
  /** A client with all that it is given, and its line in the caller's file. */
  record Terms(String name, List<Fact> facts, Optional<Integer> line) {}

  /**
   * Returns what each client holds. Belongs inside {@link Ledger#commit}.
   *
   * @param secrets by name. Nothing lets in a client that has none
   */
  List<PolicyChanges.Recorded> add(
      List<Terms> all, Map<String, ClientSecret> secrets, Optional<String> importId, Instant now) {
    List<PolicyChanges.Recorded> recorded = new ArrayList<>();
    for (List<Terms> batch : Batches.of(all)) {
      addBatch(batch, secrets, importId, now)
          .forEach(
              (name, each) ->
                  recorded.add(new PolicyChanges.Recorded(name, List.of(), each.held())));
    }
    return recorded;
  }

  private Map<String, Entitlement> addBatch(
      List<Terms> batch,
      Map<String, ClientSecret> secrets,
      Optional<String> importId,
      Instant now) {
    List<String> names = batch.stream().map(Terms::name).toList();
    Map<String, Client> taken =
        clients.findAll(names).stream().collect(Collectors.toMap(Client::name, client -> client));
    Lookalikes.Neighbours neighbours = lookalikes.around(names);
    List<Protection> levels = protections.all();
    HolderRules given = new HolderRules(rules, directory);
    Map<String, Entitlement> held = new LinkedHashMap<>();
    NewClientRows rows = new NewClientRows(jdbc, importId, ledger.announce(batch.size(), now), now);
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
                    reaching(client, given),
                    levels,
                    now);
            Optional<String> limit = size.exceededLimit(entitlement);
            if (limit.isPresent()) {
              throw PolicySize.refusal(name, limit.get());
            }
            rows.add(looks, Optional.ofNullable(secrets.get(name)), client.facts());
            held.put(name, entitlement);
          });
      details.put(name, detail(client));
    }
    rows.insert();
    records.insert(held);
    audit.changes("client_registered", details);
    return held;
  }

  /** Its own rules will get higher numbers than any that is stored. */
  private static List<StoredRule> reaching(Terms client, HolderRules given) {
    return given.reaching(
        only(Fact.Member.class, client.facts()).map(Fact.Member::holder).toList(),
        only(Fact.OwnRule.class, client.facts())
            .map(
                own ->
                    new StoredRule(
                        Long.MAX_VALUE, own.owner(), Optional.empty(), own.terms(), own.addedBy()))
            .toList());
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
