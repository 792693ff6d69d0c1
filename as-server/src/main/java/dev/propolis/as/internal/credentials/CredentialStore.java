package dev.propolis.as.internal.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Clients' secrets and keys, and their spent assertions. Writes belong inside {@link
 * Ledger#commit}.
 */
@Repository
public class CredentialStore {
  record StoredSecret(SecretHash hash, Optional<Instant> expiresAt) {}

  /**
   * What lets one client in.
   *
   * @param next a secret that the client has asked for and not yet used
   */
  record Stored(
      Optional<StoredSecret> secret, Optional<StoredSecret> next, Optional<VerifyingKey> key) {}

  private final JdbcClient jdbc;
  private final Optional<Duration> secretLifetime;

  CredentialStore(JdbcClient jdbc, Settings settings) {
    this.jdbc = jdbc;
    secretLifetime = settings.secretLifetime();
  }

  /** Gives the client a new secret in place of all the credentials that it had. */
  public ClientSecret replaceWithSecret(String name, Instant now) {
    ClientSecret secret = addNextSecret(name, now);
    promoteNextSecret(name);
    return secret;
  }

  /** Returns a secret for the caller to store with a new client. */
  public ClientSecret generateSecret(Instant now) {
    // Whole seconds, as the client is told.
    return new ClientSecret(
        IssuedSecret.generate(),
        secretLifetime.map(lifetime -> now.plus(lifetime).truncatedTo(ChronoUnit.SECONDS)));
  }

  /** Gives a new client its key. */
  public void setKey(String name, VerifyingKey key) {
    jdbc.sql("UPDATE client SET public_key = ? WHERE name = ?")
        .params(key.toByteArray(), name)
        .update();
  }

  /** Finds one of the client's secrets by its {@link SharedSecret#id}. */
  public Optional<SharedSecret> findShared(String name, byte[] id) {
    Stored stored = of(name);
    return Stream.concat(stored.secret().stream(), stored.next().stream())
        .map(secret -> SharedSecret.ofHash(secret.hash().toByteArray()))
        .filter(secret -> secret.hasId(id))
        .findFirst();
  }

  /** Returns nothing that lets in an unknown or a revoked client. */
  Stored of(String name) {
    return jdbc.sql("SELECT * FROM client WHERE name = ? AND revoked_at IS NULL")
        .param(name)
        .query(
            (row, index) ->
                new Stored(
                    secret(row, "secret"),
                    secret(row, "next"),
                    Columns.parsed(row, "public_key", VerifyingKey::of)))
        .optional()
        .orElse(new Stored(Optional.empty(), Optional.empty(), Optional.empty()));
  }

  boolean isSuspended(String name) {
    return jdbc.sql("SELECT COUNT(*) > 0 FROM client WHERE name = ? AND suspended_at IS NOT NULL")
        .param(name)
        .query(Boolean.class)
        .single();
  }

  Instant registeredAt(String name) {
    return jdbc.sql("SELECT created_at FROM client WHERE name = ?")
        .param(name)
        .query((row, index) -> Columns.instant(row, "created_at").orElseThrow())
        .single();
  }

  ClientSecret addNextSecret(String name, Instant now) {
    ClientSecret secret = generateSecret(now);
    jdbc.sql("UPDATE client SET next_format = ?, next_hash = ?, next_expires_at = ? WHERE name = ?")
        .params(SecretHash.FORMAT, secret.secret().hash().toByteArray())
        .param(secret.expiresAt().map(Columns::timestamp).orElse(null))
        .param(name)
        .update();
    return secret;
  }

  void promoteNextSecret(String name) {
    jdbc.sql(
            """
            UPDATE client SET secret_format = next_format, secret_hash = next_hash,
              secret_expires_at = next_expires_at, public_key = NULL,
              next_format = NULL, next_hash = NULL, next_expires_at = NULL WHERE name = ?
            """)
        .param(name)
        .update();
  }

  boolean isSpent(String name, String id, Instant now) {
    return jdbc.sql(
            "SELECT COUNT(*) > 0 FROM spent_assertion WHERE client_name = ? AND id_hash = ? AND expires_at > ?")
        .params(name, Sha256.of(id.getBytes(UTF_8)), Columns.timestamp(now))
        .query(Boolean.class)
        .single();
  }

  /** Fails on the table's key if the assertion {@link #isSpent}. */
  void spendAssertion(String name, String id, Instant expiresAt, Instant now) {
    jdbc.sql("DELETE FROM spent_assertion WHERE expires_at <= ?")
        .param(Columns.timestamp(now))
        .update();
    jdbc.sql("INSERT INTO spent_assertion (client_name, id_hash, expires_at) VALUES (?, ?, ?)")
        .params(name, Sha256.of(id.getBytes(UTF_8)), Columns.timestamp(expiresAt))
        .update();
  }

  private static Optional<StoredSecret> secret(ResultSet row, String prefix) throws SQLException {
    byte[] hash = row.getBytes(prefix + "_hash");
    return hash == null
        ? Optional.empty()
        : Optional.of(
            new StoredSecret(
                SecretHash.fromStored(row.getInt(prefix + "_format"), hash),
                Columns.instant(row, prefix + "_expires_at")));
  }
}
