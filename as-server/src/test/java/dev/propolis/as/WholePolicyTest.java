package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.policy.Action;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Each test starts from the stored policy with its own part put in, and so leaves the others' parts
 * alone.
 */
class WholePolicyTest extends PolicyFixture {
  private static final List<String> LEVELS = List.of("a", "b", "c");

  private static ObjectNode exported() {
    return (ObjectNode) api.admin("GET", "/policy").expect(200).json();
  }

  private static ObjectNode with(ObjectNode whole, String section, String entry) {
    JsonNode added = JsonMapper.shared().readTree(entry.replace('\'', '"'));
    String key = added.has("name") ? "name" : "filter";
    without(whole, section, added.get(key).asString()).withArray(section).add(added);
    return whole;
  }

  private static ObjectNode without(ObjectNode whole, String section, String name) {
    whole
        .withArray(section)
        .removeIf(
            each -> each.path("name").asString(each.path("filter").asString("")).equals(name));
    return whole;
  }

  private static Answer apply(JsonNode whole) {
    return api.admin("PUT", "/policy", whole);
  }

  private static List<String> rights(Answer answer) {
    return answer
        .expect(200)
        .json()
        .get("rights")
        .valueStream()
        .map(
            each ->
                String.join(
                    " ",
                    each.get("client").asString(),
                    each.get("gained").asBoolean() ? "gains" : "loses",
                    each.get("action").asString(),
                    each.get("filter").asString()))
        .toList();
  }

  private static String warnings(Answer answer) {
    return answer.expect(200).json().get("warnings").toString();
  }

  private static JsonNode lastChange() {
    return api.admin("GET", "/audit?limit=1").json();
  }

  @Test
  void exportGivesAnEmptyServerTheSameVerdicts(@TempDir Path folder) throws Exception {
    Random random = new Random(20);
    List<Login> clients = generate(random);
    ObjectNode whole = exported();
    assertThat(whole.toString()).doesNotContain(clients.stream().map(Login::secret).toList());

    try (TestServer empty = new TestServer(new Installation(folder), server.clock)) {
      empty.api.admin("PUT", "/policy", whole).expect(200);

      Set<String> reasons = new HashSet<>();
      for (int i = 0; i < 400; i++) {
        String route = at(pick(random, clients)) + "/explain";
        Map<String, Object> question =
            Map.of(
                "action",
                pick(random, List.of("pub", "sub")),
                "topic",
                "gen/" + pick(random, LEVELS) + "/" + pick(random, List.of("a", "b", "gen1")),
                "qos",
                random.nextInt(3));
        Answer here = api.admin("POST", route, question).expect(200);
        assertThat(verdict(empty.api.admin("POST", route, question)))
            .as("%s %s", route, question)
            .isEqualTo(verdict(here));
        reasons.add(here.text("reason"));
      }
      assertThat(reasons)
          .contains(
              "allow_rule", "deny_rule", "no_rule", "limit", "revoked", "retired", "suspended");
      assertThat(empty.api.admin("GET", "/policy").json().get("roles"))
          .isEqualTo(whole.get("roles"));
      assertThat(empty.api.admin("PUT", "/policy", whole).json().get("differences")).isEmpty();
    }
  }

  /** The rules' numbers and starts are each server's own. */
  private static List<Object> verdict(Answer answer) {
    JsonNode json = answer.expect(200).json();
    return List.of(
        json.get("allowed"),
        json.get("reason"),
        json.get("level"),
        json.get("missing_attributes"),
        json.get("decided_by")
            .valueStream()
            .map(rule -> ((ObjectNode) rule).without(List.of("id", "since")))
            .collect(Collectors.toSet()));
  }

