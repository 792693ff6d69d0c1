package dev.propolis.as;

import static dev.propolis.as.ReportingBroker.connection;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.propolis.adminapi.internal.ActivityApi.BrokerWord;
import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.LiveConnection;
import dev.propolis.as.Api.Login;
import dev.propolis.as.internal.store.ActivityDatabase;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedConnection;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Each test has a broker of its own. */
class ConnectionsTest extends PolicyFixture {
  private static int count;

  private final String audience = "site-" + ++count;
  private final String name = "bed-" + count;
  private ReportingBroker site;
  private Login client;

  @BeforeEach
  void register() throws Exception {
    site = new ReportingBroker(api.addBroker(audience).login());
    client = api.addClient(name);
    api.accessToken(client, audience, "jwt");
  }

  private ConnectionPage listed() {
    return ReportingBroker.list(api, "broker=" + audience);
  }

  @Test
  void aConnectionIsListedUntilItCloses() {
    assertThat(listed().brokers())
        .containsExactly(new BrokerWord(audience, false, Optional.empty(), 0, 0));

    site.tell(api, 2, List.of(connection(1, name), connection(2, name)));
    site.tell(api, 1, List.of(connection(1, name, "a/#", "b")), 2L, 99L);

    assertThat(listed().connections())
        .containsExactly(
            new LiveConnection(
                Optional.of(name),
                name,
                audience,
                Optional.of("192.0.2.7"),
                Instant.parse("2020-01-01T00:00:00Z"),
                "exporter",
                List.of("a/#", "b"),
                2,
                0));
    assertThat(ReportingBroker.list(api, "client=" + name).total()).isOne();
    assertThat(listed().brokers())
        .containsExactly(new BrokerWord(audience, true, Optional.of(server.clock.peek()), 1, 1));
  }

  @Test
  void aSilentBrokerHasNoConnectionsAndMustStartOver() {
    site.tell(api, 1, List.of(connection(1, name)));
    pass(19);
    assertThat(site.tell(api, 1, List.of())).isTrue();
    pass(19);
    assertThat(listed().connections()).hasSize(1);

    pass(1);

    assertThat(site.tell(api, 1, List.of())).isFalse();
    assertThat(listed().connections()).isEmpty();
    assertThat(listed().total()).isZero();
    assertThat(ReportingBroker.list(api, "client=" + name).total()).isZero();
    assertThat(listed().brokers().get(0).reporting()).isFalse();

    pass(60);
    new ReportingBroker(broker.login()).tell(api, 0, List.of());
    assertThat(rowsKept()).isZero();
  }

  @Test
  void aRestartedBrokerReplacesItsListAndALateReportChangesNothing() {
    site.tell(api, 1, List.of(connection(1, name, "old")));
    assertThat(site.send(api, report(8, 0, connection(2, name, "first")))).isTrue();
    assertThat(site.send(api, report(8, 2, connection(2, name, "latest")))).isTrue();

    site.send(api, report(8, 1, connection(2, name, "late")));
    assertThat(site.send(api, report(7, 9, connection(1, name, "other run")))).isFalse();

    assertThat(listed().connections())
        .extracting(LiveConnection::subscriptions)
        .containsExactly(List.of("latest"));
  }

  @Test
  void aBrokerSpeaksOnlyOfItselfAndItsOwnClients() throws Exception {
    site.tell(api, 1, List.of(connection(1, name)));
    ReportingBroker other = new ReportingBroker(api.addBroker(audience + "-other").login());

    other.tell(api, 1, List.of(connection(2, name)), 1L);

    assertThat(ReportingBroker.list(api, "client=" + name).connections())
        .extracting(LiveConnection::broker)
        .containsExactly(audience);
    assertThat(ReportingBroker.list(api, "broker=" + other.login.name()).connections())
        .singleElement()
        .matches(each -> each.client().isEmpty());
  }

  @Test
  void onlyABrokerReportsAndOnlyTheAdministratorReads() {
    for (String header : Arrays.asList(null, client.header(), api.adminHeader)) {
      api.send("POST", ActivityReport.PATH, header, Api.JSON, report(1, 0).write().getBytes(UTF_8))
          .expect(401);
    }
    String owner =
        "Bearer "
            + api.admin("POST", "/owners", "{'name': 'all', 'subtrees': ['#']}").text("token");
    for (String route :
        List.of("/admin/v1/connections", "/admin/v1/refusals", "/admin/v1/expiries")) {
      api.send("GET", route, owner).expectError(403, "access_denied");
      api.send("GET", route, site.login.header()).expect(401);
      api.send("GET", route, client.header()).expect(401);
    }
  }

  @Test
  void aBrokersTextIsCutAndEscapedAndItsTimesAreNotInTheFuture() {
    site.send(
            api,
            report(1, 0, connection(1, name, "FILTER"))
                .write()
                .replace("FILTER", "a\\n\\u001b[2J\\u0000\\u202e" + "x".repeat(5000))
                .replace("1577836800000", "99999999999999"))
        .expect(200);

    LiveConnection shown = listed().connections().get(0);
    assertThat(shown.subscriptions())
        .singleElement()
        .asString()
        .startsWith("a\\u000a\\u001b[2J\\u0000\\u202ex")
        .endsWith("...")
        .hasSize(256);
    assertThat(shown.since()).isEqualTo(server.clock.peek());
  }

