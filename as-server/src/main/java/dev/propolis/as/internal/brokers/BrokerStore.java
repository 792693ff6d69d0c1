package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.as.internal.vault.KeyPlace;
import dev.propolis.as.internal.vault.KeyVault;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.text.ParseException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The tables of brokers and relays. Writes belong inside {@link Ledger#commit}. */
@Repository
public class BrokerStore {
  private static final String SELECT_BROKERS =
      "SELECT broker.audience, key_format, key_material, tls_key, back_end, public_key FROM broker LEFT JOIN relay ON relay.audience = broker.audience";

  private final JdbcClient jdbc;
  private final KeyVault vault;

  BrokerStore(JdbcClient jdbc, KeyVault vault) {
    this.jdbc = jdbc;
    this.vault = vault;
  }

  public Optional<SecretHash> secret(String audience) {
    return jdbc.sql("SELECT secret_format, secret_hash FROM broker WHERE audience = ?")
        .param(audience)
        .query((row, index) -> Columns.secretHash(row))
        .optional();
  }

  public Optional<Broker> find(String audience) {
    return jdbc.sql(SELECT_BROKERS + " WHERE broker.audience = ?")
        .param(audience)
        .query((row, index) -> read(row))
        .optional();
  }

  public Broker get(String audience) {
    return find(audience)
        .orElseThrow(
            () -> Refusal.notFound("There is no broker '" + Printable.of(audience) + "'."));
  }

  /** Returns the broker, if exactly one is registered. */
  Optional<Broker> findSole() {
    List<Broker> brokers =
        jdbc.sql(SELECT_BROKERS + " FETCH FIRST 2 ROWS ONLY")
            .query((row, index) -> read(row))
            .list();
    return brokers.size() == 1 ? Optional.of(brokers.get(0)) : Optional.empty();
  }

  /**
   * Returns the broker that a client means when it names none: the only one, or the first if the
   * client is older than the second. For a later client it is not guessed, since a broker that is
   * shown another's token could pass the client's proofs on.
   */
  public Optional<Broker> findDefault(String client) {
    Optional<String> lasting =
        jdbc.sql(
                "SELECT default_audience FROM client WHERE name = ? AND default_audience IS NOT NULL")
            .param(client)
            .query(String.class)
            .optional();
    // If that broker is removed, the one that is left does not take its place.
    return lasting.isPresent() ? find(lasting.get()) : findSole();
  }

  /** Makes this broker the lasting default of all the present clients that have none. */
  void makeDefault(Broker broker) {
    jdbc.sql("UPDATE client SET default_audience = ? WHERE default_audience IS NULL")
        .param(broker.audience())
        .update();
  }

  /** Returns the key of the broker's stream TA, if one is enrolled. */
  public Optional<VerifyingKey> streamKey(String audience) {
    return jdbc.sql("SELECT stream_key FROM relay WHERE audience = ? AND stream_key IS NOT NULL")
        .param(audience)
        .query((row, index) -> Columns.parsed(row, "stream_key", VerifyingKey::of).orElseThrow())
        .optional();
  }

  public List<String> audiences() {
    return jdbc.sql("SELECT audience FROM broker ORDER BY audience")
        .query((row, index) -> row.getString("audience"))
        .list();
  }

  public void dropRelays() {
    jdbc.sql("DELETE FROM relay").update();
  }

  void insert(String audience, SecretHash secret, Secret tokenKey, Instant now) {
    jdbc.sql(
            "INSERT INTO broker (audience, secret_format, secret_hash, key_format, key_material, created_at) VALUES (?, ?, ?, ?, ?, ?)")
        .params(
            audience,
            SecretHash.FORMAT,
            secret.toByteArray(),
            KeyVault.FORMAT,
            vault.encrypt(KeyPlace.ofBroker(audience), tokenKey.reveal()),
            Columns.timestamp(now))
        .update();
  }

  /** The stream TA stays enrolled only if the relay's key is the same. */
  void setRelay(String audience, EnrolledRelay relay, Instant now) {
    if (jdbc.sql("UPDATE relay SET back_end = ? WHERE audience = ? AND public_key = ?")
            .params(relay.kind().label(), audience, relay.publicKey().toByteArray())
            .update()
        > 0) {
      return;
    }
    jdbc.sql("DELETE FROM relay WHERE audience = ?").param(audience).update();
    jdbc.sql("INSERT INTO relay (audience, back_end, public_key, enrolled_at) VALUES (?, ?, ?, ?)")
        .params(
            audience, relay.kind().label(), relay.publicKey().toByteArray(), Columns.timestamp(now))
        .update();
  }

  void setStreamKey(String audience, VerifyingKey key) {
    jdbc.sql("UPDATE relay SET stream_key = ? WHERE audience = ?")
        .params(key.toByteArray(), audience)
        .update();
  }

  void setTlsKey(String audience, JWK key) {
    jdbc.sql("UPDATE broker SET tls_key = ? WHERE audience = ?")
        .params(key.toJSONString(), audience)
        .update();
  }

  private Broker read(ResultSet row) throws SQLException {
    String backEnd = row.getString("back_end");
    EnrolledRelay relay =
        backEnd == null
            ? null
            : new EnrolledRelay(
                TeeKind.ofLabel(backEnd).orElseThrow(), Bytes.copyOf(row.getBytes("public_key")));
    String tlsKey = row.getString("tls_key");
    try {
      return new Broker(
          row.getString("audience"),
          Secret.of(vault.decrypt(KeyPlace.ofBroker(row.getString("audience")), row)),
          relay,
          tlsKey == null ? Optional.empty() : Optional.of(JWK.parse(tlsKey)));
    } catch (FormatException | ParseException e) {
      throw new IllegalStateException("a broker's stored key is damaged", e);
    }
  }
}
