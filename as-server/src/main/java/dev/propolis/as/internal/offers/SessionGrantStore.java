package dev.propolis.as.internal.offers;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.grant.Grant;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of the grants of lasting sessions. Writes belong inside {@link Ledger#commit}. */
@Repository
public class SessionGrantStore {
  /**
   * A client that cannot reach its broker goes on renewing, and offers under none of those grants.
   */
  private static final int MAX_UNOFFERED_PER_SESSION = 8;

  private static final int MAX_PER_CLIENT = 4096;
  private static final String OF_SESSION =
      "client_name = :name AND audience = :audience AND client_id = :id";

  private static final String SELECT =
      "SELECT revision, ends_at, offer FROM session_grant WHERE " + OF_SESSION;

  private record Row(long revision, Instant endsAt, Optional<Offer> offer) {}

  private final JdbcClient jdbc;

  SessionGrantStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Notes that the grant for {@code key} which goes with this token is the session's. */
  public void insert(TokenClaims token, VerifyingKey key, LastingSession session) {
    jdbc.sql("DELETE FROM session_grant WHERE ends_at <= ?")
        .param(Columns.timestamp(token.issuedAt()))
        .update();
    jdbc.sql(
            """
        INSERT INTO session_grant (revision, token_id, client_name, audience, client_id, public_key,
                                   grant_expires_at, ends_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)
        """)
        .params(
            token.revision(),
            token.id(),
            token.subject(),
            token.audience(),
            session.clientId(),
            key.toByteArray(),
            Columns.timestamp(token.expiresAt()),
            Columns.timestamp(token.expiresAt().plus(session.expiry())))
        .update();
    Map<String, String> names = sessionOf(token.subject(), token.audience(), session.clientId());
    keepNewest(MAX_UNOFFERED_PER_SESSION, OF_SESSION + " AND offer IS NULL", names);
    keepNewest(MAX_PER_CLIENT, "client_name = :name", names);
  }

  /**
   * Notes that the session has made this offer under this grant, which ends its earlier offers.
   *
   * @return when the session ends at the latest; nothing if the grant is not the session's, its
   *     token is revoked, or a later offer has been seen
   */
  Optional<Instant> offered(Grant grant, Offer offer) {
    Map<String, String> names = sessionOf(grant.principal(), grant.audience(), offer.clientId());
    // Grants for one key that end in the same second cannot be told apart, and share their fate.
    List<Row> rows =
        jdbc.sql(SELECT + " AND public_key = :key AND grant_expires_at = :expiry ORDER BY revision")
            .params(names)
            .param("key", grant.publicKey().toByteArray())
            .param("expiry", Columns.timestamp(grant.expiresAt()))
            .query(SessionGrantStore::read)
            .list();
    if (rows.isEmpty() || rows.stream().anyMatch(this::isRevoked)) {
      return Optional.empty();
    }
    Row first = rows.get(0);
    Optional<Offer> current =
        first.offer().filter(known -> !offer.issuedAt().isAfter(known.issuedAt()));
    if (current.isPresent()) {
      return current.filter(known -> known.hash().equals(offer.hash())).map(same -> first.endsAt());
    }
    jdbc.sql("UPDATE session_grant SET offer = ? WHERE revision = ?")
        .params(offer.toByteArray(), first.revision())
        .update();
    jdbc.sql("DELETE FROM session_grant WHERE " + OF_SESSION + " AND revision < :revision")
        .params(names)
        .param("revision", first.revision())
        .update();
    return Optional.of(first.endsAt());
  }

  /** Returns the session's latest offer, if that is later than this one. */
  Optional<Offer> successorOf(Grant grant, Offer offer) {
    return jdbc.sql(SELECT + " AND offer IS NOT NULL")
        .params(sessionOf(grant.principal(), grant.audience(), offer.clientId()))
        .query(SessionGrantStore::read)
        .optional()
        .filter(row -> !isRevoked(row))
        .flatMap(Row::offer)
        .filter(latest -> latest.issuedAt().isAfter(offer.issuedAt()));
  }

  private static Row read(ResultSet row, int index) throws SQLException {

    return new Row(
        row.getLong("revision"),
        Columns.instant(row, "ends_at").orElseThrow(),
        Columns.parsed(row, "offer", Offer::parse));
  }

  private boolean isRevoked(Row row) {
    return jdbc.sql(
            """
        SELECT g.revision < c.tokens_from OR EXISTS (SELECT 1 FROM revoked_token r WHERE r.token_id = g.token_id)
        FROM session_grant g JOIN client c ON c.name = g.client_name WHERE g.revision = ?
        """)
        .param(row.revision())
        .query(Boolean.class)
        .single();
  }

  private void keepNewest(int count, String condition, Map<String, String> names) {
    jdbc.sql(
            "SELECT revision FROM session_grant WHERE "
                + condition
                + " ORDER BY revision DESC OFFSET "
                + count
                + " ROWS FETCH FIRST 1 ROW ONLY")
        .params(names)
        .query(Long.class)
        .optional()
        .ifPresent(
            last ->
                jdbc.sql("DELETE FROM session_grant WHERE " + condition + " AND revision <= :last")
                    .params(names)
                    .param("last", last)
                    .update());
  }

  private static Map<String, String> sessionOf(String name, String audience, String clientId) {
    return Map.of("name", name, "audience", audience, "id", clientId);
  }
}
