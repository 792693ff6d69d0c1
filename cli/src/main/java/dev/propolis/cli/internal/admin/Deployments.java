package dev.propolis.cli.internal.admin;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.Json;
import dev.propolis.cli.internal.StackFolder;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The queries of one broker, as the authorization server has them. */
public final class Deployments {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final AdminApi api;
  private final String route;

  /** The options that name the broker. */
  static final class Where {
    @Option(
        names = "--dir",
        required = true,
        paramLabel = "D",
        description = "The folder of `up` or `init`.")
    Path dir;

    @Option(
        names = "--audience",
        paramLabel = "AUDIENCE",
        description = "The broker. Default: the folder's only one.")
    @Nullable String audience;

    Deployments open() throws IOException, CommandException {
      StackFolder folder = new StackFolder(dir);
      Administrator administrator = new Administrator(folder, folder.adminToken(), audience);
      return new Deployments(administrator, administrator.endpoints().audience());
    }
  }

  public Deployments(Administrator administrator, String audience) throws CommandException {
    api = administrator.api();
    route = "/brokers/" + Administrator.checkName(audience) + "/queries";
  }

  /**
   * Deploys a query, and returns once the broker says that it runs. Batches sent before then are
   * missed.
   */
  public Json deployAndAwait(Map<String, ?> request) throws CommandException, InterruptedException {
    String name = deploy(request).text("name");
    long start = System.nanoTime();
    while (System.nanoTime() - start < START_TIMEOUT.toNanos()) {
      Json query = api.call("GET", route + "/" + Administrator.checkName(name), null);
      Optional<Json> report = query.optionalObject("broker");
      String state = report.flatMap(told -> told.optionalText("state")).orElse("starting");
      if (state.equals("failed")) {
        throw new CommandException(
            name
                + " is deployed, but the broker cannot run it, and will keep trying: "
                + Printable.of(report.orElseThrow().text("cause")));
      } else if (!state.equals("starting")) {
        return query;
      }
      Thread.sleep(POLL_INTERVAL.toMillis());
    }
    throw new CommandException(
        name
            + " is deployed, but the broker has not started it within "
            + START_TIMEOUT.toSeconds()
            + " s; see its log");
  }

  Json deploy(Map<String, ?> request) throws CommandException {
    return api.call("POST", route, request);
  }

  Json withdraw(String name) throws CommandException {
    return api.call("DELETE", route + "/" + Administrator.checkName(name), null);
  }

  List<Json> all() throws CommandException {
    return api.call("GET", route, null).objects("queries");
  }

  /** Returns a sentence on what becomes of a window from which a source is absent. */
  static String describeAbsence(Json query) {
    String outcome =
        query
            .optionalText("min_sources")
            .map(minimum -> "it has the others' values, if " + minimum + " remain")
            .orElse(
                query.flag("partitioned")
                    ? "it has the others' rows, since each row is of one source"
                    : "it is incomplete, since its rows mix sources; --min-sources allows values");
    return "A window waits %s s for an absent source, and names it. Then %s."
        .formatted(
            new BigDecimal(query.optionalText("wait_ms").orElse("0"))
                .movePointLeft(3)
                .stripTrailingZeros()
                .toPlainString(),
            outcome);
  }

  /** Returns one line about a query. */
  static String describe(Json query) throws CommandException {
    String sources =
        query
            .optionalObject("membership")
            .flatMap(latest -> latest.optionalText("sources"))
            .orElse("0");
    String inRoles = query.optionalText("clients_in_roles").orElse(sources);
    Optional<Json> report = query.optionalObject("broker");
    return "%s: %s; results on %s; sources: %s, from %s%s"
        .formatted(
            query.text("name"),
            report.flatMap(told -> told.optionalText("state")).orElse("no word from the broker")
                + report
                    .flatMap(told -> told.optionalText("cause"))
                    .map(cause -> " (" + Printable.of(cause) + ")")
                    .orElse(""),
            Wording.whole(query.text("output_topic")),
            sources,
            String.join(", ", query.texts("roles")),
            inRoles.equals(sources) ? "" : " (now " + inRoles + " clients)");
  }
}
