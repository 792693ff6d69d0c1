package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.OneOf;
import dev.propolis.adminapi.internal.Member.Range;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The queries of a broker. */
public interface QueryApi {
  record NewQuery(
      @Name String name,
      String sql,
      String outputTopic,
      Optional<String> role,
      @Range(min = 1, max = Membership.MAX_SOURCES) Optional<Integer> minSources,
      @Range Optional<Long> silenceMs,
      boolean replace,
      List<TableColumn> table) {}

  /** The rows of a query's lookup table, column by column. */
  record Table(List<TableColumn> columns) {}

  /**
   * A column of a lookup table.
   *
   * @param values one for each row, as text. An empty one is NULL, and a time is in ISO 8601
   */
  record TableColumn(String name, List<String> values) {
    /** Returns the name alone, since the values are not for logs. */
    @Override
    public String toString() {
      return name;
    }
  }

  /**
   * A deployed query.
   *
   * @param stopped why it cannot run, whatever the broker says
   * @param sql only where one query is asked for
   */
  record QueryStatus(
      @Name String name,
      String manifestHash,
      String outputTopic,
      Instant deployedAt,
      @Name List<String> roles,
      int clientsInRoles,
      Optional<Integer> minSources,
      Optional<Long> silenceMs,
      long waitMs,
      boolean partitioned,
      Optional<LatestMembership> membership,
      @JsonInclude Optional<BrokerReport> broker,
      Optional<String> stopped,
      Optional<String> sql) {}

  record LatestMembership(long version, Instant from, int sources) {}

  /** What the broker last said of a query. Nothing vouches for it. */
  record BrokerReport(
      @OneOf({"starting", "running", "finished", "failed"}) String state,
      int membership,
      @JsonInclude Optional<String> cause) {}

  record QueryList(List<QueryStatus> queries) {}
}
