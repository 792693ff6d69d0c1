package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The tables of queries and their memberships. Writes belong inside {@link Ledger#commit}. */
@Repository
record QueryStore(JdbcClient jdbc) {
  private static final int KEPT_VERSIONS = 256;
  private static final String SELECT_QUERIES =
      "SELECT id, manifest, role_names, deployed_at FROM stream_query WHERE audience = ? ";

  List<StoredQuery> all(String audience) {
    return jdbc.sql(SELECT_QUERIES + "ORDER BY name")
        .param(audience)
        .query((row, index) -> read(row))
        .list();
  }

  Optional<StoredQuery> find(String audience, String name) {
    return jdbc.sql(SELECT_QUERIES + "AND name = ?")
        .params(audience, name)
        .query((row, index) -> read(row))
        .optional();
  }

  StoredQuery insert(
      Deployment deployment, byte[] manifest, List<String> roles, Instant deployedAt) {
    jdbc.sql(
            "INSERT INTO stream_query (audience, name, output_topic, role_names, manifest, deployed_at) VALUES (?, ?, ?, ?, ?, ?)")
        .params(
            deployment.audience(),
            deployment.name(),
            deployment.outputTopic(),
            roles.toArray(String[]::new),
            manifest,
            Columns.timestamp(deployedAt))
        .update();
    return find(deployment.audience(), deployment.name()).orElseThrow();
  }

  void delete(StoredQuery query) {
    jdbc.sql("DELETE FROM stream_query WHERE id = ?").param(query.id()).update();
  }

  Optional<Bytes> tableRows(StoredQuery query) {
    return jdbc.sql("SELECT table_rows FROM stream_query WHERE id = ? AND table_rows IS NOT NULL")
        .param(query.id())
        .query((row, index) -> Bytes.copyOf(row.getBytes("table_rows")))
        .optional();
  }

  void setTableRows(StoredQuery query, Bytes rows) {
    jdbc.sql("UPDATE stream_query SET table_rows = ? WHERE id = ?")
        .params(rows.toByteArray(), query.id())
        .update();
  }

  /** Returns the start of the last window shortly before which no change was left unsigned. */
  long upToDateFor(StoredQuery query) {
    return jdbc.sql("SELECT settled_for FROM stream_query WHERE id = ?")
        .param(query.id())
        .query(Long.class)
        .optional()
        .orElse(0L);
  }

  /** It only moves forward, and so needs no ledger. */
  void setUpToDateFor(StoredQuery query, long windowStart) {
    jdbc.sql("UPDATE stream_query SET settled_for = :start WHERE id = :id AND settled_for < :start")
        .param("start", windowStart)
        .param("id", query.id())
        .update();
  }

  /** Returns nothing only if the query has been withdrawn meanwhile. */
  Optional<Membership> latestMembership(StoredQuery query) {
    return jdbc.sql(
            "SELECT signed FROM query_membership WHERE query_id = ? ORDER BY version DESC FETCH FIRST 1 ROW ONLY")
        .param(query.id())
        .query((row, index) -> Columns.parsed(row, "signed", Membership::read).orElseThrow())
        .optional();
  }

  /** Returns the versions that are kept and higher than {@code after}, in order. */
  List<Integer> versionsAfter(StoredQuery query, int after) {
    return jdbc.sql(
            "SELECT version FROM query_membership WHERE query_id = ? AND version > ? ORDER BY version")
        .params(query.id(), after)
        .query((row, index) -> row.getInt("version"))
        .list();
  }

  /** Returns the newest version that applies by {@code time}, or 1 if none that is kept does. */
  int versionAt(StoredQuery query, Instant time) {
    return jdbc.sql(
            "SELECT COALESCE(MAX(version), 1) FROM query_membership WHERE query_id = ? AND applies_from <= ?")
        .params(query.id(), time.toEpochMilli())
        .query(Integer.class)
        .single();
  }

  byte[] signedMembership(StoredQuery query, int version) {
    return jdbc.sql("SELECT signed FROM query_membership WHERE query_id = ? AND version = ?")
        .params(query.id(), version)
        .query((row, index) -> row.getBytes("signed"))
        .single();
  }

  void addMembership(StoredQuery query, Membership membership, byte[] signed) {
    jdbc.sql(
            "INSERT INTO query_membership (query_id, version, applies_from, signed) VALUES (?, ?, ?, ?)")
        .params(query.id(), membership.version(), membership.from(), signed)
        .update();
    jdbc.sql("DELETE FROM query_membership WHERE query_id = ? AND version <= ?")
        .params(query.id(), membership.version() - KEPT_VERSIONS)
        .update();
  }

  private static StoredQuery read(ResultSet row) throws SQLException {

    return new StoredQuery(
        row.getLong("id"),
        Columns.parsed(row, "manifest", Manifest::read).orElseThrow(),
        Bytes.copyOf(row.getBytes("manifest")),
        Columns.texts(row, "role_names"),
        Columns.instant(row, "deployed_at").orElseThrow());
  }
}
