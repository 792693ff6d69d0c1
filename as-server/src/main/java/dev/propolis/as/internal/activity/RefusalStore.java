package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.RecentRefusal;
import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.as.internal.store.ActivityDatabase;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The table of refusals. Each reporter has room of its own, and within that each client. */
@Component
record RefusalStore(ActivityDatabase database) {
  static final Duration KEPT_FOR = Duration.ofDays(7);
  static final int MAX_PER_REPORTER = 5000;
  static final int MAX_PER_CLIENT = 20;

  /** All that are of no registered client. */
  static final int MAX_OF_STRANGERS = 100;

  /**
   * Belongs inside {@link ActivityDatabase#writeFor} the reporter, whose refusals these must be.
   * Returns how many rows are new.
   */
  int add(String reporter, Collection<NotedRefusal> refusals, Instant now) {
    List<NotedRefusal> added = refusals.stream().filter(refusal -> upsert(refusal, now)).toList();
    added.stream()
        .map(NotedRefusal::client)
        .distinct()
        .forEach(
            client ->
                remove(
                    database
                        .jdbc()
                        .sql(
                            "SELECT id FROM recent_refusal WHERE client_name = ? AND reporter = ? ORDER BY last_at DESC OFFSET ? ROWS")
                        .params(
                            client,
                            reporter,
                            client.isEmpty() ? MAX_OF_STRANGERS : MAX_PER_CLIENT)));
    if (!added.isEmpty()) {
      remove(
          database
              .jdbc()
              .sql(
                  "SELECT id FROM recent_refusal WHERE reporter = ? ORDER BY last_at DESC OFFSET ? ROWS")
              .params(reporter, MAX_PER_REPORTER));
    }
    return added.size();
  }

  void forgetOld(Instant now) {
    database
        .jdbc()
        .sql("DELETE FROM recent_refusal WHERE last_at <= ?")
        .param(Columns.timestamp(now.minus(KEPT_FOR)))
        .update();
  }

  List<Cursor.Placed<RecentRefusal>> page(
      Choice choice,
      Optional<RefusalSource> source,
      Optional<Cursor> after,
      int limit,
      Instant now) {
    Cursor from = after.orElse(new Cursor(Cursor.END_OF_TIME, "", ""));
    return database
        .jdbc()
        .sql(
            "SELECT * FROM recent_refusal WHERE "
                + choice.sql()
                + " AND (:source = '' OR source = :source) AND last_at > :oldest AND last_at <= :time AND (last_at < :time OR id < :id)"
                + " ORDER BY last_at DESC, id DESC FETCH FIRST :limit ROWS ONLY")
        .params(choice.parameters())
        .param("source", source.map(RefusalSource::name).orElse(""))
        .param("oldest", Columns.timestamp(now.minus(KEPT_FOR)))
        .param("time", Columns.timestamp(from.time()))
        .param("id", from.first())
        .param("limit", limit)
        .query(
            (row, index) -> {
              RecentRefusal refusal = read(row);
              return new Cursor.Placed<>(
                  refusal, new Cursor(refusal.lastAt().toEpochMilli(), row.getString("id"), ""));
            })
        .list();
  }

  /** Returns whether the row is new. */
  private boolean upsert(NotedRefusal refusal, Instant now) {
    ReportedRefusal what = refusal.what();
    // A time in the future would stay at the top of the list.
    OffsetDateTime at = Columns.timestamp(what.at().isAfter(now) ? now : what.at());
    String id = refusal.id();
    return database
                .jdbc()
                .sql(
                    "UPDATE recent_refusal SET times = times + ?, last_at = GREATEST(last_at, ?), client_id = ?, cause = ?, address = ? WHERE id = ?")
                .params(what.count(), at, what.clientId(), what.cause(), refusal.address(), id)
                .update()
            == 0
        && database
                .jdbc()
                .sql(
                    "INSERT INTO recent_refusal (id, reporter, source, audience, client_name, client_id, event, topic, reason, cause, address, times, first_at, last_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
                .params(
                    id,
                    refusal.reporter(),
                    refusal.source().name(),
                    refusal.audience(),
                    refusal.client(),
                    what.clientId(),
                    what.event(),
                    what.topic(),
                    what.reason(),
                    what.cause(),
                    refusal.address(),
                    what.count(),
                    at,
                    at)
                .update()
            > 0;
  }

  private void remove(JdbcClient.StatementSpec ids) {
    database.batch(
        "DELETE FROM recent_refusal WHERE id = ?",
        ids.query((row, index) -> new Object[] {row.getString("id")}).list());
  }

  private static RecentRefusal read(ResultSet row) throws SQLException {
    return new RecentRefusal(
        RefusalSource.valueOf(row.getString("source")),
        Columns.unlessEmpty(row, "audience"),
        Columns.unlessEmpty(row, "client_name"),
        Columns.unlessEmpty(row, "client_id"),
        row.getString("event"),
        Columns.unlessEmpty(row, "topic"),
        row.getString("reason"),
        row.getString("cause"),
        Columns.unlessEmpty(row, "address"),
        row.getLong("times"),
        Columns.instant(row, "first_at").orElseThrow(),
        Columns.instant(row, "last_at").orElseThrow());
  }
}
