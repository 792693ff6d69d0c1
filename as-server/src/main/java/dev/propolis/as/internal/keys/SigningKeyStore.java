package dev.propolis.as.internal.keys;

import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.as.internal.vault.KeyPlace;
import dev.propolis.as.internal.vault.KeyVault;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The table of signing keys. Each purpose has one ACTIVE key. Tokens also have a NEXT one, and
 * RETIRED ones that only verify. Writes belong inside {@link Ledger#commit}.
 */
@Repository
class SigningKeyStore {
  /** What a key signs. The constants' names are stored. */
  enum Purpose {
    ROOT,
    GRANT,
    TOKEN,
    /** Devices pin it, so it outlasts every rotation, the root's too. */
    IDENTITY
  }

  private final JdbcClient jdbc;
  private final Ledger ledger;
  private final KeyVault vault;
  private final Settings settings;

  SigningKeyStore(JdbcClient jdbc, Ledger ledger, KeyVault vault, Settings settings) {
    this.jdbc = jdbc;
    this.ledger = ledger;
    this.vault = vault;
    this.settings = settings;
  }

  /**
   * Generates all keys if there is none, and says whether it did. A single missing key is never
   * replaced: under a new root, the relay can open nothing that it has stored.
   */
  boolean generateOnce() {
    return ledger.commit(
        now -> {
          if (jdbc.sql("SELECT COUNT(*) FROM signing_key").query(Long.class).single() > 0) {
            return false;
          }
          insertAll(now);
          return true;
        });
  }

  /** Returns the identity key, which a database gets at the first start that finds none. */
  SigningKey identity() {
    return ledger.commit(
        now -> {
          if (jdbc.sql("SELECT COUNT(*) = 0 FROM signing_key WHERE purpose = 'IDENTITY'")
              .query(Boolean.class)
              .single()) {
            insert(Purpose.IDENTITY, "ACTIVE", now);
          }
          return active(Purpose.IDENTITY);
        });
  }

  SigningKey active(Purpose purpose) {
    return jdbc.sql("SELECT * FROM signing_key WHERE purpose = ? AND key_state = 'ACTIVE'")
        .param(purpose.name())
        .query((row, index) -> read(row))
        .optional()
        .orElseThrow(() -> unusable("its " + purpose + " key is missing"));
  }

  /** Costs less than {@link #active}, and so tells whether that needs to be read again. */
  int activeGeneration(Purpose purpose) {
    return jdbc.sql("SELECT generation FROM signing_key WHERE purpose = ? AND key_state = 'ACTIVE'")
        .param(purpose.name())
        .query(Integer.class)
        .single();
  }

  /** Returns the active token key, the next one, and the retired ones that a live token needs. */
  List<VerifyingKey> publishedTokenKeys(Instant now) {
    return jdbc.sql(
            "SELECT public_key FROM signing_key WHERE purpose = 'TOKEN' AND (key_state <> 'RETIRED' OR needed_until > ?) ORDER BY key_state, generation")
        .param(Columns.timestamp(now))
        .query((row, index) -> Columns.parsed(row, "public_key", VerifyingKey::of).orElseThrow())
        .list();
  }

  /** Notes that the active token key has signed a token with this expiry. */
  void recordToken(Instant expiry) {
    jdbc.sql(
            "UPDATE signing_key SET needed_until = :expiry WHERE purpose = 'TOKEN' AND key_state = 'ACTIVE' AND (needed_until IS NULL OR needed_until < :expiry)")
        .param("expiry", Columns.timestamp(expiry))
        .update();
  }

  /** Retires the token and grant keys, and returns until when a live token needs a retired key. */
  Optional<Instant> rotate(Instant now) {
    jdbc.sql(
            "UPDATE signing_key SET key_state = 'RETIRED', key_material = NULL WHERE purpose IN ('GRANT', 'TOKEN') AND key_state = 'ACTIVE'")
        .update();
    jdbc.sql("UPDATE signing_key SET key_state = 'ACTIVE' WHERE key_state = 'NEXT'").update();
    insert(Purpose.TOKEN, "NEXT", now);
    // A grant carries its key's certificate, so nobody needs to know that key in advance.
    insert(Purpose.GRANT, "ACTIVE", now);
    // The public half of a key that has signed tokens stays, so that they can be revoked once
    // expired.
    jdbc.sql("DELETE FROM signing_key WHERE key_state = 'RETIRED' AND needed_until IS NULL")
        .update();
    return jdbc.sql(
            "SELECT needed_until FROM signing_key WHERE key_state = 'RETIRED' AND needed_until > ? ORDER BY needed_until DESC FETCH FIRST 1 ROW ONLY")
        .param(Columns.timestamp(now))
        .query((row, index) -> Columns.instant(row, "needed_until").orElseThrow())
        .optional();
  }

  /** Replaces every key but the identity, and keeps none of the old ones. */
  void replaceAll(Instant now) {
    // The old rows go last, so that the generations go on rising.
    jdbc.sql(
            "UPDATE signing_key SET key_state = 'RETIRED', key_material = NULL WHERE purpose <> 'IDENTITY'")
        .update();
    insertAll(now);
    jdbc.sql("DELETE FROM signing_key WHERE key_state = 'RETIRED'").update();
  }

  private void insertAll(Instant now) {
    for (Purpose purpose : List.of(Purpose.ROOT, Purpose.GRANT, Purpose.TOKEN)) {
      insert(purpose, "ACTIVE", now);
    }
    insert(Purpose.TOKEN, "NEXT", now);
  }

  private void insert(Purpose purpose, String state, Instant now) {
    int generation =
        jdbc.sql("SELECT COALESCE(MAX(generation), 0) + 1 FROM signing_key WHERE purpose = ?")
            .param(purpose.name())
            .query(Integer.class)
            .single();
    SigningKey key = SigningKey.generate();
    jdbc.sql(
            "INSERT INTO signing_key (purpose, generation, key_state, public_key, key_format, key_material, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)")
        .params(
            purpose.name(),
            generation,
            state,
            key.verifyingKey().toByteArray(),
            KeyVault.FORMAT,
            vault.encrypt(KeyPlace.ofSigningKey(purpose.name(), generation), key.revealSeed()),
            Columns.timestamp(now))
        .update();
  }

  private SigningKey read(ResultSet row) throws SQLException {
    try {
      return SigningKey.fromSeed(
          vault.decrypt(
              KeyPlace.ofSigningKey(row.getString("purpose"), row.getInt("generation")), row));
    } catch (FormatException e) {
      throw unusable(String.valueOf(e.getMessage()));
    }
  }

  private BadSettingException unusable(String cause) {
    return new BadSettingException(
        settings.database().setting(), "names a database that cannot be used: " + cause);
  }
}
