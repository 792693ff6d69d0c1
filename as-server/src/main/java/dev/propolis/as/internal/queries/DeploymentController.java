package dev.propolis.as.internal.queries;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.QueryApi.BrokerReport;
import dev.propolis.adminapi.internal.QueryApi.LatestMembership;
import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.adminapi.internal.QueryApi.QueryList;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for queries. */
@RestController
@RequestMapping("/admin/v1/brokers/{audience}/queries")
class DeploymentController {
  private final Queries queries;
  private final QueryStore store;
  private final Memberships memberships;
  private final BrokerReports reports;

  DeploymentController(
      Queries queries, QueryStore store, Memberships memberships, BrokerReports reports) {
    this.queries = queries;
    this.store = store;
    this.memberships = memberships;
    this.reports = reports;
  }

  /** Deploy a query. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  QueryStatus deployQuery(@PathVariable String audience, @RequestBody NewQuery request) {
    return describe(queries.deploy(audience, Queries.Request.of(request)), Optional.empty());
  }

  /** List a broker's queries. */
  @GetMapping
  QueryList listQueries(@PathVariable String audience) {
    List<StoredQuery> all = store.all(queries.broker(audience).audience());
    return new QueryList(all.stream().map(query -> describe(query, Optional.empty())).toList());
  }

  /** Show a query with its SQL. */
  @GetMapping("/{name}")
  QueryStatus getQuery(@PathVariable String audience, @PathVariable String name) {
    StoredQuery query = queries.get(audience, name);
    return describe(query, Optional.of(query.manifest().sql()));
  }

  /** Withdraw a query. */
  @DeleteMapping("/{name}")
  Changed withdrawQuery(@PathVariable String audience, @PathVariable String name) {
    return new Changed(Optional.of(queries.withdraw(audience, name)));
  }

  private QueryStatus describe(StoredQuery query, Optional<String> sql) {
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
        store.latestMembership(query).map(DeploymentController::describe),
        reports
            .on(query)
            .map(told -> new BrokerReport(told.state(), told.membership(), told.cause())),
        sql);
  }

  private static LatestMembership describe(Membership latest) {
    return new LatestMembership(
        latest.version(), Instant.ofEpochMilli(latest.from()), latest.sources().size());
  }
}
