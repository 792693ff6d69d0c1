package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.RevokedToken;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The table of revoked tokens. A row outlasts its token, since a broker that was away must still
 * end what the token retained. Writes belong inside {@link Ledger#commit}.
 */
@Repository
public class RevokedTokenStore {
  /** A revoked token, and the revision at which it was revoked. */
  public record Entry(RevokedToken token, long revision) {}

  /** Where a row lacks the token's revision, the token is still older than its revocation. */
  private static final String ISSUED = "COALESCE(token_revision, revision - 1)";

  private final JdbcClient jdbc;
  private final Ledger ledger;

  RevokedTokenStore(JdbcClient jdbc, Ledger ledger) {
    this.jdbc = jdbc;
    this.ledger = ledger;
  }

  /** Returns the audience's first {@code limit} tokens that were revoked after {@code revision}. */
  public List<Entry> after(long revision, String audience, int limit) {
    return jdbc.sql(
            "SELECT token_id, client_name, expires_at, revision, "
                + ISSUED
                + " AS issued FROM revoked_token WHERE revision > ? AND audience = ? ORDER BY revision FETCH FIRST ? ROWS ONLY")
        .params(revision, audience, limit)
        .query(
            (row, index) ->
                new Entry(
                    new RevokedToken(
                        row.getString("token_id"),
                        Columns.instant(row, "expires_at").orElseThrow(),
                        Optional.of(
                            new RevokedToken.Issue(
                                row.getString("client_name"), row.getLong("issued")))),
                    row.getLong("revision")))
        .list();
  }

  boolean contains(String id) {
    return jdbc.sql("SELECT COUNT(*) > 0 FROM revoked_token WHERE token_id = ?")
        .param(id)
        .query(Boolean.class)
        .single();
  }

  long countUnexpired(String client, Instant now) {
    return jdbc.sql("SELECT COUNT(*) FROM revoked_token WHERE client_name = ? AND expires_at > ?")
        .params(client, Columns.timestamp(now))
        .query(Long.class)
        .single();
  }

  void insert(TokenClaims token, Instant now) {
    jdbc.sql(
            "INSERT INTO revoked_token (token_id, client_name, audience, expires_at, token_revision, revision) VALUES (?, ?, ?, ?, ?, ?)")
        .params(
            token.id(),
            token.subject(),
            token.audience(),
            Columns.timestamp(token.expiresAt()),
            token.revision(),
            ledger.announce(now))
        .update();
  }

  /**
   * Returns the revision of the client's newest expired token that is not among the last {@code
   * kept}.
   */
  Optional<Long> newestExpiredBeyond(String client, int kept, Instant now) {
    return jdbc.sql(
            "SELECT "
                + ISSUED
                + " AS issued FROM revoked_token WHERE client_name = ? AND expires_at <= ? ORDER BY issued DESC OFFSET ? ROWS FETCH FIRST 1 ROW ONLY")
        .params(client, Columns.timestamp(now), kept)
        .query(Long.class)
        .optional();
  }

  void deleteThrough(String client, long tokenRevision) {
    jdbc.sql("DELETE FROM revoked_token WHERE client_name = ? AND " + ISSUED + " <= ?")
        .params(client, tokenRevision)
        .update();
  }
}
