package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedTest extends PolicyFixture {
  @AutoClose("shutdown")
  private static final ExecutorService CALLERS = Executors.newCachedThreadPool();

  private Follower follower;

  @BeforeEach
  void follow() throws Exception {
    follower = new Follower(api, broker).catchUp();
  }

  @Test
  void everyKindOfChangeToAClientArrives() throws Exception {
    Login client = api.known(policy.client("all"));
    assertNextRules("all");
    String own = policy.rule(at(client), "deny pub a");
    assertNextRules("all", "deny pub a");
    policy.remove(own);
    assertNextRules("all");

    String role = policy.role("all");
    String group = policy.group("all");
    policy.rule(role, "allow sub b");
    String direct = policy.join(role, at(client));
    assertNextRules("all", "allow sub b");
    policy.remove(direct);
    assertNextRules("all");
    policy.join(group, at(client));
    String indirect = policy.join(group, role);
    assertNextRules("all", "allow sub b");
    policy.rule(role, "deny sub c/${{attr.w}}");
    assertNextRules("all", "allow sub b", "deny sub c/+");
    policy.set(client, "w", "3");
    assertNextRules("all", "allow sub b", "deny sub c/3");
    policy.remove(at(client) + "/attributes/w");
    assertNextRules("all", "allow sub b", "deny sub c/+");
    policy.remove(indirect);
    assertNextRules("all");

    policy.rule(at(client), "allow pub d");
    api.revoke(client).expect(200);
    assertNextRules("all");
    assertThat(follower.clients.get("all").revoked()).isTrue();
    assertThat(new Follower(api, broker).catchUp().clients).isEqualTo(follower.clients);
  }

  @Test
  void aChangeThatAltersNothingOrIsRefusedIsNoNews() throws Exception {
    Login client = api.known(api.addClient("still"));
    follower.catchUp();

    policy.set(client, "unused", "1");
    policy.tryRule(at(client), "allow pub ward/still", null).expect(409);
    api.token(client).expect(200);

    FeedPage page = follower.next(1);
    assertThat(page)
        .isEqualTo(new FeedPage(page.revision(), false, List.of(), List.of(), Optional.empty()));
  }

  @Test
  void aRightComesWithItsExpiryAndLimits() throws Exception {
    Login client = api.known(policy.client("limited"));
    Instant end = in(600);
    api.admin(
            "POST",
            at(client) + "/rules",
            Map.of(
                "effect",
                "allow",
                "action",
                "sub",
                "filter",
                "a",
                "expires_at",
                end.toString(),
                "max_qos",
                1,
                "share_groups",
                List.of("g")))
        .expect(201);

    assertThat(follower.catchUp().clients.get("limited").allowed())
        .containsExactly(
            new ClientAuthorization.Right(
                new Rule(
                    Action.SUBSCRIBE,
                    TopicFilter.of("a"),
                    Instant.EPOCH,
                    new Limits(1, true, Optional.of(Set.of("g")))),
                Optional.of(end)));
  }

  @Test
  void aBrokerThatWasAwayLearnsWhichRightRanOut() throws Exception {
    Login client = api.known(policy.client("lapsed"));
    Instant end = in(600);
    policy.rule(at(client), "allow pub a", end);
    policy.rule(at(client), "deny pub b", end);
    pass(601);

    assertNextRules("lapsed", "allow pub a");
    assertThat(follower.clients.get("lapsed").allowed().get(0).until()).contains(end);
  }

  @Test
  void topicSettingsComeWholeWhenTheyChangeAndAtTheStart() throws Exception {
    Protection sealed = new Protection(TopicFilter.of("ecg/#"), ProtectionLevel.SEALED);
    api.protect("ecg/#", "sealed").expect(200);
    assertThat(follower.next(0).topics())
        .contains(new TopicSettings(List.of(sealed), List.of(), List.of()));

    api.admin("PUT", "/retention", "{'filter': 'status/#', 'outlives_token': true}").expect(200);
    assertThat(follower.next(0).topics())
        .contains(
            new TopicSettings(List.of(sealed), List.of(TopicFilter.of("status/#")), List.of()));
    assertThat(follower.next(0).topics()).isEmpty();
    assertThat(api.feed(broker.login(), 0, 0).topics()).contains(follower.topics);
    api.admin("GET", "/retention")
        .expectJson("{'retention': [{'filter': 'status/#', 'outlives_token': true}]}");
    api.admin("PUT", "/retention", "{'filter': 'status/a', 'outlives_token': false}")
        .expectJson(
            "{'filter': 'status/a', 'outlives_token': false, 'still_kept_by': [{'filter': 'status/#', 'outlives_token': true}]}");

    api.admin("PUT", "/retention", "{'filter': 'status/#', 'outlives_token': false}").expect(200);
    assertThat(follower.next(0).topics())
        .contains(
            new TopicSettings(
                List.of(sealed),
                List.of(),
                List.of(TopicFilter.of("status/#"), TopicFilter.of("status/a"))));

    api.admin("POST", "/retention/remove", "{'filter': 'status/#'}")
        .expectJson(
            "{'filter': 'status/#', 'still_set_by': [{'filter': 'status/a', 'outlives_token': false}]}");
    api.admin("GET", "/retention")
        .expectJson("{'retention': [{'filter': 'status/a', 'outlives_token': false}]}");
    api.admin("POST", "/retention/remove", "{'filter': 'status/a'}").expect(200);
    api.protect("ecg/#", "plain").expect(200);
    assertThat(follower.next(0).topics())
        .contains(new TopicSettings(List.of(), List.of(), List.of()));
  }

  @Test
  void rulesThatDifferOnlyInTheirExpiryCannotSwellTheFeed() {
    String role = policy.role("swollen");
    String member = PolicyApi.at(policy.client("swollen"));
    // A token has these as one rule.
    server
        .database()
        .sql(
            """
        INSERT INTO policy_rule (role_name, effect, permission, topic_filter, max_qos, may_retain, expires_at)
        SELECT 'swollen', 'allow', 'pub', REPEAT('x', 960), 2, TRUE, CAST(? AS TIMESTAMP WITH TIME ZONE) + X * INTERVAL '1' DAY
        FROM
        """
                + TestServer.numbers(256))
        .param(in(3600).atOffset(ZoneOffset.UTC))
        .update();
    policy.join(role, member);

    assertThat(
            policy
                .tryRule(role, "allow pub " + "x".repeat(960), in(3600))
                .expectError(409, "conflict"))
        .contains("of the feed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kept_retained", "ended_retained"})
  void topicSettingsAreBounded(String table) {
    server
        .database()
        .sql(
            "INSERT INTO "
                + table
                + " SELECT LPAD(CAST(X AS VARCHAR), 1024, 'k') FROM "
                + TestServer.numbers(1024))
        .update();
    try {
      assertThat(api.protect("one/more", "sealed").expectError(409, "conflict"))
          .contains("1048576 bytes");
    } finally {
      server.database().sql("DELETE FROM " + table).update();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'filter': 'a'}",
        "{'filter': 'a', 'outlives_token': 'true'}",
        "{'filter': 'a/${{clientid}}', 'outlives_token': true}"
      })
  void refusesABadRetentionSetting(String body) {
    api.admin("PUT", "/retention", body).expectError(400, "invalid_request");
  }

  @Test
  void tokensAndChangesShareOneOrderWhileTheClockStandsOrGoesBack() throws Exception {
    Login client = api.known(api.addClient("ordered"));
    pass(60);
    long before = api.verifyToken(api.token(client), broker, server.clock).revision();
    assertThat(before).isEqualTo(server.clock.peek().toEpochMilli());
    pass(-30);
    policy.rule(at(client), "deny pub x");
    long change = follower.catchUp().clients.get("ordered").revision();
    long after = api.verifyToken(api.token(client), broker, server.clock).revision();

    assertThat(List.of(change, after)).containsExactly(before + 1, before + 2);
    pass(30);
  }

  @Test
  void aWaitingRequestIsAnsweredByTheNextChange() throws Exception {
    Future<FeedPage> waiting =
        server.awaitFeedReading(() -> CALLERS.submit(() -> follower.next(25)));

    api.known(api.addClient("awaited"));

    assertThat(waiting.get(20, TimeUnit.SECONDS).clients())
        .extracting(ClientAuthorization::client)
        .containsExactly("awaited");
  }

  @Test
  void aBrokerCannotPileUpWaitingRequests() throws Exception {
    List<Future<FeedPage>> polls = new ArrayList<>();
    for (int i = 0; i < 9; i++) {
      polls.add(
          server.awaitFeedReading(
              () -> CALLERS.submit(() -> api.feed(broker.login(), follower.revision, 25))));
    }

    assertThat(polls.remove(0).get(20, TimeUnit.SECONDS).clients()).isEmpty();
    api.known(api.addClient("for-the-rest"));
    for (Future<FeedPage> poll : polls) {
      assertThat(poll.get().clients()).hasSize(1);
    }
  }

  @Test
  void aStoppingServerAnswersWaitingRequests(@TempDir Path folder) throws Exception {
    Future<FeedPage> waiting;
    try (TestServer other = new TestServer(folder)) {
      Login edge = other.api.addBroker("edge").login();
      other.api.known(other.api.addClient("a"));
      long latest = other.api.feed(edge, 0, 0).revision();
      waiting =
          other.awaitFeedReading(() -> CALLERS.submit(() -> other.api.feed(edge, latest, 25)));
      CALLERS.submit(other::close).get(20, TimeUnit.SECONDS);
    }
    assertThat(waiting.get().clients()).isEmpty();
  }

  @Test
  void concurrentChangesAreNeverSkipped() throws Exception {
    List<Future<?>> writers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      String prefix = "racer" + i + "-";
      writers.add(
          CALLERS.submit(
              () -> {
                // One change for each client, so that no later one can make up for a lost one.
                for (int n = 0; n < 15; n++) {
                  api.known(api.addClient(prefix + n));
                }
              }));
    }
    while (!writers.stream().allMatch(Future::isDone)) {
      follower.next(0);
    }
    for (Future<?> writer : writers) {
      writer.get();
    }

    assertThat(follower.catchUp().clients.keySet())
        .filteredOn(name -> name.startsWith("racer"))
        .hasSize(60);
  }

  @Test
  void aReaderFromTheFutureStartsAgain() throws Exception {
    api.known(api.addClient("restored"));

    FeedPage page = api.feed(broker.login(), follower.revision + 1_000_000_000, 25);

    assertThat(page).isEqualTo(api.feed(broker.login(), 0, 0));
  }

  @Test
  void onlyABrokerReadsItAndOnlyWithNumbers() {
    for (String header : Arrays.asList(null, api.addClient("curious").header(), api.adminHeader)) {
      api.send("GET", "/feed", header).expectError(401, "invalid_client");
    }
    for (String query : List.of("after=-1", "after=x", "wait=1.5", "after=1&after=2")) {
      api.send("GET", "/feed?" + query, broker.login().header())
          .expectError(400, "invalid_request");
    }
  }

  private void assertNextRules(String client, String... rules) throws Exception {
    assertThat(follower.next(0).clients())
        .extracting(ClientAuthorization::client)
        .containsExactly(client);
    assertThat(follower.rulesOf(client)).containsExactly(rules);
  }
}
