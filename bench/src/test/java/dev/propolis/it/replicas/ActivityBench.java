package dev.propolis.it.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.internal.pem.PemTrust;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How long the lists take with 10,000 connected clients. The clients and their tokens are real, and
 * the benchmark plays their broker at the reporting route. It is in this package for {@link
 * Cluster}.
 */
class ActivityBench {
  private static final int CLIENTS = Plan.QUICK ? 2000 : 10_000;
  private static final int PER_REPORT = 250;
  private static final int SAMPLES = 30;
  private static final String AUDIENCE = "fleet";

  private final List<Caller> admins = new ArrayList<>();
  private final List<Caller> brokers = new ArrayList<>();
  private int sequence;
  private int turn;

  @Test
  void embedded(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir)) {
      measure(
          "H2",
          PemTrust.context(stack.trust()),
          List.of(stack.get("as_url")),
          "Bearer " + Files.readString(dir.resolve("as/admin-token")).strip());
    }
  }

  @Test
  void twoReplicas(@TempDir Path dir, @TempDir Path folder) throws Exception {
    try (TestStack stack = new TestStack(dir);
        Cluster cluster = new Cluster(stack, folder)) {
      cluster.start(2);
      measure(
          "PostgreSQL, two replicas",
          PemTrust.context(stack.trust()),
          List.of("https://127.0.0.1:" + cluster.port(0), "https://127.0.0.1:" + cluster.port(1)),
          cluster.adminHeader());
    }
  }

  private void measure(String database, SSLContext tls, List<String> urls, String adminHeader)
      throws Exception {
    urls.forEach(url -> admins.add(new Caller(tls, url, adminHeader)));
    String secret =
        admins
            .get(0)
            .send("POST", "/admin/v1/brokers", Map.of("audience", AUDIENCE))
            .text("secret");
    urls.forEach(
        url -> brokers.add(new Caller(tls, url, HttpsUrl.basicAuthorization(AUDIENCE, secret))));
    for (int i = 0; i < CLIENTS; i++) {
      String own =
          admins.get(0).send("POST", "/admin/v1/clients", Map.of("name", nameOf(i))).text("secret");
      admins
          .get(0)
          .as(HttpsUrl.basicAuthorization(nameOf(i), own))
          .send("POST", "/token", Map.of("audience", AUDIENCE))
          .text("access_token");
    }
    for (int first = 0; first < CLIENTS; first += PER_REPORT) {
      report(first);
    }

    String group = "lists of " + CLIENTS + " clients on " + database;
    time(
        group,
        "a report of 250 changes and 100 refusals",
        () -> report(turn * PER_REPORT % CLIENTS));
    time(
        group,
        "100 connections",
        () -> assertThat(list("connections").get("total")).isEqualTo((long) CLIENTS));
    time(
        group,
        "one client's connections",
        () ->
            assertThat(list("connections?client=" + nameOf(turn * 61 % CLIENTS)).get("total"))
                .isEqualTo(1L));
    time(group, "all connections, 1,000 a page", () -> assertThat(countAll()).isEqualTo(CLIENTS));
    time(
        group,
        "100 refusals",
        () -> assertThat((List<?>) list("refusals").get("refusals")).hasSize(100));
    time(
        group,
        "expiries",
        () -> assertThat((List<?>) list("expiries").get("expiries")).isNotEmpty());
  }

  /** The first samples warm the server up, and a report between them keeps the list alive. */
  private void time(String group, String name, Callable<?> request) throws Exception {
    List<Double> millis = new ArrayList<>();
    for (int i = -SAMPLES / 3; i < SAMPLES; i++) {
      if (i % 10 == 0) {
        report(0);
      }
      long start = System.nanoTime();
      request.call();
      if (i >= 0) {
        millis.add((System.nanoTime() - start) / 1e6);
      }
    }
    Results.figure(group, name, "ms", new Samples(millis));
  }

  private Object report(int first) throws Exception {
    Instant now = Instant.now();
    ActivityReport report =
        new ActivityReport(
            1,
            sequence++,
            CLIENTS,
            IntStream.range(first, first + PER_REPORT)
                .mapToObj(
                    i ->
                        new ReportedConnection(
                            i,
                            nameOf(i),
                            nameOf(i),
                            "192.0.2.7",
                            now,
                            "exporter",
                            List.of("ward/" + nameOf(i) + "/commands", "ward/all"),
                            2,
                            sequence))
                .toList(),
            List.of(),
            IntStream.range(first, first + 100)
                .mapToObj(
                    i ->
                        new ReportedRefusal(
                            "publish_refused",
                            nameOf(i),
                            nameOf(i),
                            "t/" + sequence,
                            "out_of_scope",
                            "no",
                            1,
                            now))
                .toList(),
            List.of());
    return assertThat(
            next(brokers)
                .send("POST", ActivityReport.PATH, JSONObjectUtils.parse(report.write()))
                .json())
        .containsEntry(ActivityReport.START_OVER, false);
  }

  private int countAll() throws Exception {
    int count = 0;
    for (Object after = ""; after != null; ) {
      Map<String, Object> page = list("connections?limit=1000&after=" + after);
      count += ((List<?>) page.get("connections")).size();
      after = page.get("next_after");
    }
    return count;
  }

  private Map<String, Object> list(String route) throws Exception {
    return next(admins).send("GET", "/admin/v1/" + route, Map.of()).json();
  }

  /** The replicas take turns. */
  private Caller next(List<Caller> callers) {
    return callers.get(turn++ % callers.size());
  }

  private static String nameOf(int number) {
    return "bed-" + number;
  }
}
