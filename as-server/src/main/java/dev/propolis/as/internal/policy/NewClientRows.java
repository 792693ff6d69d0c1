package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.credentials.ClientSecret;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Rows;
import dev.propolis.protocol.internal.policy.Limits;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;

/** The rows of a batch of new clients, in the tables of the policy. */
final class NewClientRows {

  private final Rows clients;
  private final Rows attributes;
  private final Rows roles;
  private final Rows groups;
  private final Rows rules;

  private final Optional<String> importId;
  private final OffsetDateTime now;
  private long revision;

  /** The clients take {@code lastRevision} and those just below it. */
  NewClientRows(JdbcTemplate jdbc, Optional<String> importId, long lastRevision, Instant now) {
    clients =
        new Rows(
            jdbc,
            "client",
            "name, skeleton, folded_name, created_at, revision, secret_format, secret_hash, secret_expires_at, import_id");
    attributes = new Rows(jdbc, "client_attribute", "client_name, name, level_text");
    roles = new Rows(jdbc, Membership.ROLE_CLIENT.table, "holder_name, member_name");
    groups = new Rows(jdbc, Membership.GROUP_CLIENT.table, "holder_name, member_name");
    rules =
        new Rows(
            jdbc,
            "policy_rule",
            "client_name, effect, permission, topic_filter, expires_at, "
                + LimitColumns.NAMES
                + ", added_by");

    this.importId = importId;
    this.now = Columns.timestamp(now);
    revision = lastRevision;
  }

  void add(Lookalikes.Looks looks, Optional<ClientSecret> secret, List<Fact> facts) {
    String name = looks.name();
    clients.add(
        name,
        looks.skeleton(),
        looks.folded(),
        now,
        revision--,
        secret.map(present -> SecretHash.FORMAT).orElse(null),
        secret.map(each -> each.secret().hash().toByteArray()).orElse(null),
        timestamp(secret.flatMap(ClientSecret::expiresAt)),
        importId.orElse(null));
    for (Fact fact : facts) {
      if (fact instanceof Fact.Value attribute) {
        attributes.add(name, attribute.name(), attribute.value());
      } else if (fact instanceof Fact.Member member) {
        (member.holder().kind() == Subject.Kind.ROLE ? roles : groups)
            .add(member.holder().name(), name);
      } else if (fact instanceof Fact.OwnRule rule) {
        RuleTerms terms = rule.terms();
        Limits limits = terms.limits();
        rules.add(
            name,
            terms.effect().label(),
            terms.action().label(),
            terms.filter().text(),
            timestamp(terms.expiresAt()),
            limits.maxQos(),
            limits.retain(),
            LimitColumns.shareGroups(limits),
            rule.addedBy().orElse(null));
      }
    }
  }

  void insert() {
    List.of(clients, attributes, roles, groups, rules).forEach(Rows::insert);
  }

  private static @Nullable OffsetDateTime timestamp(Optional<Instant> time) {
    return time.map(Columns::timestamp).orElse(null);
  }
}
