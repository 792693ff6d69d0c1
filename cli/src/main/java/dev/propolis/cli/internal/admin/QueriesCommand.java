package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code propolis stream list}. */
@Command(
    name = "list",
    description = "List the deployed queries, and what the broker says of each.")
public final class QueriesCommand implements Callable<Integer> {
  @Mixin BrokerOptions where;

  @Override
  public Integer call() throws IOException, CommandException {
    where.queries().all().forEach(Report::query);
    return 0;
  }
}
