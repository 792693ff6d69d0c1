package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.TopicStart;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * What each client held after the last change that reached it, from which {@link StartTimes} goes
 * on. It grants nothing by itself. Writes belong inside {@link Ledger#commit}.
 */
@Repository
record HeldRuleStore(JdbcClient jdbc) {

  List<HeldRule> of(String client) {
    return jdbc.sql("SELECT * FROM held_rule WHERE client_name = ? ORDER BY ordinal")
        .param(client)
        .query(
            (row, index) ->
                new HeldRule(
                    Effect.ofLabel(row.getString("effect")),
                    Action.ofLabel(row.getString("permission")).orElseThrow(),
                    Filters.fromStored(row.getString("topic_filter")),
                    Columns.instant(row, "starts_at").orElseThrow(),
                    Columns.instant(row, "expires_at"),
                    LimitColumns.read(row)))
        .list();
  }

  TopicStarts topicStartsOf(String client) {
    return new TopicStarts(
        jdbc.sql("SELECT * FROM topic_start WHERE client_name = ? ORDER BY ordinal")
            .param(client)
            .query(
                (row, index) ->
                    new TopicStart(
                        Filters.fromStored(row.getString("topic_filter")),
                        Columns.instant(row, "starts_at").orElseThrow()))
            .list());
  }

  void replace(String client, List<HeldRule> rules, TopicStarts starts) {
    // The topic starts go with them.
    jdbc.sql("DELETE FROM held_rule WHERE client_name = ?").param(client).update();
    for (int ordinal = 0; ordinal < rules.size(); ordinal++) {
      HeldRule rule = rules.get(ordinal);
      JdbcClient.StatementSpec insert =
          jdbc.sql(
                  "INSERT INTO held_rule (client_name, ordinal, effect, permission, topic_filter, starts_at, expires_at, "
                      + LimitColumns.NAMES
                      + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
              .params(
                  client,
                  ordinal,
                  rule.effect().label(),
                  rule.action().label(),
                  rule.filter().toString(),
                  Columns.timestamp(rule.since()))
              .param(rule.expiresAt().map(Columns::timestamp).orElse(null));
      LimitColumns.bind(insert, rule.limits()).update();
    }
    for (int ordinal = 0; ordinal < starts.entries().size(); ordinal++) {
      TopicStart start = starts.entries().get(ordinal);
      jdbc.sql(
              "INSERT INTO topic_start (client_name, ordinal, topic_filter, starts_at) VALUES (?, ?, ?, ?)")
          .params(client, ordinal, start.filter().toString(), Columns.timestamp(start.since()))
          .update();
    }
  }
}
