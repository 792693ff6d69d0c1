package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.BrokerWord;
import dev.propolis.adminapi.internal.ActivityApi.LiveConnection;
import dev.propolis.as.internal.store.ActivityDatabase;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * The tables of connections and of brokers' latest reports. Writes belong inside {@link
 * ActivityDatabase#writeFor}.
 */
@Component
record ConnectionStore(ActivityDatabase database) {

  /**
   * Where a broker's series of reports stands. {@code run} is empty if its connections have been
   * forgotten.
   */
  record Standing(Optional<Long> run, long lastReport, BrokerWord word, long weight) {}

  /** Returns, by audience, the brokers that have reported. */
  Map<String, Standing> standings(Instant now) {
    return standings(
            database.jdbc().sql("SELECT * FROM reporter WHERE reported_at IS NOT NULL"), now)
        .stream()
        .collect(Collectors.toMap(each -> each.word().broker(), each -> each));
  }

  Standing standingOf(String audience, Instant now) {
    return standings(
            database.jdbc().sql("SELECT * FROM reporter WHERE name = ?").param(audience), now)
        .get(0);
  }

  /** Returns how many rows it has removed. */
  int forget(String audience) {
    database
        .jdbc()
        .sql("UPDATE reporter SET run = NULL, connected = 0, listed = 0, weight = 0 WHERE name = ?")
        .param(audience)
        .update();
    return database
        .jdbc()
        .sql("DELETE FROM live_connection WHERE audience = ?")
        .param(audience)
        .update();
  }

