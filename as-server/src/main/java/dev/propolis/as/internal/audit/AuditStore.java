package dev.propolis.as.internal.audit;

import dev.propolis.adminapi.internal.PeopleApi.AuditEvent;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.as.internal.store.Rows;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of changes. Writes belong inside {@link Ledger#commit}. */
@Repository
record AuditStore(JdbcClient jdbc, JdbcTemplate batches) {
  /** A change of rules, members or attributes says in its detail what kind its subject is. */
  private static final List<String> CLIENT_EVENTS =
      List.of(
          "client_registered",
          "client_enrolled",
          "client_retired",
          "client_revoked",
          "client_suspended",
          "client_resumed",
          "client_replaced",
          "secret_reset");

  void insert(Instant time, String actor, String event, Map<String, String> detailsBySubject) {
    Rows rows = new Rows(batches, "audit_event", "happened_at, actor, event, subject, detail");
    detailsBySubject.forEach(
        (subject, detail) ->
            rows.add(Columns.timestamp(time), actor, event, Printable.of(subject), detail));
    rows.insert();
  }

  List<AuditEvent> page(AuditFilter filter, long before, int limit) {
    return jdbc.sql(
            """
            SELECT * FROM audit_event WHERE id < :before
            AND (:actor = '' OR actor = :actor) AND (:event = '' OR event = :event)
            AND (:subject = '' OR subject = :subject)
            AND (:client = '' OR (subject = :client AND (event IN (:clientEvents)
                OR POSITION(:named IN detail) > 0)))
            AND (:text = '' OR POSITION(LOWER(:text) IN LOWER(actor || ' ' || subject || ' ' || detail)) > 0)
            ORDER BY id DESC FETCH FIRST :limit ROWS ONLY
            """)
        .param("before", before)
        .param("actor", Printable.of(filter.actor()))
        .param("event", Printable.of(filter.event()))
        .param("subject", Printable.of(filter.subject()))
        .param("client", Printable.of(filter.client()))
        .param("clientEvents", CLIENT_EVENTS)
        .param("named", " the " + Subject.client(filter.client()))
        .param("text", Printable.of(filter.text()))
        .param("limit", limit)
        .query(
            (row, index) ->
                new AuditEvent(
                    row.getLong("id"),
                    Columns.instant(row, "happened_at").orElseThrow(),
                    row.getString("actor"),
                    row.getString("event"),
                    row.getString("subject"),
                    row.getString("detail")))
        .list();
  }
}
