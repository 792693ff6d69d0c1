package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Action;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of rules. Writes belong inside {@link Ledger#commit}. */
@Repository
record RuleStore(JdbcClient jdbc) {
  private static final String SELECT_WITHOUT_GROUP =
      "SELECT r.*, CAST(NULL AS VARCHAR) AS group_name FROM policy_rule r ";

  List<StoredRule> ownedBy(Subject owner) {
    return jdbc.sql(SELECT_WITHOUT_GROUP + "WHERE " + ownerColumn(owner) + " = ? ORDER BY id")
        .param(owner.name())
        .query((row, index) -> read(row))
        .list();
  }

  /** Takes one of {@link Batches}. A client without rules of its own has no entry. */
  Map<String, List<StoredRule>> ownedByEach(List<String> clients) {
    return Batches.byColumn(
        "client_name",
        jdbc.sql(SELECT_WITHOUT_GROUP + "WHERE client_name IN (:names)").param("names", clients),
        (row, index) -> read(row));
  }

  List<StoredRule> all() {
    return jdbc.sql(SELECT_WITHOUT_GROUP).query((row, index) -> read(row)).list();
  }

  /** Returns the client's own rules and those of its roles, once for each way that it has them. */
  List<StoredRule> reaching(String client) {
    // H2 keeps the plan of a SELECT, and would parse and plan a bare UNION for each token.
    return jdbc.sql(
            "SELECT * FROM ("
                + SELECT_WITHOUT_GROUP
                + "WHERE r.client_name = :client UNION ALL "
                + SELECT_WITHOUT_GROUP
                + """
                JOIN role_client rc ON rc.holder_name = r.role_name WHERE rc.member_name = :client
                UNION ALL
                SELECT r.*, gc.holder_name FROM group_client gc
                JOIN group_role gr ON gr.holder_name = gc.holder_name
                JOIN policy_rule r ON r.role_name = gr.member_name WHERE gc.member_name = :client
                ) reaching ORDER BY id, group_name NULLS FIRST
                """)
        .param("client", client)
        .query((row, index) -> read(row))
        .list();
  }

  StoredRule insert(Subject owner, RuleTerms terms, Optional<String> addedBy) {
    JdbcClient.StatementSpec insert =
        jdbc.sql(
                "INSERT INTO policy_rule ("
                    + ownerColumn(owner)
                    + ", effect, permission, topic_filter, expires_at, added_by, "
                    + LimitColumns.NAMES
                    + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
            .params(
                owner.name(), terms.effect().label(), terms.action().label(), terms.filter().text())
            .param(terms.expiresAt().map(Columns::timestamp).orElse(null))
            .param(addedBy.orElse(null));
    long id = Columns.insertedId(LimitColumns.bind(insert, terms.limits()));
    return new StoredRule(id, owner, Optional.empty(), terms, addedBy);
  }

  void delete(StoredRule rule) {
    jdbc.sql("DELETE FROM policy_rule WHERE id = ?").param(rule.id()).update();
  }

  private static String ownerColumn(Subject owner) {
    return switch (owner.kind()) {
      case CLIENT -> "client_name";
      case ROLE -> "role_name";
      case GROUP -> throw new IllegalArgumentException("a group has no rules of its own");
    };
  }

  private static StoredRule read(ResultSet row) throws SQLException {
    String client = row.getString("client_name");
    return new StoredRule(
        row.getLong("id"),
        client != null ? Subject.client(client) : Subject.role(row.getString("role_name")),
        Optional.ofNullable(row.getString("group_name")),
        new RuleTerms(
            Effect.ofLabel(row.getString("effect")),
            Action.ofLabel(row.getString("permission")).orElseThrow(),
            new FilterTemplate(row.getString("topic_filter")),
            Columns.instant(row, "expires_at"),
            LimitColumns.read(row)),
        Optional.ofNullable(row.getString("added_by")));
  }
}
