package dev.propolis.as.internal.registration;

import dev.propolis.adminapi.internal.ClientApi.Enrolment;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The tables of enrolment codes and open registrations. Writes belong inside {@link Ledger#commit}.
 */
@Repository
record EnrolmentStore(JdbcClient jdbc) {

  Optional<Enrolment> findLive(SecretHash code, Instant now) {
    return enrolments(
            jdbc.sql(
                    "SELECT * FROM enrolment WHERE secret_format = ? AND secret_hash = ? AND expires_at > ?")
                .params(SecretHash.FORMAT, code.toByteArray(), Columns.timestamp(now)))
        .stream()
        .findFirst();
  }

  /** Finds a live code by its {@link SharedSecret#id}. */
  Optional<SharedSecret> findShared(byte[] id, Instant now) {
    return jdbc
        .sql(
            "SELECT secret_format, secret_hash FROM enrolment WHERE SUBSTRING(secret_hash FROM 1 FOR "
                + SharedSecret.ID_SIZE
                + ") = ? AND expires_at > ?")
        .params(id, Columns.timestamp(now))
        .query((row, index) -> SharedSecret.ofHash(Columns.secretHash(row).toByteArray()))
        .list()
        .stream()
        .findFirst();
  }

  List<Enrolment> allLive(Instant now) {
    return enrolments(
        jdbc.sql("SELECT * FROM enrolment WHERE expires_at > ? ORDER BY id")
            .param(Columns.timestamp(now)));
  }

  Enrolment insert(SecretHash code, Optional<String> name, List<String> roles, Instant expiresAt) {
    OffsetDateTime expiry = Columns.timestamp(expiresAt);
    long id =
        Columns.insertedId(
            jdbc.sql(
                    "INSERT INTO enrolment (secret_format, secret_hash, expires_at, client_name, role_names) VALUES (?, ?, ?, ?, ?)")
                .params(SecretHash.FORMAT, code.toByteArray(), expiry)
                .param(name.orElse(null))
                .param(roles.toArray(String[]::new)));
    return new Enrolment(id, name, roles, expiry.toInstant());
  }

  /** Returns whether there was such a code. */
  boolean delete(long id) {
    return jdbc.sql("DELETE FROM enrolment WHERE id = ?").param(id).update() > 0;
  }

  void deleteExpired(Instant now) {
    jdbc.sql("DELETE FROM enrolment WHERE expires_at <= ?").param(Columns.timestamp(now)).update();
  }

  long openRegistrations() {
    return jdbc.sql("SELECT COUNT(*) FROM open_registration").query(Long.class).single();
  }

  void recordOpenRegistration(String client) {
    jdbc.sql("INSERT INTO open_registration (client_name) VALUES (?)").param(client).update();
  }

  private static List<Enrolment> enrolments(JdbcClient.StatementSpec select) {
    return select
        .query(
            (row, index) ->
                new Enrolment(
                    row.getLong("id"),
                    Optional.ofNullable(row.getString("client_name")),
                    Columns.texts(row, "role_names"),
                    Columns.instant(row, "expires_at").orElseThrow()))
        .list();
  }
}
