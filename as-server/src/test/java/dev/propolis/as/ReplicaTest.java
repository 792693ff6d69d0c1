package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jwt.SignedJWT;
import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.ReflectionUtils;

/** Two servers on one database, whose own defaults are the worst for them. */
@EnabledIf("dev.propolis.as.Postgres#isChosen")
class ReplicaTest {
  private static final TestClock CLOCK = new TestClock();

  @AutoClose private static TestServer one;
  @AutoClose private static TestServer two;
  private static RegisteredBroker broker;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    String alter = "ALTER DATABASE " + installation.postgres.name();
    Postgres.administer(alter + " SET synchronous_commit = off");
    Postgres.administer(alter + " SET default_transaction_isolation = 'repeatable read'");
    one = new TestServer(installation, CLOCK);
    two = new TestServer(installation, CLOCK);
    broker = one.api.addBroker("edge");
  }

  @Test
  void sessionsAreDurableAndCannotKeepTheLedger() {
    assertThat(
            Stream.of(
                    "synchronous_commit",
                    "transaction_isolation",
                    "idle_in_transaction_session_timeout")
                .map(name -> one.database().sql("SHOW " + name).query(String.class).single()))
        .containsExactly("on", "read committed", "20s");
  }

  @Test
  void aChangeAtOneWakesABrokerThatWaitsAtTheOther() throws Exception {
    Login client = one.api.known(one.api.addClient("woken"));
    long latest = two.api.feed(broker.login(), 0, 0).revision();
    // It has no end of its own, so only the change can answer it.
    Method next =
        Class.forName("dev.propolis.as.internal.feed.Polls")
            .getDeclaredMethod("next", String.class, long.class, Duration.class);
    next.setAccessible(true);
    Object polls = two.bean("polls", Object.class);
    Future<?> page =
        two.awaitFeedReading(
            () ->
                (Future<?>)
                    ReflectionUtils.invokeMethod(next, polls, "edge", latest, Duration.ofDays(1)));

    one.api.revoke(client).expect(200);

    assertThat(((FeedPage) page.get(1, TimeUnit.MINUTES)).clients())
        .singleElement()
        .matches(ClientAuthorization::revoked);
  }

  @Test
  void aRotationAtOneCountsAtTheOtherAtOnce() throws Exception {
    Login client = one.api.addClient("rotated");
    String before = keyId(two.api.token(client));

    one.api.admin("POST", "/keys/rotate").expect(200);

    assertThat(keyId(two.api.token(client)))
        .isNotEqualTo(before)
        .isEqualTo(keyId(one.api.token(client)));
  }

  @Test
  void aCodeThatIsSentToBothWorksOnce() {
    for (int round = 0; round < 5; round++) {
      String code = one.api.enrolmentCode(Map.of());
      CompletableFuture<Answer> first =
          CompletableFuture.supplyAsync(() -> one.api.register(code, Map.of()));

      assertThat(List.of(two.api.register(code, Map.of()).status(), first.join().status()))
          .containsExactlyInAnyOrder(201, 401);
    }
  }

  @Test
  void whatABrokerReportsToOneIsShownByTheOther() {
    Api api = one.api;
    api.admin(
            "PUT",
            "/brokers/edge/tee",
            Map.of("public_key", Base64Url.encode(Entropy.bytes(32)), "back_end", "simulator"))
        .expect(200);
    api.admin(
            "PUT",
            "/brokers/edge/stream-key",
            Map.of("public_key", SigningKey.generate().verifyingKey().toString()))
        .expect(200);
    api.protect("q/#", "sealed").expect(200);
    PolicyApi policy = new PolicyApi(api);
    policy.join(policy.role("sources"), PolicyApi.at(policy.client("source")));
    String sql =
        "CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 'q/in/+', time = 'ts'); SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(mi, 1);";
    String hash =
        api.admin(
                "POST",
                "/brokers/edge/queries",
                Map.of("name", "q", "sql", sql, "output_topic", "q/out", "role", "sources"))
            .expect(201)
            .text("manifest_hash");
    String report =
        Api.json(Map.of("queries", List.of(Map.of("manifest_hash", hash, "state", "running"))));

    api.send("POST", "/queries", broker.login().header(), Api.JSON, report.getBytes(UTF_8))
        .expect(200);

    assertThat(
            two.api.admin("GET", "/brokers/edge/queries/q").json().at("/broker/state").asString())
        .isEqualTo("running");
  }

  @Test
  void tenThousandConnectionsThatAreReportedToBothAreListedByBoth(@TempDir Path folder)
      throws Exception {
    Installation installation = new Installation(folder);
    try (TestServer first = new TestServer(installation, CLOCK);
        TestServer second = new TestServer(installation, CLOCK)) {
      new ReportingBroker(first.api.addBroker("edge").login()).checkAFleet(first, second);
    }
  }

  @Test
  void refusalsAtBothAreCountedTogether() {
    Login guess = new Login(one.api.addClient("guessed").name(), "wrong");
    List.of(one, two, one, two).parallelStream()
        .forEach(server -> server.api.token(guess).expect(401));

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                one.api
                        .admin("GET", "/refusals?client=guessed")
                        .json()
                        .at("/refusals/0/count")
                        .asInt(0)
                    == 4);
  }

  @Test
  void aTextWithNulIsTheCallersFault() {
    one.api
        .token(one.api.addClient("nul"), Map.of("audience", "a\0"))
        .expectError(400, "invalid_request");
    one.api.admin("GET", "/clients?after=%00").expectError(400, "invalid_request");
  }

  @Test
  void aReplicaThatLacksANewMasterKeyStoresNothingUnderItsOld(@TempDir Path folder)
      throws Exception {
    Installation installation = new Installation(folder);
    try (TestServer stale = new TestServer(installation, CLOCK)) {
      installation.setFile(
          "propolis.spare-master-key-file",
          Files.readString(Path.of(installation.get("propolis.master-key-file"))));
      installation.setFile("propolis.master-key-file", Installation.newMasterKey());
      try (TestServer fresh = new TestServer(installation, CLOCK)) {
        stale
            .api
            .admin("POST", "/brokers", "{'audience': 'late'}")
            .expectError(500, "server_error");

        fresh.api.addBroker("late");
      }
    }
  }

  private static String keyId(Answer answer) throws Exception {
    return SignedJWT.parse(answer.expect(200).text("access_token")).getHeader().getKeyID();
  }
}
