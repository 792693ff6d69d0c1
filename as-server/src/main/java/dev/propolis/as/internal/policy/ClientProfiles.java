package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.Attribute;
import dev.propolis.adminapi.internal.ClientApi.ClientDetails;
import dev.propolis.adminapi.internal.ClientApi.ReachingRule;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.store.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Gathers all that is known of one client. */
@Repository
record ClientProfiles(
    JdbcClient jdbc,
    DirectoryStore directory,
    AttributeStore attributes,
    RuleStore rules,
    Clock clock) {
  ClientDetails of(Client client) {
    String name = client.name();
    Instant now = clock.instant();
    List<Subject> holders = directory.holdersOf(Subject.client(name));
    List<Attribute> values =
        attributes.of(name).entrySet().stream()
            .map(each -> new Attribute(each.getKey(), each.getValue()))
            .toList();
    List<ReachingRule> reaching =
        rules.reaching(name).stream().map(rule -> describe(rule, now)).toList();
    return jdbc.sql("SELECT * FROM client WHERE name = ?")
        .param(name)
        .query(
            (row, index) ->
                new ClientDetails(
                    name,
                    client.state(),
                    Columns.instant(row, "created_at").orElseThrow(),
                    loginOf(row),
                    Columns.instant(row, "credentials_expire_at").filter(now::isBefore),
                    holders,
                    values,
                    reaching,
                    Optional.ofNullable(row.getString("import_id"))))
        .single();
  }

  private static ReachingRule describe(StoredRule rule, Instant now) {
    return new ReachingRule(
        rule.describe(),
        !rule.terms().isLiveAt(now),
        Optional.of(rule.owner())
            .filter(owner -> owner.kind() == Subject.Kind.ROLE)
            .map(Subject::name),
        rule.group());
  }

  private static String loginOf(ResultSet row) throws SQLException {
    if (row.getBytes("public_key") != null) {
      return "key";
    }
    return row.getBytes("secret_hash") != null ? "secret" : "nothing";
  }
}
