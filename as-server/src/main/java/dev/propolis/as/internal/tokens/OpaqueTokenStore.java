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
class OpaqueTokenStore {
  private final JdbcClient jdbc;

  OpaqueTokenStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  Optional<String> jwtOf(String token) {
    return jdbc.sql("SELECT jwt FROM opaque_token WHERE secret_hash = ? AND secret_format = ?")
        .params(SecretHash.of(token).toByteArray(), SecretHash.FORMAT)
        .query(String.class)
        .optional();
  }

  long countOf(String client) {
    return jdbc.sql("SELECT COUNT(*) FROM opaque_token WHERE client_name = ?")
        .param(client)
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

  void deleteExpired(Instant now) {
    jdbc.sql("DELETE FROM opaque_token WHERE expires_at <= ?")
        .param(Columns.timestamp(now))
        .update();
  }
}