  @Test
  void aReportBeyondItsBoundsIsRefusedWhole() {
    String good = report(1, 0, connection(1, name, "f")).write();
    for (String bad :
        List.of(
            good.replace("\"f\"", "\"f\"" + ",\"f\"".repeat(16)),
            good.replace("exporter", "<b>"),
            good.replace("\"queued\":0", "\"queued\":-1"),
            good.replace("1577836800000", "9000000000000000000"),
            good.replace("\"closed\":[", "\"closed\":[1" + ",1".repeat(1000)),
            good.replace("\"version\":1", "\"version\":2"),
            report(
                    1,
                    0,
                    Collections.nCopies(501, connection(1, "")).toArray(ReportedConnection[]::new))
                .write())) {
      site.send(api, bad).expectError(400, "invalid_request");
    }
    assertThat(listed().brokers().get(0).reporting()).isFalse();
  }

  @Test
  void aBrokerHasBoundedRoomAndGetsBackWhatItFrees() {
    String[] filters = Collections.nCopies(16, "x".repeat(256)).toArray(String[]::new);
    for (long first = 0; first < 2000; first += 25) {
      site.tell(
          api,
          2000,
          LongStream.range(first, first + 25).mapToObj(id -> connection(id, "", filters)).toList());
    }
    int fit = 8_000_000 / (16 * 257 - 1 + "192.0.2.7".length());
    assertThat(listed().brokers())
        .extracting(BrokerWord::connected, BrokerWord::listed)
        .containsExactly(tuple(2000, fit));
    assertThat(rowsKept()).isEqualTo(fit);

    site.tell(api, 2000, List.of(connection(5000, name, filters)), 0L, 1L);
    assertThat(ReportingBroker.list(api, "client=" + name).total()).isOne();

    activity().sql("UPDATE reporter SET listed = 50000 WHERE name = ?").param(audience).update();
    int rows = rowsKept();
    site.tell(api, 2000, List.of(connection(5001, name)));
    assertThat(rowsKept()).isEqualTo(rows);
    assertThat(listed().total()).isEqualTo(50_000);
  }

  @Test
  void aClientThatHasFilledTheRoomGivesWayToOthers() {
    String hog = api.addClient(name + "-hog").name();
    server
        .database()
        .sql("INSERT INTO broker_client (audience, client_name) VALUES (?, ?)")
        .params(audience, hog)
        .update();
    String[] filters = Collections.nCopies(16, "x".repeat(256)).toArray(String[]::new);
    site.tell(api, 1, List.of(connection(0, name, filters)));
    for (long first = 1; first < 2000; first += 25) {
      site.tell(
          api,
          2000,
          LongStream.range(first, first + 25)
              .mapToObj(id -> connection(id, hog, filters))
              .toList());
    }
    int full = rowsKept();

    site.tell(api, 2002, List.of(connection(5000, name, filters), connection(5001, name, filters)));

    assertThat(ReportingBroker.list(api, "client=" + name).total()).isEqualTo(3);
    assertThat(listed().total()).isEqualTo(rowsKept()).isEqualTo(full).isLessThan(2000);
  }

  @Test
  void reportsAreLimitedInRate() {
    assertThat(
            IntStream.range(0, 3000)
                .mapToObj(i -> site.send(api, "{}").status())
                .anyMatch(status -> status == 429))
        .isTrue();
    assertThat(new ReportingBroker(broker.login()).tell(api, 0, List.of())).isTrue();
  }

  @Test
  void aReportNeitherWaitsForTheLedgerNorCountsAsACommit() {
    long commits =
        server.database().sql("SELECT commits FROM commit_count").query(Long.class).single();

    server
        .bean("ledger", Ledger.class)
        .rehearse(() -> site.tell(api, 1, List.of(connection(1, name))));

    assertThat(listed().total()).isOne();
    assertThat(server.database().sql("SELECT commits FROM commit_count").query(Long.class).single())
        .isEqualTo(commits);
  }

  @Test
  void aMisspeltNameOrCursorIsAnError() {
    for (String route : List.of("/connections", "/refusals", "/expiries")) {
      api.admin("GET", route + "?client=nobody").expectError(404, "not_found");
      api.admin("GET", route + "?broker=nowhere").expectError(404, "not_found");
      api.admin("GET", route + "?after=x").expectError(400, "invalid_request");
      api.admin("GET", route + "?limit=1001").expectError(400, "invalid_request");
    }
    api.admin("GET", "/refusals?source=x").expectError(400, "invalid_request");
    api.admin(
            "GET", "/refusals?after=" + Base64Url.encode("9000000000000000000\n\n".getBytes(UTF_8)))
        .expectError(400, "invalid_request");
  }

  @Test
  void tenThousandClientsAreListedExactly() {
    site.checkAFleet(server);
  }

  private int rowsKept() {
    return activity()
        .sql("SELECT COUNT(*) FROM live_connection WHERE audience = ?")
        .param(audience)
        .query(Integer.class)
        .single();
  }

  private static JdbcClient activity() {
    return server.bean("activityDatabase", ActivityDatabase.class).jdbc();
  }

  private static ActivityReport report(long run, long sequence, ReportedConnection... connections) {
    return new ActivityReport(
        run, sequence, connections.length, List.of(connections), List.of(), List.of(), List.of());
  }
}
