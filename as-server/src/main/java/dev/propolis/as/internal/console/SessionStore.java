package dev.propolis.as.internal.console;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of sessions, which replicas share. It holds only hashes of their cookies. */
@Repository
@WhenConsoleIsOn
record SessionStore(JdbcClient jdbc, Database database) {
  private static final Duration MAX_IDLE = Duration.ofMinutes(30);
  private static final Duration MAX_AGE = Duration.ofHours(8);

  /** An ended session opens nothing, but can hold a {@link LateForm}, also after a weekend. */
  private static final Duration KEPT_FOR = Duration.ofDays(4);

  private static final int MAX_PER_PERSON = 20;
  private static final String IS_LIVE = "(used_at > :idleSince AND created_at > :begunSince)";

  Optional<Session> findLive(SecretHash secret, Instant now) {
    return at(now, "SELECT * FROM console_session WHERE secret_hash = :hash AND " + IS_LIVE)
        .param("hash", secret.toByteArray())
        .query(
            (row, index) ->
                new Session(
                    Columns.secretHash(row),
                    row.getString("person"),
                    row.getString("display_name"),
                    Optional.ofNullable(row.getString("account_name")),
                    Optional.ofNullable(row.getString("oidc_issuer")),
                    Columns.texts(row, "oidc_groups"),
                    Optional.ofNullable(row.getString("owner_name")),
                    Columns.instant(row, "used_at").orElseThrow(),
                    Optional.ofNullable(row.getString("notice"))))
        .optional();
  }

  /** Drops the sessions that ended long ago, and the person's oldest if there are too many. */
  void insert(Session session) {
    write(
        jdbc.sql("DELETE FROM console_session WHERE used_at < ?")
            .param(Columns.timestamp(session.usedAt().minus(KEPT_FOR))));
    write(
        jdbc.sql(
                """
            DELETE FROM console_session WHERE secret_hash IN (
              SELECT secret_hash FROM console_session WHERE person = ? ORDER BY used_at DESC OFFSET ? ROWS)
            """)
            .params(session.person(), MAX_PER_PERSON - 1));
    write(
        jdbc.sql(
                """
            INSERT INTO console_session (secret_hash, secret_format, person, display_name, created_at, used_at,
              account_name, owner_name, notice, oidc_issuer, oidc_groups) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """)
            .params(
                session.secret().toByteArray(),
                SecretHash.FORMAT,
                session.person(),
                session.displayName())
            .params(Columns.timestamp(session.usedAt()), Columns.timestamp(session.usedAt()))
            .param(session.account().orElse(null))
            .param(session.owner().orElse(null))
            .param(session.notice().orElse(null))
            .param(session.issuer().orElse(null))
            .param(session.groups().toArray(String[]::new)));
  }

  /** Marks the session as used, and replaces its notice. */
  void touch(SecretHash secret, Instant now, Optional<String> notice) {
    write(
        jdbc.sql("UPDATE console_session SET notice = ?, used_at = ? WHERE secret_hash = ?")
            .param(notice.orElse(null))
            .params(Columns.timestamp(now), secret.toByteArray()));
  }

  void setOwner(SecretHash secret, String owner) {
    write(
        jdbc.sql("UPDATE console_session SET owner_name = ? WHERE secret_hash = ?")
            .params(owner, secret.toByteArray()));
  }

  void delete(SecretHash secret) {
    write(
        jdbc.sql("DELETE FROM console_session WHERE secret_hash = ?").param(secret.toByteArray()));
  }

  private void write(JdbcClient.StatementSpec statement) {
    database.inTurn(statement::update);
  }

  private JdbcClient.StatementSpec at(Instant now, String sql) {
    return jdbc.sql(sql)
        .param("idleSince", Columns.timestamp(now.minus(MAX_IDLE)))
        .param("begunSince", Columns.timestamp(now.minus(MAX_AGE)));
  }
}
