package dev.propolis.as.internal.queries;

import dev.propolis.adminapi.internal.QueryApi.BrokerReport;
import dev.propolis.adminapi.internal.QueryApi.LatestMembership;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.as.internal.policy.ProtectionStore;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Tells how the deployed queries are doing. */
@Service
public class QueryStates {

  private final QueryStore store;
  private final Memberships memberships;
  private final BrokerReports reports;
  private final ProtectionStore protections;

  QueryStates(
      QueryStore store,
      Memberships memberships,
      BrokerReports reports,
      ProtectionStore protections) {
    this.store = store;
    this.memberships = memberships;
    this.reports = reports;
    this.protections = protections;
  }

  public List<QueryStatus> on(String audience, boolean withSql) {
    return store.all(audience).stream().map(query -> of(query, withSql)).toList();
  }

  QueryStatus of(StoredQuery query, boolean withSql) {
    Deployment deployment = query.deployment();
    Optional<Integer> minimum = Optional.of(deployment.minimumSources()).filter(count -> count > 0);
    return new QueryStatus(
        query.name(),
        query.manifest().hash().toString(),
        deployment.outputTopic(),
        query.deployedAt(),
        query.roles(),
        memberships.principalsOf(query).stream().mapToInt(List::size).sum(),
        minimum,
        minimum.map(count -> deployment.silence().toMillis()),
        query.manifest().bound(),
        query.manifest().program().partitioned(),
        store.latestMembership(query).map(QueryStates::describe),
        reports
            .on(query)
            .map(told -> new BrokerReport(told.state(), told.membership(), told.cause())),
        QuerySeals.obstacle(query, protections.all()),
        withSql ? Optional.of(query.manifest().sql()) : Optional.empty());
  }

  private static LatestMembership describe(Membership latest) {
    return new LatestMembership(
        latest.version(), Instant.ofEpochMilli(latest.from()), latest.sources().size());
  }
}
