package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.query.Query;
import dev.propolis.query.QueryException;
import dev.propolis.tools.internal.admin.Deployments;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream deploy}. */
@Command(
    name = "deploy",
    description = "Have a stack's broker run a query, and wait until it does.")
public final class DeployCommand implements Callable<Integer> {
  @Mixin BrokerOptions where;

  @Parameters(paramLabel = "QUERY.sql")
  Path file;

  @Option(names = "--name", paramLabel = "NAME", description = "Default: the file's, without .sql.")
  @Nullable String name;

  @Option(
      names = "--output",
      required = true,
      paramLabel = "TOPIC",
      description = "The sealed topic for its results.")
  String output;

  @Option(
      names = "--role",
      paramLabel = "ROLE",
      description = "Its clients are the sources of each stream that names no role.")
  Optional<String> role = Optional.empty();

  @Option(
      names = "--min-sources",
      paramLabel = "N",
      description = "Leave out absent sources and those with gaps, while N remain.")
  Optional<Integer> minSources = Optional.empty();

  @Option(
      names = "--silence",
      paramLabel = "SECONDS",
      description =
          "How long a window waits for a source. Default: its own length, from 30 to 600.")
  Optional<Integer> silenceSeconds = Optional.empty();

  @Option(names = "--table", paramLabel = "FILE", description = "The rows of its lookup table.")
  @Nullable Path table;

  @Option(names = "--replace", description = "Take the place of a query of the same name.")
  boolean replace;

  @Option(names = "--no-wait", description = "Do not wait for the broker.")
  boolean noWait;

  @Override
  public Integer call() throws IOException, CommandException, InterruptedException, QueryException {
    String sql = SmallFiles.read(file, SmallFiles.MAX_SIZE);
    String stem = String.valueOf(file.getFileName()).replaceFirst("(?i)\\.sql$", "");
    Optional<Long> silence = silenceSeconds.map(seconds -> 1000L * seconds);
    NewQuery request =
        new NewQuery(
            requireNonNullElse(name, stem),
            sql,
            output,
            role,
            minSources,
            silence,
            replace,
            table == null ? List.of() : TableCommand.read(sql, table));
    Deployments deployments = where.queries();
    QueryStatus query = noWait ? deployments.deploy(request) : deployments.deployAndAwait(request);
    Report.query(query);
    String wait = BigDecimal.valueOf(query.waitMs(), 3).stripTrailingZeros().toPlainString();
    if (Query.parse(sql).isPaced()) {
      System.out.printf("No row waits for an absent source. Results name one after %s s.%n", wait);
    } else {
      System.out.printf(
          "A window waits %s s for an absent source, and names it. Then %s.%n",
          wait, withoutASource(query));
    }
    return 0;
  }

  private static String withoutASource(QueryStatus query) {
    if (query.minSources().isPresent()) {
      return "it has the others' values, if " + query.minSources().get() + " remain";
    }
    return query.partitioned()
        ? "it has the others' rows, since each row is of one source"
        : "it is incomplete, since its rows mix sources; --min-sources allows values";
  }
}
