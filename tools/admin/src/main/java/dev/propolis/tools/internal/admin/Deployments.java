package dev.propolis.tools.internal.admin;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The queries of one broker, as the authorization server has them. */
public final class Deployments {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final AdminApi api;
  private final String route;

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

  public Json deploy(Map<String, ?> request) throws CommandException {
    return api.call("POST", route, request);
  }

  public Json withdraw(String name) throws CommandException {
    return api.call("DELETE", route + "/" + Administrator.checkName(name), null);
  }

  public List<Json> all() throws CommandException {
    return api.call("GET", route, null).objects("queries");
  }

  /** Returns a sentence on what becomes of a window from which a source is absent. */
  public static String describeAbsence(Json query) {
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
  public static String describe(Json query) throws CommandException {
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
