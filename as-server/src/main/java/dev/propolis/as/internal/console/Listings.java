package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.ActivityApi.BrokerWord;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.activity.LiveConnections;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.FilterTemplate;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Reads what the pages list and count. */
@Repository
@WhenConsoleIsOn
record Listings(JdbcClient jdbc, LiveConnections connections, Clock clock) {
  /** Which clients to list. */
  enum Show {
    ALL("TRUE"),
    ACTIVE("revoked_at IS NULL AND suspended_at IS NULL"),
    SUSPENDED("revoked_at IS NULL AND suspended_at IS NOT NULL"),
    RETIRED("retired_at IS NOT NULL"),
    REVOKED("revoked_at IS NOT NULL AND retired_at IS NULL"),
    ENDED("revoked_at IS NOT NULL");

    private final String condition;

    Show(String condition) {
      this.condition = condition;
    }
  }

  /**
   * A client.
   *
   * @param tokenUntil when its last token ends, if one is live
   */
  record ClientRow(
      String name,
      boolean hasKey,
      boolean hasSecret,
      Instant createdAt,
      Optional<Instant> revokedAt,
      boolean retired,
      boolean suspended,
      Optional<Instant> tokenUntil,
      Presence presence) {
    ClientRow connected() {
      return new ClientRow(
          name,
          hasKey,
          hasSecret,
          createdAt,
          revokedAt,
          retired,
          suspended,
          tokenUntil,
          Presence.CONNECTED);
    }
  }

  /** Whether a client is connected, by the brokers' word. */
  enum Presence {
    CONNECTED,
    ABSENT,
    /** It has a live token for a broker that is silent, or whose list is not complete. */
    UNKNOWN
  }

  /** Where a rule is, and what it reaches. */
  record RulePlace(long id, Subject subject, FilterTemplate filter) {}

  private static final String NAMED = "POSITION(LOWER(:search) IN LOWER(name)) > 0 AND ";

  int countClients(String search, Show show) {
    return jdbc.sql("SELECT COUNT(*) FROM client WHERE " + NAMED + show.condition)
        .param("search", search)
        .query(Integer.class)
        .single();
  }

  /** Lists by name, but those whose access has ended by the latest end. */
  List<ClientRow> clients(String search, Show show, int offset) {
    String order =
        show == Show.ALL || show == Show.ACTIVE || show == Show.SUSPENDED
            ? "name"
            : "revoked_at DESC, name";
    return rows(
        jdbc.sql(
                "SELECT * FROM client WHERE "
                    + NAMED
                    + show.condition
                    + " ORDER BY "
                    + order
                    + " OFFSET :offset ROWS FETCH FIRST :size ROWS ONLY")
            .param("search", search)
            .param("offset", offset)
            .param("size", Paging.SIZE));
  }

  ClientRow client(String name) {
    return rows(jdbc.sql("SELECT * FROM client WHERE name = ?").param(name)).stream()
        .findFirst()
        .orElseThrow(() -> Refusal.notFound("There is no client '" + Printable.of(name) + "'."));
  }

  /** Returns the rules of the clients and roles whose names hold this text, the roles' first. */
  List<RulePlace> rules(String search) {
    return jdbc.sql(
            """
            SELECT id, client_name, role_name, topic_filter FROM policy_rule
            WHERE POSITION(LOWER(?) IN LOWER(COALESCE(client_name, role_name))) > 0
            ORDER BY role_name NULLS LAST, client_name, id
            """)
        .param(search)
        .query(
            (row, index) ->
                new RulePlace(
                    row.getLong("id"),
                    row.getString("role_name") == null
                        ? Subject.client(row.getString("client_name"))
                        : Subject.role(row.getString("role_name")),
                    new FilterTemplate(row.getString("topic_filter"))))
        .list();
  }

  private List<ClientRow> rows(JdbcClient.StatementSpec select) {
    Instant now = clock.instant();
    List<BrokerWord> words = connections.words();
    Set<String> complete =
        words.stream()
            .filter(word -> word.reporting() && word.listed() >= word.connected())
            .map(BrokerWord::broker)
            .collect(Collectors.toSet());
    List<ClientRow> rows =
        select
            .query(
                (row, index) -> {
                  Optional<Instant> tokenUntil =
                      Columns.instant(row, "credentials_expire_at").filter(now::isBefore);
                  return new ClientRow(
                      row.getString("name"),
                      row.getBytes("public_key") != null,
                      row.getBytes("secret_hash") != null,
                      Columns.instant(row, "created_at").orElseThrow(),
                      Columns.instant(row, "revoked_at"),
                      row.getObject("retired_at") != null,
                      row.getObject("suspended_at") != null && row.getObject("revoked_at") == null,
                      tokenUntil,
                      tokenUntil.isEmpty() || complete.contains(row.getString("last_audience"))
                          ? Presence.ABSENT
                          : Presence.UNKNOWN);
                })
            .list();
    Set<String> connected =
        connections.connectedAmong(rows.stream().map(ClientRow::name).toList(), words);
    return rows.stream()
        .map(row -> connected.contains(row.name()) ? row.connected() : row)
        .toList();
  }
}
