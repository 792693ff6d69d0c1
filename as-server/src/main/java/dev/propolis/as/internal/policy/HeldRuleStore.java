package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.as.internal.store.Rows;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.TopicStart;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * What each client held after the last change that reached it, from which {@link StartTimes} goes
 * on. It grants nothing by itself. Writes belong inside {@link Ledger#commit}.
 */
@Repository
record HeldRuleStore(JdbcClient jdbc, JdbcTemplate batches) {
  List<HeldRule> of(String client) {
    return ofEach(List.of(client)).getOrDefault(client, List.of());
  }

  /** Takes one of {@link Batches}. A client that holds nothing has no entry. */
  Map<String, List<HeldRule>> ofEach(List<String> clients) {
    return Batches.byColumn(
        "client_name",
        jdbc.sql("SELECT * FROM held_rule WHERE client_name IN (:names) ORDER BY ordinal")
            .param("names", clients),
        HeldRuleStore::readRule);
  }

  TopicStarts topicStartsOf(String client) {
    return new TopicStarts(topicStartsOfEach(List.of(client)).getOrDefault(client, List.of()));
  }

  /** As {@link #ofEach}. */
  Map<String, List<TopicStart>> topicStartsOfEach(List<String> clients) {
    return Batches.byColumn(
        "client_name",
        jdbc.sql("SELECT * FROM topic_start WHERE client_name IN (:names) ORDER BY ordinal")
            .param("names", clients),
        HeldRuleStore::readStart);
  }

  /** Takes one of {@link Batches}. The topic starts go with the rules. */
  void forget(List<String> clients) {
    jdbc.sql("DELETE FROM held_rule WHERE client_name IN (:names)")
        .param("names", clients)
        .update();
  }

  /** Records what clients hold that have no record. */
  void insert(Map<String, Entitlement> byClient) {
    Rows rules =
        new Rows(
            batches,
            "held_rule",
            "client_name, ordinal, effect, permission, topic_filter, starts_at, expires_at, "
                + LimitColumns.NAMES);
    Rows starts = new Rows(batches, "topic_start", "client_name, ordinal, topic_filter, starts_at");
    byClient.forEach(
        (client, entitlement) -> {
          int ordinal = 0;
          for (HeldRule rule : entitlement.held()) {
            rules.add(
                client,
                ordinal++,
                rule.effect().label(),
                rule.action().label(),
                rule.filter().toString(),
                Columns.timestamp(rule.since()),
                rule.expiresAt().map(Columns::timestamp).orElse(null),
                rule.limits().maxQos(),
                rule.limits().retain(),
                LimitColumns.shareGroups(rule.limits()));
          }
          ordinal = 0;
          for (TopicStart start : entitlement.topicStarts().entries()) {
            starts.add(
                client, ordinal++, start.filter().toString(), Columns.timestamp(start.since()));
          }
        });
    rules.insert();
    starts.insert();
  }

  private static HeldRule readRule(ResultSet row, int index) throws SQLException {
    return new HeldRule(
        Effect.ofLabel(row.getString("effect")),
        Action.ofLabel(row.getString("permission")).orElseThrow(),
        Filters.fromStored(row.getString("topic_filter")),
        Columns.instant(row, "starts_at").orElseThrow(),
        Columns.instant(row, "expires_at"),
        LimitColumns.read(row));
  }

  private static TopicStart readStart(ResultSet row, int index) throws SQLException {
    return new TopicStart(
        Filters.fromStored(row.getString("topic_filter")),
        Columns.instant(row, "starts_at").orElseThrow());
  }
}
