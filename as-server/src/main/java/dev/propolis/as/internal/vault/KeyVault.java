package dev.propolis.as.internal.vault;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.MasterKeys;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Printable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Encrypts private keys for the columns {@code key_format} and {@code key_material}. At the start
 * it checks every stored key, and moves those under the spare master key to the current one.
 */
@Component
public final class KeyVault {
  public static final int FORMAT = 1;

  private record Stored(KeyPlace place, int format, Bytes material) {}

  private final JdbcClient jdbc;
  private final KeyCipher current;
  private final Optional<KeyCipher> spare;
  private final String databaseSetting;
  private final Secret derivationKey;

  KeyVault(JdbcClient jdbc, Settings settings, Ledger ledger, AuditLog audit) {
    this.jdbc = jdbc;
    current = new KeyCipher(settings.masterKeys().current());
    spare = settings.masterKeys().spare().map(KeyCipher::new);
    databaseSetting = settings.database().setting();
    derivationKey = settings.masterKeys().current().derive(new byte[0], "propolis derived keys v1");
    ledger.run(
        () -> {
          int moved = moveToCurrentKey();
          if (moved > 0) {
            audit.change(
                "master_key_changed",
                "keys",
                "Encrypted " + moved + " keys under another master key");
          }
        });
  }

  /** Belongs inside {@link Ledger#commit}. */
  public byte[] encrypt(KeyPlace place, byte[] key) {
    // If another replica has changed the master key, nobody could read what this one wrote.
    signingKeys().forEach(this::open);
    return current.encrypt(place.label(), key);
  }

  public byte[] decrypt(KeyPlace place, ResultSet row) throws SQLException {
    return open(read(place, row));
  }

  /** Returns a short-lived key that every replica can work out, and that is stored nowhere. */
  public Secret derive(String purpose, byte[] context) {
    return derivationKey.derive(context, purpose);
  }

  private int moveToCurrentKey() {
    int moved = 0;
    for (Stored stored : Stream.concat(signingKeys().stream(), brokerKeys().stream()).toList()) {
      KeyPlace place = stored.place();
      byte[] key = open(stored);
      if (current.decrypt(place.label(), stored.material().toByteArray()).isEmpty()) {
        moved +=
            jdbc.sql("UPDATE " + place.table() + " SET key_material = ? WHERE " + place.condition())
                .param(current.encrypt(place.label(), key))
                .params(place.primaryKey())
                .update();
      }
    }
    return moved;
  }

  private byte[] open(Stored stored) {
    if (stored.format() != FORMAT) {
      throw new BadSettingException(
          databaseSetting,
          "names a database that cannot be used: a stored key has the unknown format "
              + stored.format());
    }
    String label = stored.place().label();
    return current
        .decrypt(label, stored.material().toByteArray())
        .or(() -> spare.flatMap(cipher -> cipher.decrypt(label, stored.material().toByteArray())))
        .orElseThrow(
            () ->
                new BadSettingException(
                    MasterKeys.FILE,
                    "names a key that does not open the stored key '"
                        + Printable.of(label)
                        + "': it is not this database's master key, or that row is damaged"));
  }

  private List<Stored> signingKeys() {
    return jdbc.sql("SELECT * FROM signing_key WHERE key_material IS NOT NULL")
        .query(
            (row, index) ->
                read(
                    KeyPlace.ofSigningKey(row.getString("purpose"), row.getInt("generation")), row))
        .list();
  }

  private List<Stored> brokerKeys() {
    return jdbc.sql("SELECT audience, key_format, key_material FROM broker")
        .query((row, index) -> read(KeyPlace.ofBroker(row.getString("audience")), row))
        .list();
  }

  private static Stored read(KeyPlace place, ResultSet row) throws SQLException {
    return new Stored(place, row.getInt("key_format"), Bytes.copyOf(row.getBytes("key_material")));
  }
}
