package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.RevokedToken;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of revoked tokens. Writes belong inside {@link Ledger#commit}. */
@Repository
public class RevokedTokenStore {
  /** A revoked token, and the revision at which it was revoked. */
  public record Entry(RevokedToken token, long revision) {}

  private final JdbcClient jdbc;
  private final Ledger ledger;

  RevokedTokenStore(JdbcClient jdbc, Ledger ledger) {
    this.jdbc = jdbc;
    this.ledger = ledger;
  }

  /**
   * Returns the audience's first {@code limit} unexpired tokens that were revoked after {@code
   * revision}.
   */
  public List<Entry> after(long revision, String audience, Instant now, int limit) {
    return jdbc.sql(
            "SELECT * FROM revoked_token WHERE revision > ? AND audience = ? AND expires_at > ? ORDER BY revision FETCH FIRST ? ROWS ONLY")
        .params(revision, audience, Columns.timestamp(now), limit)
        .query(
            (row, index) ->
                new Entry(
                    new RevokedToken(
                        row.getString("token_id"),
                        Columns.instant(row, "expires_at").orElseThrow()),
                    row.getLong("revision")))
        .list();
  }

  boolean contains(String id) {
    return jdbc.sql("SELECT COUNT(*) > 0 FROM revoked_token WHERE token_id = ?")
        .param(id)
        .query(Boolean.class)
        .single();
  }

  long countOf(String client) {
    return jdbc.sql("SELECT COUNT(*) FROM revoked_token WHERE client_name = ?")
        .param(client)
        .query(Long.class)
        .single();
  }

  void insert(TokenClaims token, Instant now) {
    jdbc.sql(
            "INSERT INTO revoked_token (token_id, client_name, audience, expires_at, revision) VALUES (?, ?, ?, ?, ?)")
        .params(
            token.id(),
            token.subject(),
            token.audience(),
            Columns.timestamp(token.expiresAt()),
            ledger.announce(now))
        .update();
  }

  void deleteExpired(Instant now) {
    jdbc.sql("DELETE FROM revoked_token WHERE expires_at <= ?")
        .param(Columns.timestamp(now))
        .update();
  }
}