  /**
   * Applies a report. What does not fit the broker's {@link ConnectionRoom} is not listed.
   *
   * @param itsClients the only names that its connections can have
   */
  void apply(Standing before, ActivityReport report, Set<String> itsClients, Instant now) {
    String audience = before.word().broker();
    Map<Long, ReportedConnection> given = new LinkedHashMap<>();
    report.connections().forEach(connection -> given.put(connection.id(), connection));
    List<Integer> freed =
        remove(
            audience,
            Stream.concat(given.keySet().stream(), report.closed().stream()).distinct().toList());
    int listed = before.word().listed() - freed.size();
    long weight = before.weight() - freed.stream().mapToLong(Integer::longValue).sum();

    List<Object[]> rows = new ArrayList<>();
    for (ReportedConnection each : given.values()) {
      String subscriptions = String.join("\n", each.subscriptions());
      int own = each.clientId().length() + each.address().length() + subscriptions.length();

      listed++;
      weight += own;
      rows.add(
          new Object[] {
            audience,
            each.id(),
            itsClients.contains(each.client()) ? each.client() : "",
            each.clientId(),
            each.address(),
            Columns.timestamp(each.since().isAfter(now) ? now : each.since()),
            each.proof(),
            subscriptions,
            each.subscriptionCount(),
            each.queued(),
            own
          });
    }
    database.batch(
        "INSERT INTO live_connection (audience, id, client_name, client_id, address, since, proof, subscriptions, subscription_count, queued, weight) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        rows);
    ConnectionRoom.Use use =
        new ConnectionRoom(database, audience).trim(new ConnectionRoom.Use(listed, weight));
    database
        .jdbc()
        .sql(
            "UPDATE reporter SET run = ?, last_report = ?, reported_at = ?, connected = ?, listed = ?, weight = ?, certificates = ? WHERE name = ?")
        .params(
            report.run(),
            report.sequence(),
            Columns.timestamp(now),
            report.connected(),
            use.rows(),
            use.weight(),
            report.certificates().stream()
                .map(each -> each.expiresAt().toEpochMilli() + " " + each.subject())
                .collect(Collectors.joining("\n")),
            audience)
        .update();
  }

  /** Returns what the broker has last said, however long ago. */
  List<ReportedCertificate> certificatesOf(String audience) {
    return database
        .jdbc()
        .sql("SELECT certificates FROM reporter WHERE name = ?")
        .param(audience)
        .query(String.class)
        .optional()
        .orElse("")
        .lines()
        .map(line -> line.split(" ", 2))
        .map(
            parts ->
                new ReportedCertificate(parts[1], Instant.ofEpochMilli(Long.parseLong(parts[0]))))
        .toList();
  }

  /** {@code brokers} must not be empty. */
  List<Cursor.Placed<LiveConnection>> page(
      Choice choice, List<String> brokers, Optional<Cursor> after, int limit) {
    Cursor from = after.orElse(new Cursor(0, "", ""));
    return database
        .jdbc()
        .sql(
            "SELECT * FROM live_connection WHERE "
                + choice.sql()
                + " AND audience IN (:brokers) AND client_name >= :name AND (client_name, audience, id) > (:name, :audience, :id)"
                + " ORDER BY client_name, audience, id FETCH FIRST :limit ROWS ONLY")
        .params(choice.parameters())
        .param("brokers", brokers)
        .param("name", from.first())
        .param("audience", from.second())
        .param("id", from.number())
        .param("limit", limit)
        .query(
            (row, index) ->
                new Cursor.Placed<>(
                    read(row),
                    new Cursor(
                        row.getLong("id"),
                        row.getString("client_name"),
                        row.getString("audience"))))
        .list();
  }

  /**
   * Returns, for each of these clients that has any, the broker of each connection. {@code clients}
   * must not be empty.
   */
  Map<String, List<String>> brokersOf(Collection<String> clients) {
    return database
        .jdbc()
        .sql("SELECT client_name, audience FROM live_connection WHERE client_name IN (:clients)")
        .param("clients", clients)
        .query((row, index) -> Map.entry(row.getString("client_name"), row.getString("audience")))
        .list()
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  /** Returns the weight of each row that it has removed. */
  private List<Integer> remove(String audience, List<Long> ids) {
    if (ids.isEmpty()) {
      return List.of();
    }
    // H2 would read all of the broker's rows for an IN on the key's second column.
    List<Map.Entry<Long, Integer>> present =
        database
            .jdbc()
            .sql(
                "SELECT c.id, c.weight FROM UNNEST(CAST(? AS BIGINT ARRAY)) AS given (id) LEFT JOIN live_connection c ON c.audience = ? AND c.id = given.id")
            .param(ids.toArray(Long[]::new))
            .param(audience)
            .query(
                (row, index) ->
                    Map.entry(row.getObject(1) == null ? -1L : row.getLong(1), row.getInt(2)))
            .list()
            .stream()
            .filter(each -> each.getKey() >= 0)
            .toList();
    database.batch(
        "DELETE FROM live_connection WHERE audience = ? AND id = ?",
        present.stream().map(each -> new Object[] {audience, each.getKey()}).toList());
    return present.stream().map(Map.Entry::getValue).toList();
  }

  private static List<Standing> standings(JdbcClient.StatementSpec select, Instant now) {
    return select
        .query(
            (row, index) -> {
              Optional<Long> run = Optional.ofNullable(row.getObject("run", Long.class));
              Optional<Instant> reportedAt = Columns.instant(row, "reported_at");
              boolean reporting =
                  run.isPresent()
                      && reportedAt
                          .filter(now.minus(ActivityReport.LIFETIME)::isBefore)
                          .isPresent();
              return new Standing(
                  run,
                  row.getLong("last_report"),
                  new BrokerWord(
                      row.getString("name"),
                      reporting,
                      reportedAt,
                      reporting ? row.getInt("connected") : 0,
                      reporting ? row.getInt("listed") : 0),
                  row.getLong("weight"));
            })
        .list();
  }

  private static LiveConnection read(ResultSet row) throws SQLException {
    return new LiveConnection(
        Columns.unlessEmpty(row, "client_name"),
        row.getString("client_id"),
        row.getString("audience"),
        Columns.unlessEmpty(row, "address"),
        Columns.instant(row, "since").orElseThrow(),
        row.getString("proof"),
        row.getString("subscriptions").lines().toList(),
        row.getInt("subscription_count"),
        row.getInt("queued"));
  }
}
