package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.protocol.internal.feed.TopicSettings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Reads the whole policy from the tables. */
@Repository
record StoredPolicy(
    JdbcClient jdbc,
    ClientStore clients,
    DirectoryStore directory,
    RuleStore rules,
    TopicSettingsStore topics) {
  /** Belongs inside {@link Ledger#commit}, so that it never sees half of a change. */
  PolicyFacts read() {
    PolicyFacts policy = new PolicyFacts(new TreeMap<>(), new LinkedHashSet<>());
    Set<Fact> facts = policy.facts();
    clients
        .page("", Integer.MAX_VALUE)
        .forEach(client -> policy.clients().put(client.name(), client.state()));
    for (Subject.Kind kind : List.of(Subject.Kind.ROLE, Subject.Kind.GROUP)) {
      directory.all(kind).forEach(holder -> facts.add(new Fact.Holder(holder)));
    }
    for (Membership each : Membership.values()) {
      facts.addAll(
          jdbc.sql("SELECT holder_name, member_name FROM " + each.table)
              .query(
                  (row, index) ->
                      new Fact.Member(
                          new Subject(each.holder, row.getString(1)),
                          new Subject(each.member, row.getString(2))))
              .list());
    }
    facts.addAll(
        jdbc.sql("SELECT client_name, name, level_text FROM client_attribute")
            .query(
                (row, index) ->
                    new Fact.Value(
                        Subject.client(row.getString(1)), row.getString(2), row.getString(3)))
            .list());
    rules.all().forEach(rule -> facts.add(Fact.OwnRule.of(rule)));
    TopicSettings settings = topics.current();
    settings.protections().forEach(each -> facts.add(new Fact.Level(each)));
    settings.keepRetained().forEach(filter -> facts.add(new Fact.Retained(filter, true)));
    settings.endRetained().forEach(filter -> facts.add(new Fact.Retained(filter, false)));
    facts.removeIf(policy::isMoot);
    return policy;
  }
}
