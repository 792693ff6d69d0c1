package dev.propolis.as.internal.queries;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Tells how the deployed queries are doing. */
@Service
public class QueryStates {
  /**
   * A query in brief.
   *
   * @param sources of its latest membership
   * @param state what its broker has said lately, which nothing vouches for
   */
  public record State(
      String audience,
      String name,
      String sql,
      String outputTopic,
      String manifestHash,
      Instant deployedAt,
      List<String> roles,
      int sources,
      Optional<String> state,
      Optional<String> cause) {}

  private final QueryStore store;
  private final BrokerReports reports;

  QueryStates(QueryStore store, BrokerReports reports) {
    this.store = store;
    this.reports = reports;
  }

  public List<State> on(String audience) {
    return store.all(audience).stream().map(this::of).toList();
  }

  private State of(StoredQuery query) {
    Optional<BrokerReports.Report> report = reports.on(query);
    return new State(
        query.deployment().audience(),
        query.name(),
        query.manifest().sql(),
        query.deployment().outputTopic(),
        query.manifest().hash().toString(),
        query.deployedAt(),
        query.roles(),
        store.latestMembership(query).map(latest -> latest.sources().size()).orElse(0),
        report.map(BrokerReports.Report::state),
        report.flatMap(BrokerReports.Report::cause));
  }
}
