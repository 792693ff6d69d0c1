package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.LiveConnection;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Sends a series of reports, as a broker's extension does. */
final class ReportingBroker {
  static final int FLEET = 10_000;

  final Login login;
  private long sequence;

  ReportingBroker(Login login) {
    this.login = login;
  }

  static ReportedConnection connection(long id, String client, String... subscriptions) {
    return new ReportedConnection(
        id,
        client,
        client,
        "192.0.2.7",
        Instant.parse("2020-01-01T00:00:00Z"),
        "exporter",
        List.of(subscriptions),
        subscriptions.length,
        0);
  }

  Answer send(Api api, String json) {
    return api.send("POST", ActivityReport.PATH, login.header(), Api.JSON, json.getBytes(UTF_8));
  }

  /** Returns whether the server has taken it. */
  boolean send(Api api, ActivityReport report) {
    return !send(api, report.write()).expect(200).json().required("start_over").booleanValue();
  }

  boolean tell(Api api, int connected, List<ReportedConnection> changed, Long... closed) {
    return send(
        api,
        new ActivityReport(
            7, sequence++, connected, changed, List.of(closed), List.of(), List.of()));
  }

  void show(Api api, ReportedCertificate... certificates) {
    assertThat(
            send(
                api,
                new ActivityReport(
                    1, 0, 0, List.of(), List.of(), List.of(), List.of(certificates))))
        .isTrue();
  }

  void refuse(Api api, List<ReportedRefusal> refusals) {
    assertThat(send(api, new ActivityReport(7, 0, 0, List.of(), List.of(), refusals, List.of())))
        .isTrue();
  }

  /**
   * Reports 10,000 clients, of which every other then leaves, to the servers in turn. Checks that
   * each server lists exactly those that are connected.
   */
  void checkAFleet(TestServer... servers) {
    // Written directly: 20,000 requests for clients and tokens would take minutes.
    String names =
        " FROM (SELECT X, 'fleet-' || LPAD(CAST(X AS VARCHAR), 5, '0') AS bed FROM "
            + TestServer.numbers(FLEET)
            + ") AS fleet";
    servers[0]
        .database()
        .sql(
            "INSERT INTO client (name, created_at, revision) SELECT bed, CURRENT_TIMESTAMP, X + 10"
                + names)
        .update();
    servers[0]
        .database()
        .sql(
            "INSERT INTO broker_client (audience, client_name) SELECT '"
                + login.name()
                + "', bed"
                + names)
        .update();

    int batch = 400;
    for (int first = 1; first <= FLEET; first += batch) {
      // Their ids run against their names.
      List<ReportedConnection> joined =
          IntStream.range(first, first + batch)
              .mapToObj(i -> connection(FLEET - i, nameOf(i), "c/" + i))
              .toList();
      assertThat(tell(servers[first / batch % servers.length].api, FLEET, joined)).isTrue();
    }
    assertListed(servers, IntStream.rangeClosed(1, FLEET));

    for (int first = 0; first < FLEET; first += 2000) {
      Long[] left =
          IntStream.range(first, first + 2000)
              .filter(id -> id % 2 == 1)
              .mapToObj(id -> (long) id)
              .toArray(Long[]::new);
      assertThat(tell(servers[first / 2000 % servers.length].api, FLEET / 2, List.of(), left))
          .isTrue();
    }
    assertListed(servers, IntStream.rangeClosed(1, FLEET).filter(i -> i % 2 == 0));
    for (TestServer server : servers) {
      assertThat(list(server.api, "client=fleet-09876").connections())
          .singleElement()
          .extracting(LiveConnection::subscriptions)
          .isEqualTo(List.of("c/9876"));
      assertThat(list(server.api, "client=fleet-09877").connections()).isEmpty();
    }
  }

  static ConnectionPage list(Api api, String query) {
    return AdminJson.MAPPER.readValue(
        api.admin("GET", "/connections?" + query).expect(200).body(), ConnectionPage.class);
  }

  private void assertListed(TestServer[] servers, IntStream numbers) {
    List<String> expected = numbers.mapToObj(ReportingBroker::nameOf).toList();
    List<String> listed = new ArrayList<>();
    Optional<String> after = Optional.of("");
    for (int turn = 0; after.isPresent(); turn++) {
      ConnectionPage page =
          list(
              servers[turn % servers.length].api,
              "limit=1000&broker=" + login.name() + "&after=" + after.get());
      assertThat(page.total()).isEqualTo(expected.size());
      page.connections().forEach(each -> listed.add(each.client().orElseThrow()));
      after = page.nextAfter();
    }
    assertThat(listed).isEqualTo(expected);
  }

  private static String nameOf(int number) {
    return "fleet-%05d".formatted(number);
  }
}
