package dev.propolis.as.internal.queries;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.QueryApi;
import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.adminapi.internal.QueryApi.QueryList;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.as.internal.brokers.BrokerStore;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The admin routes for queries. */
@RestController
@RequestMapping("/admin/v1/brokers/{audience}/queries")
record DeploymentController(Queries queries, QueryStates states, BrokerStore brokers) {

  /** Deploy a query. */
  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  QueryStatus deployQuery(@PathVariable String audience, @RequestBody NewQuery request) {
    return states.of(queries.deploy(audience, request), /* withSql= */ false);
  }

  /** List a broker's queries. */
  @GetMapping
  QueryList listQueries(@PathVariable String audience) {
    return new QueryList(states.on(brokers.get(audience).audience(), /* withSql= */ false));
  }

  /** Show a query with its SQL. */
  @GetMapping("/{name}")
  QueryStatus getQuery(@PathVariable String audience, @PathVariable String name) {
    return states.of(queries.get(audience, name), /* withSql= */ true);
  }

  /** Replace the rows of a query's lookup table. Its open windows go on. */
  @PutMapping("/{name}/table")
  QueryStatus replaceTable(
      @PathVariable String audience, @PathVariable String name, @RequestBody QueryApi.Table table) {
    return states.of(queries.replaceTable(audience, name, table), /* withSql= */ false);
  }

  /** Withdraw a query. */
  @DeleteMapping("/{name}")
  Changed withdrawQuery(@PathVariable String audience, @PathVariable String name) {
    return new Changed(Optional.of(queries.withdraw(audience, name)));
  }
}
