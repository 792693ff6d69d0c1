package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.propolis.adminapi.internal.ActivityApi.RecentRefusal;
import dev.propolis.adminapi.internal.ActivityApi.RefusalPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.as.Api.Login;
import dev.propolis.as.internal.store.ActivityDatabase;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.stream.SourceHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class RefusalsTest extends PolicyFixture {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final ReportingBroker edge = new ReportingBroker(broker.login());

  @BeforeEach
  void forgetEarlierOnes() {
    pass(Duration.ofDays(7).toSeconds());
  }

  private static RefusalPage page(String query) {
    return AdminJson.MAPPER.readValue(
        api.admin("GET", "/refusals?" + query).expect(200).body(), RefusalPage.class);
  }

  private static List<RecentRefusal> listed(String query) {
    return page("limit=1000&" + query).refusals();
  }

  /** The server notes its own refusals after the answer. */
  private static List<RecentRefusal> awaitCount(String query, long times) {
    return await()
        .atMost(PATIENCE)
        .until(
            () -> listed(query),
            all -> all.stream().mapToLong(RecentRefusal::count).sum() == times);
  }

  private static ReportedRefusal refusal(String client, String clientId, String topic) {
    return new ReportedRefusal(
        "publish_refused", client, clientId, topic, "out_of_scope", "no", 1, server.clock.peek());
  }

  private static Answer report(String header, List<ReportedRefusal> refusals) {
    return api.send(
        "POST",
        ReportedRefusal.CLIENT_PATH,
        header,
        Api.JSON,
        Api.json(ReportedRefusal.toClientReport(refusals)).getBytes(UTF_8));
  }

  @Test
  void guessesAtASecretMakeOneRowAndLinesWithTheName() {
    api.addClient("guessed");
    try (LogLines log = new LogLines(LogLines.AUDIT)) {
      IntStream.range(0, 20)
          .forEach(i -> api.token(new Login("guessed", "guess-" + i)).expect(401));

      Instant now = server.clock.peek();
      assertThat(awaitCount("client=guessed", 20))
          .containsExactly(
              new RecentRefusal(
                  RefusalSource.SERVER,
                  Optional.empty(),
                  Optional.of("guessed"),
                  Optional.empty(),
                  "token_refused",
                  Optional.empty(),
                  "wrong_secret",
                  "The secret is not this client's.",
                  Optional.of("127.0.0.1"),
                  20,
                  now,
                  now));
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  log.all()
                      .toString()
                      .contains("\"cause\":\"wrong_secret\",\"client\":\"guessed\""));
      assertThat(log.all().toString()).doesNotContain("guess-");
    }
  }

  @Test
  void unknownNamesMakeOneRowAndAreKeptNowhere() {
    try (LogLines log = new LogLines(LogLines.AUDIT)) {
      IntStream.range(0, 20).forEach(i -> api.token(new Login("a-secret-" + i, "x")).expect(401));

      assertThat(awaitCount("", 20))
          .extracting(RecentRefusal::client, RecentRefusal::reason)
          .containsExactly(tuple(Optional.empty(), "unknown_client"));
      assertThat(log.all() + page("").toString()).doesNotContain("a-secret");
    }
  }

  @Test
  void eachCauseAtTheServerIsNamed() {
    Login revoked = api.addClient("revoked");
    Login retired = api.addClient("retired");
    Login expired = api.addClient("expired");
    Login greedy = api.addClient("greedy");
    api.revoke(revoked).expect(200);
    api.admin("POST", "/clients/retired/retire").expect(200);
    server
        .database()
        .sql("UPDATE client SET secret_expires_at = created_at WHERE name = 'expired'")
        .update();

    Stream.of(revoked, retired, expired).forEach(each -> api.token(each).expect(401));
    api.token(greedy, Map.of("audience", "nowhere")).expect(400);
    api.send("POST", "/token", null).expect(401);

    assertThat(awaitCount("source=server", 5))
        .extracting(
            each ->
                each.client().orElse("")
                    + " "
                    + each.reason()
                    + " "
                    + each.cause().substring(0, 18))
        .containsExactlyInAnyOrder(
            "revoked client_revoked The client is revo",
            "retired client_retired The client is reti",
            "expired invalid_client The secret expired",
            "greedy invalid_request The audience is no",
            " no_credentials The request has no");
  }

  @Test
  void whatADescriptionQuotesIsLeftOut() {
    Login client = api.addClient("careless");

    assertThat(
            api.send(
                    "POST",
                    SourceHistory.START_PATH,
                    client.header(),
                    Api.JSON,
                    Api.json(Map.of("filter", "#/" + client.secret())).getBytes(UTF_8))
                .expect(400)
                .body())
        .contains(client.secret());

    assertThat(awaitCount("client=careless", 1).get(0).cause())
        .contains("is refused")
        .doesNotContain(client.secret());
  }

  @Test
  void aBrokersRefusalsAreItsWordAndNameOnlyRegisteredClients() {
    api.addClient("never-came");
    edge.refuse(
        api, List.of(refusal("", "never-came:1", "a"), refusal("invented", "invented", "b")));
    pass(5);
    edge.refuse(api, List.of(refusal("", "never-came:1", "a")));

    assertThat(listed("broker=edge"))
        .extracting(
            RecentRefusal::source,
            RecentRefusal::client,
            RecentRefusal::count,
            each -> Duration.between(each.firstAt(), each.lastAt()).toSeconds())
        .containsExactly(
            tuple(RefusalSource.BROKER, Optional.of("never-came"), 2L, 5L),
            tuple(RefusalSource.BROKER, Optional.empty(), 1L, 0L));
    assertThat(listed("source=server")).isEmpty();
  }

  @Test
  void aTimeInTheFutureDoesNotStayOnTop() {
    edge.refuse(api, List.of(new ReportedRefusal("e", "", "x", "", "r", "", 1, in(9999))));

    assertThat(listed("").get(0).lastAt()).isEqualTo(server.clock.peek());
  }

  @Test
  void aClientReportsOnlyAsItselfAndWithinBounds() {
    Login client = api.addClient("reporter");
    api.addClient("blamed");

    report(client.header(), List.of(refusal("blamed", "", "a\nb"))).expect(200);

    assertThat(listed(""))
        .extracting(
            RecentRefusal::source,
            RecentRefusal::client,
            RecentRefusal::broker,
            RecentRefusal::topic)
        .containsExactly(
            tuple(
                RefusalSource.CLIENT,
                Optional.of("reporter"),
                Optional.of("edge"),
                Optional.of("a\\u000ab")));
    report(client.header(), Collections.nCopies(11, refusal("", "", "t")))
        .expectError(400, "invalid_request");
    report(broker.login().header(), List.of()).expect(401);
    assertThat(
            IntStream.range(0, 300)
                .anyMatch(i -> report(client.header(), List.of()).status() == 429))
        .isTrue();
    assertThat(listed("")).hasSize(1);
  }

  @Test
  void aNoisyClientOrStrangerPushesNobodyElseOut() {
    api.addClient("quiet");
    api.addClient("noisy");
    edge.refuse(api, List.of(refusal("quiet", "quiet", "t")));
    for (int round = 0; round < 3; round++) {
      pass(1);
      String prefix = round + "/";
      edge.refuse(
          api,
          IntStream.range(0, 100)
              .mapToObj(i -> refusal(i % 2 == 0 ? "noisy" : "", prefix + i, prefix + i))
              .toList());
    }

    assertThat(listed("client=quiet")).hasSize(1);
    assertThat(listed("client=noisy"))
        .hasSize(20)
        .allMatch(each -> each.topic().orElseThrow().startsWith("2/"));
    assertThat(listed("")).hasSize(121);

    List<RecentRefusal> paged = new ArrayList<>();
    for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
      RefusalPage page = page("limit=30&after=" + after.get());
      paged.addAll(page.refusals());
      after = page.nextAfter();
    }
    assertThat(paged).isEqualTo(listed(""));
  }

  @Test
  void aStrangerWhoConnectsUnderAClientsNamePushesNoneOfItsRefusalsOut() {
    api.addClient("claimed");
    edge.refuse(api, List.of(refusal("claimed", "claimed", "t")));
    pass(1);

    edge.refuse(
        api,
        IntStream.range(0, 30)
            .mapToObj(
                i ->
                    new ReportedRefusal(
                        "connect_refused",
                        "claimed",
                        "claimed:" + i,
                        "",
                        "no_token",
                        "no",
                        1,
                        server.clock.peek()))
            .toList());

    assertThat(listed("client=claimed"))
        .extracting(RecentRefusal::event, RecentRefusal::clientId, RecentRefusal::count)
        .containsExactly(
            tuple("connect_refused", Optional.of("claimed:29"), 30L),
            tuple("publish_refused", Optional.of("claimed"), 1L));
  }

  @Test
  void aBrokerThatFillsItsRoomPushesOutOnlyItsOwn() {
    Login client = api.addClient("bystander");
    report(client.header(), List.of(refusal("", "", "t"))).expect(200);
    edge.refuse(api, List.of(refusal("bystander", "", "oldest")));
    assertThat(listed("client=bystander")).hasSize(2);
    pass(1);
    JdbcClient activity = server.bean("activityDatabase", ActivityDatabase.class).jdbc();
    activity
        .sql(
            "INSERT INTO recent_refusal SELECT CAST(X AS VARCHAR), 'edge', 'BROKER', 'edge', 'c' || X, '', 'e', '', 'r', '', '', 1, CAST(:now AS TIMESTAMP WITH TIME ZONE), CAST(:now AS TIMESTAMP WITH TIME ZONE) FROM "
                + TestServer.numbers(5000))
        .param("now", Columns.timestamp(server.clock.peek()))
        .update();

    edge.refuse(api, List.of(refusal("", "one more", "")));

    assertThat(
            activity
                .sql("SELECT COUNT(*) FROM recent_refusal WHERE reporter = 'edge'")
                .query(Integer.class)
                .single())
        .isEqualTo(5000);
    assertThat(listed("client=bystander"))
        .extracting(RecentRefusal::source)
        .containsExactly(RefusalSource.CLIENT);
  }
}
