package dev.propolis.as.internal.brokers;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Removes a broker, with all that is stored about it. */
@Service
record BrokerRemoval(
    JdbcClient jdbc, BrokerStore brokers, ClientStore clients, Ledger ledger, AuditLog audit) {
  /**
   * In an order that the foreign keys allow. The table broker_client stays, in case the broker
   * comes back with its disk.
   */
  private static final List<String> TABLES =
      List.of(
          "revoked_token",
          "session_grant",
          "source_run",
          "tee_report",
          "tee_device",
          "relay",
          "broker");

  /** Returns when the last token of any client that the broker knows ends, if one is live. */
  Optional<Instant> remove(String audience) {
    return ledger.commit(
        now -> {
          Broker broker = brokers.get(audience);
          List<String> queries =
              names(
                  jdbc.sql("SELECT name FROM stream_query WHERE audience = ? ORDER BY name")
                      .param(audience));
          if (!queries.isEmpty()) {
            throw Refusal.conflict(
                "The broker '"
                    + audience
                    + "' still has the query '"
                    + queries.get(0)
                    + "'; withdraw it first.");
          }
          if (brokers.findSole().isPresent()) {
            brokers.makeDefault(broker);
          }
          // A later broker of the same name would otherwise take the tokens that these clients have
          // revoked.
          names(
                  jdbc.sql(
                          "SELECT DISTINCT client_name FROM revoked_token WHERE audience = ? AND expires_at > ?")
                      .params(audience, Columns.timestamp(now)))
              .forEach(client -> clients.endTokensKeepingRetained(client, now));
          TABLES.forEach(
              table ->
                  jdbc.sql("DELETE FROM " + table + " WHERE audience = ?")
                      .param(audience)
                      .update());
          audit.change("broker_removed", audience, "Removed the broker " + audience);
          return jdbc.sql(
                  "SELECT MAX(credentials_expire_at) AS last_expiry FROM client JOIN broker_client ON client_name = name WHERE audience = ?")
              .param(audience)
              .query((row, index) -> Columns.instant(row, "last_expiry"))
              .single()
              .filter(now::isBefore);
        });
  }

  private static List<String> names(JdbcClient.StatementSpec select) {
    return select.query((row, index) -> row.getString(1)).list();
  }
}
