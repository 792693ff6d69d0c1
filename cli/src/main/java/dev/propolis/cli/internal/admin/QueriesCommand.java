package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code propolis stream list}. */
@Command(
    name = "list",
    description = "List the deployed queries, and what the broker says of each.")
public final class QueriesCommand implements Callable<Integer> {
  @Mixin BrokerOptions where;
  @Mixin JsonOption json;

  @Override
  public Integer call() throws IOException, CommandException {
    List<QueryStatus> queries = where.queries().all();
    json.show(queries, () -> queries.forEach(Report::query));
    return 0;
  }
}
