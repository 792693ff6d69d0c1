package dev.propolis.tools.internal.admin;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.QueryApi;
import dev.propolis.adminapi.internal.QueryApi.BrokerReport;
import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.adminapi.internal.QueryApi.QueryList;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.time.Duration;
import java.util.List;

/** The queries of one broker, as the authorization server has them. */
public record Deployments(AdminHttp http, String route) {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /**
   * Deploys a query, and returns once the broker says that it runs. Batches sent before then are
   * missed.
   */
  public QueryStatus deployAndAwait(NewQuery request)
      throws CommandException, InterruptedException {
    String name = deploy(request).name();
    long start = System.nanoTime();
    while (System.nanoTime() - start < START_TIMEOUT.toNanos()) {
      QueryStatus query = get(name);
      String state = query.broker().map(BrokerReport::state).orElse("starting");
      if (state.equals("failed")) {
        throw new CommandException(
            "%s is deployed, but the broker cannot run it, and will keep trying: %s"
                .formatted(
                    name, Printable.of(query.broker().flatMap(BrokerReport::cause).orElse(""))));
      } else if (!state.equals("starting")) {
        return query;
      }
      Thread.sleep(POLL_INTERVAL.toMillis());
    }
    throw new CommandException(
        "%s is deployed, but the broker has not started it within %s s; see its log"
            .formatted(name, START_TIMEOUT.toSeconds()));
  }

  public QueryStatus deploy(NewQuery request) throws CommandException {
    return http.post(route, request, QueryStatus.class);
  }

  public QueryStatus replaceTable(String name, QueryApi.Table table) throws CommandException {
    return http.put(
        route + "/" + Administrator.checkName(name) + "/table", table, QueryStatus.class);
  }

  public QueryStatus get(String name) throws CommandException {
    return http.get(route + "/" + Administrator.checkName(name), QueryStatus.class);
  }

  public Changed withdraw(String name) throws CommandException {
    return http.delete(route + "/" + Administrator.checkName(name), Changed.class);
  }

  public List<QueryStatus> all() throws CommandException {
    return http.get(route, QueryList.class).queries();
  }
}
