package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.TokenClaims;
import java.time.Instant;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The table of opaque tokens, of which it keeps only hashes. Writes belong inside {@link
 * Ledger#commit}.
 */
@Repository
record OpaqueTokenStore(JdbcClient jdbc) {

  Optional<String> jwtOf(String token) {
    return jdbc.sql("SELECT jwt FROM opaque_token WHERE secret_hash = ? AND secret_format = ?")
        .params(SecretHash.of(token).toByteArray(), SecretHash.FORMAT)
        .query(String.class)
        .optional();
  }

  long countUnexpired(String client, Instant now) {
    return jdbc.sql("SELECT COUNT(*) FROM opaque_token WHERE client_name = ? AND expires_at > ?")
        .params(client, Columns.timestamp(now))
        .query(Long.class)
        .single();
  }

  void insert(String token, String jwt, TokenClaims claims) {
    jdbc.sql(
            "INSERT INTO opaque_token (secret_hash, secret_format, client_name, expires_at, jwt) VALUES (?, ?, ?, ?, ?)")
        .params(
            SecretHash.of(token).toByteArray(),
            SecretHash.FORMAT,
            claims.subject(),
            Columns.timestamp(claims.expiresAt()),
            jwt)
        .update();
  }

  /** Forgets all but the newest of a client's expired tokens. */
  void trimExpired(String client, int kept, Instant now) {
    jdbc.sql(
            """
            DELETE FROM opaque_token WHERE client_name = :name AND expires_at < (
              SELECT expires_at FROM opaque_token WHERE client_name = :name AND expires_at <= :now
              ORDER BY expires_at DESC OFFSET :skipped ROWS FETCH FIRST 1 ROW ONLY)
            """)
        .param("name", client)
        .param("now", Columns.timestamp(now))
        .param("skipped", kept - 1)
        .update();
  }
}
