package dev.propolis.as.internal.keys;

import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.FormatException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Generates the signing keys at the first start, and reads them at every other. */
@Repository
class SigningKeyStore {
  /** What a key signs. The constants' names are stored. */
  enum Purpose {
    ROOT,
    GRANT,
    TOKEN
  }

  private final JdbcClient jdbc;
  private final Ledger ledger;
  private final Clock clock;

  SigningKeyStore(JdbcClient jdbc, Ledger ledger, Clock clock) {
    this.jdbc = jdbc;
    this.ledger = ledger;
    this.clock = clock;
  }

  /**
   * Generates all keys if there is none, and says whether it did. A single missing key is never
   * replaced: under a new root, the relay can open nothing that it has stored.
   */
  boolean generateOnce() {
    return ledger.commit(
        () -> {
          if (jdbc.sql("SELECT COUNT(*) FROM signing_key").query(Long.class).single() > 0) {
            return false;
          }
          for (Purpose purpose : Purpose.values()) {
            jdbc.sql(
                    "INSERT INTO signing_key (purpose, generation, key_format, key_material, created_at) VALUES (?, 1, ?, ?, ?)")
                .params(
                    purpose.name(),
                    Columns.RAW_KEY_FORMAT,
                    SigningKey.generate().revealSeed(),
                    Columns.timestamp(clock.instant()))
                .update();
          }
          return true;
        });
  }

  SigningKey newest(Purpose purpose) {
    return jdbc.sql(
            "SELECT key_format, key_material FROM signing_key WHERE purpose = ? ORDER BY generation DESC FETCH FIRST 1 ROW ONLY")
        .param(purpose.name())
        .query((row, index) -> read(row))
        .optional()
        .orElseThrow(() -> unusable("its " + purpose + " key is missing"));
  }

  private static SigningKey read(ResultSet row) throws SQLException {
    try {
      return SigningKey.fromSeed(Columns.keyMaterial(row));
    } catch (FormatException | IllegalStateException e) {
      throw unusable(String.valueOf(e.getMessage()));
    }
  }

  private static BadSettingException unusable(String cause) {
    return new BadSettingException(
        Settings.DATA_DIR, "names a database that cannot be used: " + cause);
  }
}
