package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class QueryTest extends PolicyFixture {
  private static final String QUERIES = "/brokers/edge/queries";
  private static final String SQL =
      """
      CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 'in/+', time = 'ts');
      SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(mi, 1);
      """;

  private static VerifyingKey taKey;
  private static int count;

  private String name;
  private String role;
  private Login source;

  @BeforeAll
  static void enrol() {
    api.admin(
            "PUT",
            "/brokers/edge/tee",
            Map.of("public_key", Base64Url.encode(Entropy.bytes(32)), "back_end", "simulator"))
        .expect(200);
    taKey = SigningKey.generate().verifyingKey();
    enrol("edge", taKey, false).expect(200);
    api.protect("in/#", "sealed").expect(200);
    api.protect("out/#", "sealed").expect(200);
  }

  @BeforeEach
  void addARoleWithOneClient() {
    name = "q" + ++count;
    role = policy.role(name);
    source = policy.client(name + "-a");
    policy.join(role, PolicyApi.at(source));
    toNextMinute();
  }

  @AfterEach
  void withdraw() {
    api.admin("DELETE", QUERIES + "/" + name);
  }

  @Test
  void brokerGetsASignedManifestMembershipAndAGrantForJustThatQuery() throws Exception {
    Instant deployedAt = deploy().expect(201).instant("deployed_at");
    pass(5);

    Answer fetched = fetch(0).expect(200);

    Manifest manifest = Manifest.verify(fetched.bytes("manifest"), api.root()).get();
    assertThat(manifest.deployment())
        .isEqualTo(new Deployment(name, "edge", taKey, "out/" + name, 0, Duration.ZERO));
    assertThat(manifest.sql()).isEqualTo(SQL);
    assertThat(membershipsIn(fetched))
        .singleElement()
        .satisfies(
            first -> {
              assertThat(first.from()).isZero();
              assertThat(first.sources())
                  .containsExactly(new Membership.Source(0, 0, source.name()));
            });
    Grant grant = SignedGrant.parse(fetched.bytes("grant")).verify(api.root()).get();
    assertThat(grant.principal()).isEqualTo(name + "@stream");
    assertThat(grant.publicKey()).isEqualTo(taKey);
    assertThat(grant.expiresAt()).isEqualTo(server.clock.peek().plusSeconds(3600));
    assertThat(PolicyApi.words(grant.policy()))
        .containsExactly("allow sub in/+", "allow pub out/" + name);
    assertThat(grant.policy().allowed()).extracting(Rule::since).containsOnly(deployedAt);
  }

  @Test
  void changesOfARoleAreSignedTogetherShortlyBeforeTheNextWindow() throws Exception {
    deploy().expect(201);
    pass(1);
    String group = policy.group(name);
    policy.join(group, role);
    policy.join(group, PolicyApi.at(policy.client(name + "-b")));
    assertThat(membershipsIn(fetch(1))).isEmpty();
    api.revoke(source).expect(200);

    Instant now = pass(40);
    List<Membership> second = membershipsIn(fetch(1));
    policy.join(role, PolicyApi.at(policy.client(name + "-c")));

    assertThat(second)
        .singleElement()
        .satisfies(
            next -> {
              assertThat(next.from()).isEqualTo(now.plusSeconds(19).toEpochMilli());
              assertThat(next.sources()).containsExactly(new Membership.Source(1, 0, name + "-b"));
            });
    assertThat(membershipsIn(fetch(0)))
        .as("from the one in force")
        .extracting(Membership::version)
        .containsExactly(1, 2);
    pass(60);
    assertThat(membershipsIn(fetch(0))).extracting(Membership::version).containsExactly(2, 3);
  }

  @Test
  void aTableIsNeededAtFirstAndEachLaterOneIsSignedAtOnceForTheSameSources() throws Exception {
    String sql =
        SQL.replace("SELECT", "CREATE TABLE t (k INT PRIMARY KEY); SELECT")
            .replace("FROM s", "FROM s JOIN t ON k = v");
    Map<String, Object> request =
        new HashMap<>(
            Map.of("name", name, "sql", sql, "output_topic", "out/" + name, "role", name));
    assertThat(api.admin("POST", QUERIES, request).expect(400).body())
        .contains("needs the rows of its table");
    request.put("table", tableOf("1").get("columns"));
    api.admin("POST", QUERIES, request).expect(201);
    String route = QUERIES + "/" + name + "/table";

    assertThat(api.admin("PUT", route, tableOf("7", "7")).expect(400).body())
        .contains("row 2 has the key of an earlier row");
    api.admin("PUT", route, tableOf("7", "8")).expect(200);

    Login consumer = api.addClient(name + "-reader", List.of(), List.of("out/#"));
    List<Membership> versions = membershipsIn(describe(consumer, name));
    assertThat(versions)
        .map(each -> each.table().length())
        .containsExactly(32 + 8 + 16, 32 + 16 + 16);
    assertThat(versions.get(1).sources()).isEqualTo(versions.get(0).sources());
    assertThat(versions.get(1).from()).isZero();
  }

  private static Map<String, Object> tableOf(String... keys) {
    return Map.of("columns", List.of(Map.of("name", "k", "values", List.of(keys))));
  }

  @Test
  void consumerLearnsOfAChangeThatTheBrokerNeverAskedFor() throws Exception {
    deploy().expect(201);
    Login consumer = api.addClient(name + "-reader", List.of(), List.of("out/#"));
    policy.join(role, PolicyApi.at(policy.client(name + "-b")));
    pass(45);

    Answer described = describe(consumer, name);

    assertThat(membershipsIn(described))
        .extracting(each -> each.sources().size())
        .containsExactly(1, 2);
    assertThat(described.text("root_key")).isEqualTo(api.root().toString());
    assertThat(described.json().has("grant")).isFalse();
  }

  @Test
  void brokerCannotHideAChangeByNeverAskingShortlyBeforeAWindow() throws Exception {
    deploy().expect(201);
    Login consumer = api.addClient(name + "-reader", List.of(), List.of("out/#"));
    policy.join(role, PolicyApi.at(policy.client(name + "-b")));

    // A consumer asks when a result comes, which is just after a window has started.
    Instant now = pass(61);

    assertThat(membershipsIn(describe(consumer, name)))
        .extracting(Membership::from)
        .containsExactly(0L, now.plusSeconds(59).toEpochMilli());
  }

  @Test
  void changeWaitsForOthersWhileTheBrokerAsksBeforeEachWindow() throws Exception {
    deploy().expect(201);
    pass(45);
    post(broker.login(), "/queries", Map.of()).expect(200);
    pass(16);

    policy.join(role, PolicyApi.at(policy.client(name + "-b")));

    assertThat(membershipsIn(fetch(1))).isEmpty();
  }

  @Test
  void onlyThoseWhoMaySubscribeToTheResultsLearnThatAQueryExists() {
    deploy().expect(201);
    Login denied = api.addClient(name + "-denied", List.of(), List.of("out/#"));
    policy.rule(PolicyApi.at(denied), "deny sub out/" + name);

    String unknown = describe(denied, "nothing").expectError(400, "invalid_request");

    assertThat(describe(denied, name).expectError(400, "invalid_request")).isEqualTo(unknown);
    assertThat(describe(source, name).expectError(400, "invalid_request")).isEqualTo(unknown);
    describe(broker.login(), name).expect(401);
    post(source, "/queries", Map.of()).expect(401);
    post(source, "/queries/" + name, Map.of()).expect(401);
  }

  @Test
  void brokerSeesNoOtherBrokersQueryAndNeedsItsOwnEnrolment() throws Exception {
    deploy().expect(201);
    Login other = api.addBroker("other").login();

    post(other, "/queries", Map.of()).expectJson("{'queries':[]}");
    post(other, "/queries/" + name, Map.of()).expectError(404, "not_found");
    assertThat(enrol("other", taKey, false).expectError(409, "conflict")).contains("no relay");
    assertThat(api.admin("POST", "/brokers/other/queries", request()).expectError(409, "conflict"))
        .contains("no stream TA");
  }

  @Test
  void withdrawnQueryGetsNoFurtherGrantAndFreesItsRole() {
    deploy().expect(201);
    policy.remove(role + PolicyApi.at(source));
    assertThat(api.admin("DELETE", role).expectError(409, "conflict")).contains("query '" + name);

    api.admin("DELETE", QUERIES + "/" + name).expect(200);

    fetch(0).expectError(404, "not_found");
    post(broker.login(), "/queries", Map.of()).expectJson("{'queries':[]}");
    policy.remove(role);
  }

  @Test
  void grantEndsWithTheSealOnTheOutputTopic() {
    api.protect(name, "sealed").expect(200);
    deploy("output_topic", name).expect(201);

    assertThat(api.protect(name, "plain").expect(200).json().at("/stops_queries/0/name").asString())
        .isEqualTo(name);

    assertThat(api.admin("GET", QUERIES + "/" + name).text("stopped")).contains(name);
    assertThat(fetch(0).expectError(409, "conflict")).contains("no sealed filter covers");
  }

  @Test
  void newStreamKeyMustBeAskedForAndHasTheQuerySignedAnew() throws Exception {
    deploy().expect(201);
    VerifyingKey next = SigningKey.generate().verifyingKey();
    enrol("edge", next, false).expectError(409, "conflict");

    enrol("edge", next, true).expect(200);
    taKey = next;

    assertThat(Manifest.verify(fetch(0).bytes("manifest"), api.root()).get().deployment().taKey())
        .isEqualTo(next);
    assertThat(membershipsIn(fetch(0))).extracting(Membership::version).containsExactly(1);
  }

  @Test
  void newStreamKeyDoesNotLetAHostRunPastWindowsOverOtherSources() throws Exception {
    policy.join(role, PolicyApi.at(policy.client(name + "-b")));
    deploy().expect(201);
    api.revoke(source).expect(200);
    pass(45);
    Membership without = membershipsIn(fetch(1)).get(0);
    pass(140);
    policy.join(role, PolicyApi.at(policy.client(name + "-c")));

    taKey = SigningKey.generate().verifyingKey();
    enrol("edge", taKey, true).expect(200);

    Membership first = membershipsIn(fetch(0)).get(0);
    assertThat(first.from()).isEqualTo(without.from() + 120_000);
    assertThat(first.sources()).isEqualTo(without.sources());
    pass(30);
    assertThat(membershipsIn(fetch(1)))
        .extracting(each -> each.sources().size())
        .containsExactly(2);
  }

  @Test
  void nameAndOutputTopicBelongToOneQueryUnlessItIsReplaced() {
    String first = deploy().expect(201).text("manifest_hash");

    assertThat(deploy().expectError(409, "conflict")).contains("already deployed");
    assertThat(deploy("name", "twin").expectError(409, "conflict")).contains("output topic");
    deploy("replace", true, "output_topic", "open").expectError(409, "conflict");
    assertThat(api.admin("GET", QUERIES + "/" + name).text("manifest_hash")).isEqualTo(first);
    assertThat(
            deploy("replace", true, "min_sources", 1, "silence_ms", 0)
                .expect(201)
                .text("manifest_hash"))
        .isNotEqualTo(first);
  }

  @Test
  void operatorSeesWhatTheBrokerSaysUntilThatIsOld() {
    String hash = deploy().expect(201).text("manifest_hash");

    report(Map.of("manifest_hash", hash, "state", "failed", "cause", "no\nroom"));

    assertThat(api.admin("GET", QUERIES).json().at("/queries/0/broker/cause").stringValue())
        .startsWith("no")
        .endsWith("room")
        .doesNotContain("\n");
    pass(30);
    assertThat(api.admin("GET", QUERIES).json().at("/queries/0/broker").isNull()).isTrue();
  }

  @Test
  void operatorIsToldHowLongAWindowWaitsAndWhetherItsRowsAreOfOneSourceEach() {
    assertThat(deploy().expect(201).json().toString())
        .contains("\"wait_ms\":60000", "\"partitioned\":false");
    assertThat(
            deploy(
                    "replace",
                    true,
                    "silence_ms",
                    5000,
                    "sql",
                    SQL.replace("GROUP BY", "GROUP BY SOURCE(),"))
                .expect(201)
                .json()
                .toString())
        .contains("\"wait_ms\":5000", "\"partitioned\":true");
  }

  @Test
  void sourceLearnsWhereItsLastRunOnAnyTopicOfTheStreamHasStopped() {
    deploy().expect(201);
    pass(1);
    Login sender = api.addClient(name + "-sender", List.of("in/#"), List.of());
    String position = Base64Url.encode(SourcePosition.BEFORE_ALL.toByteArray());

    start(sender, "in/a", 1).expectJson("{'past':'none','unread':true}");
    start(sender, "in/a", 1).expectJson("{'past':'none','unread':true}");
    start(sender, "in/a", 2).expectJson("{'past':'unfinished','unread':false}");
    stop(sender, "in/a", 1, position).expect(200);
    start(sender, "in/a", 3).expectJson("{'past':'unfinished','unread':false}");
    stop(sender, "in/a", 3, position).expect(200);

    start(sender, "in/b", 4)
        .expectJson("{'past':'stopped','position':'" + position + "','unread':false}");
    start(sender, "in/other/stream", 5).expectJson("{'past':'none','unread':true}");
  }

  @Test
  void tokenNamesTheStreamsOfItsRolesAndTheOutputsThatItMayRead() {
    String hash = deploy().expect(201).text("manifest_hash");
    Login reader = api.addClient(name + "-reader", List.of("in/#"), List.of("out/#"));
    Login stranger = api.addClient(name + "-stranger", List.of("in/#"), List.of("in/#"));
    String streams =
        "{'outputs':[],'streams':[{'query':'%s','filter':'in/+','size':60000,'period':60000,'lateness':0,'time_column':true}]}"
            .formatted(hash);

    post(source, "/source/queries", Map.of("audience", "edge")).expectJson(streams);

    assertThat(queriesInTokenOf(source))
        .isEqualTo(post(source, "/source/queries", Map.of("audience", "edge")).json());
    assertThat(queriesInTokenOf(reader).required("streams")).isEmpty();
    assertThat(queriesInTokenOf(reader).at("/outputs/0/name").asString()).isEqualTo(name);
    assertThat(queriesInTokenOf(stranger).isMissingNode()).isTrue();
    post(broker.login(), "/source/queries", Map.of("audience", "edge")).expect(401);
  }

  @Test
  void runOfOrdinaryMessagesIsRecordedByItsFilterAndFollowsBatchesOnIt() {
    deploy().expect(201);
    pass(1);
    Login sender = api.addClient(name + "-sender", List.of("in/#"), List.of());
    policy.join(role, PolicyApi.at(sender));
    String position = Base64Url.encode(SourcePosition.BEFORE_ALL.toByteArray());
    start(sender, "in/a", 1).expect(200);

    // A patient caller takes nobody's place.
    startOnFilter(sender, "in/+", 2).expectJson("{'past':'unfinished','unread':false}");
    stop(sender, "in/a", 1, position).expect(200);
    startOnFilter(sender, "in/+", 2)
        .expectJson("{'past':'stopped','position':'" + position + "','unread':false}");

    start(sender, "in/b", 3).expectJson("{'past':'unfinished','unread':false}");
    startOnFilter(source, "in/+", 4).expectJson("{'past':'none','unread':true}");
    startOnFilter(source, "out/+", 5).expectJson("{'past':'unfinished','unread':false}");
    startOnFilter(source, "in/#/a", 6).expect(400);
  }

  private static JsonNode queriesInTokenOf(Login client) {
    return api.token(
            client,
            Map.of(
                "audience",
                "edge",
                "propolis_key_claim",
                Api.keyClaim(client, SigningKey.generate())))
        .expect(200)
        .json()
        .path("propolis_queries");
  }

  private static Answer startOnFilter(Login caller, String filter, int run) {
    return post(
        caller,
        "/source/start",
        Map.of("filter", filter, "audience", "edge", "run", runId(run), "patient", true));
  }

  @Test
  void sourceLearnsNothingOfAnothersRunsOrOfTopicsThatItMayNotPublishOn() {
    Login sender = api.addClient(name + "-sender", List.of("in/#"), List.of());
    Login other = api.addClient(name + "-other", List.of("in/a"), List.of());
    policy.join(role, PolicyApi.at(other));
    String hash = deploy().expect(201).text("manifest_hash");
    report(Map.of("manifest_hash", hash, "state", "running", "live", true));
    start(sender, "in/a", 1).expect(200);

    start(other, "in/a", 2).expectJson("{'past':'none','unread':true}");
    start(other, "in/b", 3).expectJson("{'past':'unfinished','unread':false}");
    post(other, "/source/live", Map.of("topic", "in/a", "audience", "edge"))
        .expectJson("{'live':true}");
    post(other, "/source/live", Map.of("topic", "in/b", "audience", "edge"))
        .expectJson("{'live':false}");
    post(sender, "/source/live", Map.of("topic", "in/a", "audience", "edge"))
        .expectJson("{'live':false}");
    start(broker.login(), "in/a", 4).expect(401);
    assertThat(start(other, "in/#", 5).expectError(400, "invalid_request")).contains("topic");
    assertThat(stop(other, "in/a", 2, "AAAA").expectError(400, "invalid_request"))
        .contains("position");
  }

  static Stream<Arguments> badDeployments() {
    return Stream.of(
        Arguments.of(400, "line 2", new Object[] {"sql", SQL.replace("SUM(v)", "SUM(w)")}),
        Arguments.of(409, "covers 'open/+'", new Object[] {"sql", SQL.replace("in/+", "open/+")}),
        Arguments.of(409, "covers 'open'", new Object[] {"output_topic", "open"}),
        Arguments.of(400, "wildcards", new Object[] {"output_topic", "out/#"}),
        Arguments.of(400, "needs a role", new Object[] {"role", null}),
        Arguments.of(404, "no role", new Object[] {"role", "nobody"}),
        Arguments.of(400, "57", new Object[] {"name", "n".repeat(58)}),
        Arguments.of(400, "silence_ms", new Object[] {"silence_ms", 0}),
        Arguments.of(409, "below the minimum", new Object[] {"min_sources", 2, "silence_ms", 0}));
  }

  @ParameterizedTest
  @MethodSource("badDeployments")
  void badDeploymentIsRefusedWithItsCauseAndLeavesNothing(
      int status, String cause, Object[] members) {
    assertThat(deploy(members).expect(status).text("error_description")).contains(cause);

    api.admin("GET", QUERIES).expectJson("{'queries':[]}");
  }

  @Test
  void noClientCanHaveAQuerysName() {
    assertThat(
            api.admin("POST", "/clients", Map.of("name", "q@stream"))
                .expectError(400, "invalid_request"))
        .contains("belongs to a query");
    api.admin("POST", "/enrolments", Map.of("name", "q@stream"))
        .expectError(400, "invalid_request");
  }

  private static void toNextMinute() {
    Instant now = server.clock.peek();
    server.clock.advance(
        Duration.between(now, now.truncatedTo(ChronoUnit.MINUTES).plusSeconds(60)));
  }

  private static Answer enrol(String audience, VerifyingKey key, boolean replace) {
    return api.admin(
        "PUT",
        "/brokers/" + audience + "/stream-key",
        Map.of("public_key", key.toString(), "replace", replace));
  }

  private Map<String, Object> request() {
    return new HashMap<>(
        Map.of("name", name, "sql", SQL, "output_topic", "out/" + name, "role", name));
  }

  /** {@code members} has names and values in turn. */
  private Answer deploy(Object... members) {
    Map<String, Object> request = request();
    for (int i = 0; i < members.length; i += 2) {
      request.put((String) members[i], members[i + 1]);
    }
    return api.admin("POST", QUERIES, request);
  }

  private Answer fetch(int after) {
    return post(broker.login(), "/queries/" + name, Map.of("after", after));
  }

  private static Answer start(Login caller, String topic, int run) {
    return post(
        caller, "/source/start", Map.of("topic", topic, "audience", "edge", "run", runId(run)));
  }

  private static Answer stop(Login caller, String topic, int run, String position) {
    return post(
        caller,
        "/source/stop",
        Map.of("topic", topic, "audience", "edge", "run", runId(run), "position", position));
  }

  private static String runId(int number) {
    return Base64Url.encode(Arrays.copyOf(new byte[] {(byte) number}, 16));
  }

  private static Answer describe(Login caller, String query) {
    return post(caller, "/query", Map.of("name", query, "audience", "edge"));
  }

  private static Answer post(Login caller, String path, Map<String, ?> body) {
    return api.send("POST", path, caller.header(), Api.JSON, Api.json(body).getBytes(UTF_8));
  }

  private static List<Membership> membershipsIn(Answer answer) throws Exception {
    Verified<Manifest> manifest = Manifest.verify(answer.expect(200).bytes("manifest"), api.root());
    List<Membership> memberships = new ArrayList<>();
    for (JsonNode each : answer.json().required("memberships")) {
      memberships.add(
          Membership.verify(
                  Base64Url.decode(each.stringValue(), "membership"), api.root(), manifest)
              .get());
    }
    return memberships;
  }

  private void report(Map<String, Object> query) {
    post(broker.login(), "/queries", Map.of("queries", List.of(query))).expect(200);
  }
}