  private static List<Login> generate(Random random) {
    List<String> roles = IntStream.range(0, 5).mapToObj(i -> policy.role("gen" + i)).toList();
    List<String> groups = IntStream.range(0, 2).mapToObj(i -> policy.group("gen" + i)).toList();
    List<Login> clients = IntStream.range(0, 12).mapToObj(i -> policy.client("gen" + i)).toList();
    groups.forEach(group -> policy.join(group, pick(random, roles)));
    for (Login client : clients) {
      policy.join(pick(random, roles), at(client));
      policy.join(pick(random, random.nextBoolean() ? roles : groups), at(client));
      if (random.nextInt(3) > 0) {
        policy.set(client, "ward", pick(random, LEVELS));
      }
    }
    for (int i = 0; i < 50; i++) {
      boolean allow = random.nextInt(4) > 0;
      Map<String, Object> rule =
          new HashMap<>(
              Map.of(
                  "effect",
                  allow ? "allow" : "deny",
                  "action",
                  pick(random, List.of("pub", "sub")),
                  "filter",
                  "gen/"
                      + pick(random, List.of("a", "b", "+", "${{attr.ward}}"))
                      + "/"
                      + pick(random, List.of("a", "b", "#", "${{clientid}}"))));
      if (allow && random.nextInt(3) == 0) {
        rule.put("max_qos", random.nextInt(2));
      }
      if (random.nextInt(4) == 0) {
        rule.put("expires_at", in(100_000 + i).toString());
      }
      // A twin of an earlier rule is refused.
      assertThat(
              api.admin(
                      "POST",
                      (random.nextBoolean() ? pick(random, roles) : at(pick(random, clients)))
                          + "/rules",
                      rule)
                  .status())
          .isIn(201, 409);
    }
    api.protect("gen/a/#", "sealed").expect(200);
    api.protect("gen/b/a", "e2e").expect(200);
    List<String> ends = List.of("/revoke", "/retire", "/suspend");
    IntStream.range(0, 3)
        .forEach(i -> api.admin("POST", at(clients.get(i)) + ends.get(i)).expect(200));
    return clients;
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Test
  void rightThatMovesToAnotherRuleKeepsItsStartAndASecondApplyChangesNothing() throws Exception {
    Login client = api.known(api.addClient("mover", List.of("move/old"), List.of("move/kept/#")));
    Instant start = policy.grant(client).policy().allowed().get(0).since();
    pass(60);
    ObjectNode whole =
        with(
            with(
                exported(),
                "roles",
                "{'name': 'movers', 'rules': [{'effect': 'allow', 'action': 'sub', 'filter': 'move/kept/#'}, {'effect': 'deny', 'action': 'sub', 'filter': 'move/+/x'}]}"),
            "clients",
            "{'name': 'mover', 'roles': ['movers'], 'rules': [{'effect': 'allow', 'action': 'pub', 'filter': 'move/new'}]}");
    Follower follower = new Follower(api, broker).catchUp();
    JsonNode before = lastChange();

    Answer preview = api.admin("POST", "/policy/preview", whole);
    assertThat(lastChange()).isEqualTo(before);
    Answer applied = apply(whole);

    assertThat(applied.body()).isEqualTo(preview.body());
    assertThat(rights(applied))
        .containsExactly(
            "mover loses pub move/old", "mover loses sub move/kept/x", "mover gains pub move/new");
    assertThat(policy.grant(client).policy().allowed())
        .filteredOn(rule -> rule.action() == Action.SUBSCRIBE)
        .singleElement()
        .matches(rule -> rule.since().equals(start));
    assertThat(follower.catchUp().rulesOf("mover")).doesNotContain("allow pub move/old");
    assertThat(api.admin("GET", "/audit?client=mover").body())
        .contains("rule_added", "rule_removed", "member_added");

    JsonNode after = lastChange();
    assertThat(((ObjectNode) apply(whole).expect(200).json()).without("fingerprint").toString())
        .isEqualTo(
            "{\"differences\":[],\"rights\":[],\"warnings\":[],\"older_grants_expire_at\":null}");
    assertThat(lastChange()).isEqualTo(after);
    assertThat(follower.next(0).clients()).isEmpty();
  }

  @Test
  void applyThatExpectsItsPreviewRefusesWhatHasChangedSince() {
    String role = policy.role("held");
    ObjectNode whole =
        with(
            exported(),
            "roles",
            "{'name': 'held', 'rules': [{'effect': 'allow', 'action': 'sub', 'filter': 'held/#'}]}");
    String route =
        "/policy?expect=" + api.admin("POST", "/policy/preview", whole).text("fingerprint");

    // The file would lift this rule, and give its topics to whoever joins the role.
    String deny = policy.rule(role, "deny sub held/x");
    ObjectNode before = exported();
    api.admin("PUT", route, whole).expectError(409, "conflict");
    api.admin("PUT", "/policy?expect=", whole).expectError(409, "conflict");
    assertThat(exported()).isEqualTo(before);

    policy.remove(deny);
    api.admin("PUT", route, whole).expect(200);
  }

  @Test
  void differenceHasTheWholeFilterAndTheStateAndRightsOfANewClient() {
    String filter = "long/" + "x".repeat(300) + "/#";
    String rules = "'rules': [{'effect': 'allow', 'action': 'sub', 'filter': '" + filter + "'}]}";
    ObjectNode whole =
        with(exported(), "clients", "{'name': 'new-paused', 'state': 'suspended', " + rules);
    with(whole, "clients", "{'name': 'new-revoked', 'state': 'revoked', " + rules);

    Answer answer = api.admin("POST", "/policy/preview", whole);

    assertThat(
            answer.json().get("differences").valueStream().map(each -> each.get("what").asString()))
        .contains(
            "client new-paused: allow sub " + filter,
            "client new-paused: suspended",
            "client new-revoked: revoked");
    assertThat(rights(answer)).containsExactly("new-paused gains sub " + filter);
  }

  @Test
  void changeOfARoleReachesMoreClientsThanOneBatchHas() throws Exception {
    String role = policy.role("many");
    List<String> names = IntStream.range(0, 260).mapToObj(i -> "many" + i).toList();
    api.admin(
            "POST",
            "/clients/import",
            Map.of(
                "clients",
                names.stream()
                    .map(
                        name ->
                            Map.of(
                                "name",
                                name,
                                "roles",
                                List.of("many"),
                                "attributes",
                                List.of(Map.of("name", "bed", "value", name))))
                    .toList()))
        .expect(201);

    policy.rule(role, "allow sub many/${{attr.bed}}");

    assertThat(
            server
                .database()
                .sql("SELECT COUNT(DISTINCT revision) FROM client WHERE name LIKE 'many%'")
                .query(Integer.class)
                .single())
        .isEqualTo(names.size());
    assertThat(rights(apply(with(exported(), "roles", "{'name': 'many'}"))))
        .containsExactlyInAnyOrderElementsOf(
            names.stream().map(name -> name + " loses sub many/" + name).toList());
  }

  @Test
  void changeOfARoleReachesTheClientsOfItsGroups() {
    String role = policy.role("deep");
    String group = policy.group("deep");
    policy.rule(role, "allow sub deep/#");
    policy.rule(role, "deny sub deep/x");
    policy.join(group, role);
    policy.join(group, at(policy.client("deep")));

    assertThat(
            rights(
                apply(
                    with(
                        exported(),
                        "roles",
                        "{'name': 'deep', 'rules': [{'effect': 'allow', 'action': 'sub', 'filter': 'deep/#'}]}"))))
        .containsExactly("deep gains sub deep/x");
    assertThat(
            rights(apply(with(without(exported(), "roles", "deep"), "groups", "{'name': 'deep'}"))))
        .containsExactly("deep loses sub deep/#");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      quoteCharacter = '`',
      textBlock =
          """
      clients | {'name': 'bad', 'roles': ['absent'], 'line': 7} | Line 7: The policy has no role 'absent'
      clients | {'name': 'bad', 'rules': [{'effect': 'deny', 'action': 'sub', 'filter': 'a/${x}', 'line': 8}]} | Line 8: The filter
      clients | {'name': 'bad', 'attributes': [{'name': 'w', 'value': '+'}], 'line': 7} | Line 7: An attribute's value
      clients | {'name': 'bad@stream', 'line': 7} | Line 7: A name that ends in
      clients | {'name': 'b\u0430d', 'line': 7} | Line 7: A name must keep to one script
      protections | {'filter': 'atomic/x', 'level': 'e2e', 'line': 3} | Line 3: The filter 'atomic/x' cannot be e2e
      """)
  void badEntryNamesItsLineAndChangesNothing(String section, String entry, String cause) {
    ObjectNode before = exported();
    ObjectNode whole =
        with(
            with(before.deepCopy(), "roles", "{'name': 'atomic'}"),
            "protections",
            "{'filter': 'atomic/#', 'level': 'sealed'}");

    assertThat(apply(with(whole, section, entry)).text("error_description")).startsWith(cause);
    assertThat(exported()).isEqualTo(before);
  }

  @Test
  void policyThatIsTooLargeForAnOldOrANewClientIsRefused() {
    policy.client("large-old");
    String rules =
        IntStream.range(0, 200)
            .mapToObj(
                i ->
                    "{'effect': 'allow', 'action': 'pub', 'filter': '"
                        + i
                        + "x".repeat(1000)
                        + "'}")
            .collect(Collectors.joining(", "));

    for (String name : List.of("large-old", "large-new")) {
      assertThat(
              apply(
                      with(
                          exported(),
                          "clients",
                          "{'name': '" + name + "', 'rules': [" + rules + "]}"))
                  .expectError(409, "conflict"))
          .contains(name, "too large");
    }
  }

  @Test
  void forgottenListRemovesNothingAndAnOwnerMayDoNoneOfThis() {
    assertThat(apply(exported().without("protections")).expectError(400, "invalid_request"))
        .contains("'protections' is missing");
    String owner =
        "Bearer "
            + api.admin("POST", "/owners", "{'name': 'everything', 'subtrees': ['#']}")
                .text("token");

    for (String request :
        List.of("GET /policy", "PUT /policy", "POST /policy/preview", "POST /clients/import")) {
      api.send(request.split(" ", 2)[0], "/admin/v1" + request.split(" ", 2)[1], owner).expect(403);
    }
  }

  @Test
  void fileChangesNoStateAndWarnsOfWhatItTakesAway() {
    Login paused = api.addClient("paused");
    Login gone = api.addClient("gone");
    policy.join(policy.role("gone"), at(gone));
    api.addClient("forgotten");
    api.protect("weak/e", "e2e");
    api.protect("weak/s/#", "sealed");
    api.protect("weak/wide/x", "sealed");
    ObjectNode whole = without(without(exported(), "clients", "forgotten"), "roles", "gone");
    api.admin("POST", at(paused) + "/suspend");
    api.revoke(gone);
    with(
        whole,
        "clients",
        "{'name': 'gone', 'rules': [{'effect': 'allow', 'action': 'pub', 'filter': '#'}]}");
    with(
        whole,
        "clients",
        "{'name': 'late', 'rules': [{'effect': 'deny', 'action': 'pub', 'filter': 'x', 'expires_at': '2001-01-01T00:00:00Z'}]}");
    with(whole, "protections", "{'filter': 'weak/e', 'level': 'e2e', 'unsigned': true}");
    with(
        without(whole, "protections", "weak/wide/x"),
        "protections",
        "{'filter': 'weak/wide/#', 'level': 'sealed'}");

    Answer answer = apply(without(whole, "protections", "weak/s/#"));

    assertThat(warnings(answer))
        .contains(
            "paused stays suspended",
            "gone stays revoked",
            "attributes: forgotten.",
            "weakens the protection of weak/e,",
            "weakens the protection of weak/s/#,",
            "has expired, and is left out: client late",
            "secrets are reset: late.")
        .doesNotContain("weak/wide");
    assertThat(rights(answer)).containsExactly("forgotten loses pub ward/forgotten");
    api.token(paused).expect(403);
    assertThat(api.admin("GET", "/clients/late").text("login")).isEqualTo("nothing");
    api.token(new Login("late", "")).expect(401);
  }
}
