package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of clients. Writes belong inside {@link Ledger#commit}. */
@Repository
public class ClientStore {
  private static final String SELECT_CLIENTS =
      "SELECT name, revoked_at, retired_at, suspended_at, revision, tokens_from, COALESCE(retained_from, tokens_from) AS retained_from, replaced_revision FROM client ";
  private static final String NOT_DISTRUSTED = "(revoked_at IS NULL OR retired_at IS NOT NULL)";

  private final JdbcClient jdbc;
  private final JdbcTemplate batches;
  private final Ledger ledger;

  ClientStore(JdbcClient jdbc, JdbcTemplate batches, Ledger ledger) {
    this.jdbc = jdbc;
    this.batches = batches;
    this.ledger = ledger;
  }

  public Optional<Client> find(String name) {
    return clients(jdbc.sql(SELECT_CLIENTS + "WHERE name = ?").param(name)).stream().findFirst();
  }

  /** Takes one of {@link Batches}. */
  List<Client> findAll(List<String> names) {
    return clients(jdbc.sql(SELECT_CLIENTS + "WHERE name IN (:names)").param("names", names));
  }

  /** Returns the broker's first clients whose authorization changed after {@code revision}. */
  public List<Client> changedAfter(long revision, String audience, int limit) {
    return clients(
        jdbc.sql(
                SELECT_CLIENTS
                    + "WHERE revision > ? AND EXISTS (SELECT 1 FROM broker_client WHERE audience = ? AND client_name = client.name) ORDER BY revision FETCH FIRST ? ROWS ONLY")
            .params(revision, audience, limit));
  }

  public boolean isKnownTo(String audience, String name) {
    return jdbc.sql("SELECT COUNT(*) > 0 FROM broker_client WHERE audience = ? AND client_name = ?")
        .params(audience, name)
        .query(Boolean.class)
        .single();
  }

  /** Has the broker hear of this client from now on, and for good. */
  public void introduceTo(String audience, String name, Instant now) {
    if (!isKnownTo(audience, name)) {
      jdbc.sql("INSERT INTO broker_client (audience, client_name) VALUES (?, ?)")
          .params(audience, name)
          .update();
      // The broker may have read past the client's last change.
      announce(List.of(name), now);
    }
  }

  /** Notes that the client holds credentials until {@code expiry}. The note never moves back. */
  public void recordIssue(String name, Instant expiry) {
    jdbc.sql(
            "UPDATE client SET credentials_expire_at = :expiry WHERE name = :name AND (credentials_expire_at IS NULL OR credentials_expire_at < :expiry)")
        .param("name", name)
        .param("expiry", Columns.timestamp(expiry))
        .update();
  }

  /** Notes what kind of token the client has taken, which tells what it can use. */
  public void recordLastToken(
      String name, String audience, boolean withGrant, Optional<AcceptedTees> sealing) {
    jdbc.sql(
            """
        UPDATE client SET last_audience = :audience, last_had_grant = :grant,
            last_sealing = NULLIF(:sealing, '') WHERE name = :name
        AND (last_audience IS NULL OR last_audience <> :audience OR last_had_grant <> :grant
            OR COALESCE(last_sealing, '') <> :sealing)
        """)
        .param("name", name)
        .param("audience", audience)
        .param("grant", withGrant)
        .param("sealing", sealing.map(AcceptedTees::name).orElse(""))
        .update();
  }

  /** Returns up to {@code limit} clients in the order of their names, from after {@code after}. */
  List<Client> page(String after, int limit) {
    return clients(
        jdbc.sql(SELECT_CLIENTS + "WHERE name > ? ORDER BY name FETCH FIRST ? ROWS ONLY")
            .params(after, limit));
  }

  /** Adds a client that nothing lets in yet. */
  void insert(String name, Instant now) {
    jdbc.sql("INSERT INTO client (name, created_at, revision) VALUES (?, ?, ?)")
        .params(name, Columns.timestamp(now), ledger.announce(now))
        .update();
  }

  /** Ends every token that the client has been issued so far. */
  public void endTokens(String name, Instant now) {
    jdbc.sql(
            "UPDATE client SET revision = :revision, tokens_from = :revision, retained_from = NULL WHERE name = :name")
        .param("revision", ledger.announce(now))
        .param("name", name)
        .update();
  }

  /** As {@link #endTokens}, but what the client has retained under them stays. */
  public void endTokensKeepingRetained(String name, Instant now) {
    jdbc.sql(
            "UPDATE client SET revision = :revision, retained_from = COALESCE(retained_from, tokens_from), tokens_from = :revision WHERE name = :name")
        .param("revision", ledger.announce(now))
        .param("name", name)
        .update();
  }

  /** Ends the client's tokens up to and with {@code tokenRevision}. */
  public void endTokensThrough(String name, long tokenRevision, Instant now) {
    jdbc.sql(
            "UPDATE client SET revision = :revision, tokens_from = GREATEST(tokens_from, :first), retained_from = GREATEST(COALESCE(retained_from, tokens_from), :first) WHERE name = :name")
        .param("revision", ledger.announce(now))
        .param("first", tokenRevision + 1)
        .param("name", name)
        .update();
  }

  /** Ends every token of every client. Each gets its own revision, so that a page can end at it. */
  public void endAllTokens(Instant now) {
    for (Client client : clients(jdbc.sql(SELECT_CLIENTS + "WHERE " + NOT_DISTRUSTED))) {
      endTokens(client.name(), now);
      forgetTokens(client.name());
    }
  }

  /**
   * After {@link #endTokens}, these records say nothing more, and only use up the client's quota.
   */
  void forgetTokens(String name) {
    jdbc.sql("DELETE FROM opaque_token WHERE client_name = ?").param(name).update();
    jdbc.sql("DELETE FROM revoked_token WHERE client_name = ?").param(name).update();
  }

  void revoke(String name, Instant now) {
    jdbc.sql(
            "UPDATE client SET revoked_at = ?, retired_at = NULL, revision = ? WHERE name = ? AND "
                + NOT_DISTRUSTED)
        .params(Columns.timestamp(now), ledger.announce(now), name)
        .update();
  }

  void setSuspended(String name, Optional<Instant> since) {
    jdbc.sql("UPDATE client SET suspended_at = ? WHERE name = ?")
        .param(since.map(Columns::timestamp).orElse(null))
        .param(name)
        .update();
  }

  /** Notes that each token which {@link #endTokens} has just ended was another device's. */
  void markReplaced(String name) {
    jdbc.sql("UPDATE client SET replaced_revision = tokens_from WHERE name = ?")
        .param(name)
        .update();
  }

  void retire(String name, Instant now) {
    jdbc.sql(
            "UPDATE client SET revoked_at = :now, retired_at = :now, revision = :revision WHERE name = :name AND revoked_at IS NULL")
        .param("now", Columns.timestamp(now))
        .param("revision", ledger.announce(now))
        .param("name", name)
        .update();
  }

  /**
   * Puts the clients in the feed again. Each gets its own revision, so that a page can end at it.
   */
  void announce(List<String> names, Instant now) {
    long first = ledger.announce(names.size(), now) - names.size() + 1;
    batches.batchUpdate(
        "UPDATE client SET revision = ? WHERE name = ?",
        IntStream.range(0, names.size())
            .mapToObj(i -> new Object[] {first + i, names.get(i)})
            .toList());
  }

  /** Returns when this client's last token or grant ends, if one is live at {@code now}. */
  Optional<Instant> lastExpiryOf(String name, Instant now) {
    return expiry(
        jdbc.sql(
                "SELECT credentials_expire_at FROM client WHERE name = ? AND credentials_expire_at > ?")
            .params(name, Columns.timestamp(now)));
  }

  /** Returns when the last token or grant of any client, revoked or not, ends, if one is live. */
  Optional<Instant> lastExpiry(Instant now) {
    return expiry(
        jdbc.sql(
                "SELECT credentials_expire_at FROM client WHERE credentials_expire_at > ? ORDER BY credentials_expire_at DESC FETCH FIRST 1 ROW ONLY")
            .param(Columns.timestamp(now)));
  }

  private static Optional<Instant> expiry(JdbcClient.StatementSpec select) {
    return select
        .query((row, index) -> Columns.instant(row, "credentials_expire_at").orElseThrow())
        .optional();
  }

  private static List<Client> clients(JdbcClient.StatementSpec select) {
    return select
        .query(
            (row, index) ->
                new Client(
                    row.getString("name"),
                    row.getObject("revoked_at") != null,
                    Columns.instant(row, "retired_at"),
                    row.getObject("suspended_at") != null && row.getObject("revoked_at") == null,
                    row.getLong("revision"),
                    row.getLong("tokens_from"),
                    row.getLong("retained_from"),
                    row.getLong("replaced_revision")))
        .list();
  }
}
