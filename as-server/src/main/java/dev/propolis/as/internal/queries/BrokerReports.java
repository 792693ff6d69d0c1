package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Database;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/** What each broker last said of its queries. Nothing vouches for it. */
@Component
record BrokerReports(JdbcClient jdbc, Database database, Clock clock) {
  private static final Duration LIFETIME = Duration.ofSeconds(30);

  /** Brokers report every second, and mostly the same. */
  private static final Duration REWRITE_AFTER = Duration.ofSeconds(5);

  record Report(String state, int membership, Optional<String> cause, boolean live) {}

  /** Nothing rests on a report, so it is written without the ledger. */
  void record(String audience, Map<String, Report> byManifestHash) {
    ObjectNode json = Json.object();
    new TreeMap<>(byManifestHash)
        .forEach(
            (hash, report) ->
                json.putObject(hash)
                    .put("state", report.state())
                    .put("membership", report.membership())
                    .put("live", report.live())
                    .put("cause", report.cause().orElse(null)));
    Instant now = clock.instant();
    database.inTurn(
        jdbc.sql(
                    """
        UPDATE broker SET reports = :reports, reported_at = :now WHERE audience = :audience
        AND (COALESCE(reports, '{}') <> :reports OR (reports <> '{}' AND reported_at <= :stale))
        """)
                .param("audience", audience)
                .param("reports", json.toString())
                .param("now", Columns.timestamp(now))
                .param("stale", Columns.timestamp(now.minus(REWRITE_AFTER)))
            ::update);
  }

  Optional<Report> on(StoredQuery query) {
    return jdbc.sql("SELECT reports FROM broker WHERE audience = ? AND reported_at > ?")
        .params(query.deployment().audience(), Columns.timestamp(clock.instant().minus(LIFETIME)))
        .query(String.class)
        .optional()
        .flatMap(
            json ->
                Json.parse(json, "A stored report")
                    .optionalObject(query.manifest().hash().toString()))
        .map(
            report ->
                new Report(
                    report.text("state"),
                    report.optionalNumber("membership", 0, Integer.MAX_VALUE).orElse(0),
                    report.optionalText("cause"),
                    report.flag("live")));
  }
}
