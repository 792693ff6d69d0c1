package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.Entropy;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceOwnerTest extends PolicyFixture {
  private record Owner(String token) {
    static Owner add(String name, String... subtrees) {
      return new Owner(
          api.admin("POST", "/owners", Map.of("name", name, "subtrees", List.of(subtrees)))
              .expect(201)
              .text("token"));
    }

    Answer send(String method, String path) {
      return api.send(method, "/admin/v1" + path, "Bearer " + token);
    }

    Answer tryRule(String subject, String rule) {
      String[] words = rule.split(" ", 3);
      return api.send(
          "POST",
          "/admin/v1" + subject + "/rules",
          "Bearer " + token,
          Api.JSON,
          Api.json(Map.of("effect", words[0], "action", words[1], "filter", words[2]))
              .getBytes(UTF_8));
    }

    String rule(String subject, String rule) {
      return subject + "/rules/" + tryRule(subject, rule).expect(201).json().get("id");
    }
  }

  @Test
  void anOwnerManagesClientAndRoleRulesInItsSubtrees() throws Exception {
    Owner owner = Owner.add("cardiology", "ward/3/#", "site/+/ecg");
    Login client = policy.client("nurse");
    String role = policy.role("nurse");
    policy.join(role, at(client));

    String own = owner.rule(at(client), "allow sub site/${{attr.site}}/ecg");
    owner.rule(role, "allow pub ward/3/${{clientid}}/#");
    String deny = owner.rule(role, "deny pub ward/3/+/x");
    assertThat(policy.rulesOf(client))
        .containsExactly("allow pub ward/3/nurse/#", "deny pub ward/3/+/x");
    assertThat(api.admin("GET", role + "/rules").json().findValuesAsString("added_by"))
        .containsExactly("cardiology", "cardiology");

    owner.send("DELETE", own).expect(200);
    owner.send("DELETE", deny).expect(200);
    assertThat(new Follower(api, broker).catchUp().rulesOf("nurse"))
        .containsExactly("allow pub ward/3/nurse/#");
  }

  @Test
  void noWildcardOrPlaceholderLetsARuleEscape() {
    Owner owner = Owner.add("icu", "ward/icu/#", "lab/+");
    // Today both placeholders would fill to a filter inside. Another client or value would not.
    Login client = policy.client("icu");
    policy.set(client, "w", "icu");

    for (String filter :
        List.of(
            "#",
            "ward/#",
            "ward/+/a",
            "+/icu/a",
            "ward/icu2",
            "ward",
            "/ward/icu",
            "lab/#",
            "lab/a/b",
            "ward/${{clientid}}/a",
            "ward/${{attr.w}}/a",
            "${{attr.w}}/icu")) {
      owner.tryRule(at(client), "allow sub " + filter).expectError(403, "access_denied");
      owner.tryRule(at(client), "deny pub " + filter).expectError(403, "access_denied");
    }
    api.admin("GET", at(client) + "/rules").expectJson("{'rules': []}");
  }

  @Test
  void anOwnerSeesAndRemovesNothingOutside() {
    Owner owner = Owner.add("pharmacy", "drugs/#");
    String client = at(policy.client("mixed"));
    String inside = policy.rule(client, "allow pub drugs/a");
    List<String> outside =
        List.of(
            policy.rule(client, "allow pub billing/#"),
            policy.rule(client, "allow pub #"),
            policy.rule(client, "deny pub ${{clientid}}/a"),
            client + "/rules/999999");

    assertThat(owner.send("GET", client + "/rules").json().findValuesAsString("filter"))
        .containsExactly("drugs/a");
    for (String rule : outside) {
      assertThat(owner.send("DELETE", rule).expectError(403, "access_denied"))
          .endsWith("within your subtrees.");
    }
    owner.send("DELETE", inside).expect(200);
    assertThat(api.admin("GET", client + "/rules").json().get("rules")).hasSize(3);
  }

  @Test
  void anOwnerLiftsOnlyItsOwnDenyRules() throws Exception {
    Owner first = Owner.add("first", "a/#");
    Owner second = Owner.add("second", "a/#");
    Login client = policy.client("denied");
    String firsts = first.rule(at(client), "deny sub a/b");
    String administrators = policy.rule(at(client), "deny sub a/b");

    first.send("DELETE", administrators).expectError(403, "access_denied");
    second.send("DELETE", firsts).expectError(403, "access_denied");
    first.send("DELETE", firsts).expect(200);
    assertThat(policy.rulesOf(client)).containsExactly("deny sub a/b");
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /root",
    "POST, /brokers",
    "PUT, /brokers/edge/tee",
    "PUT, /brokers/edge/tls-key",
    "GET, /clients",
    "POST, /clients",
    "POST, /clients/rules/revoke",
    "POST, /clients/a/secret",
    "POST, /clients/a/explain",
    "PUT, /clients/a/attributes/rules",
    "DELETE, /clients/a/attributes/rules",
    "GET, /clients/a/memberships",
    "PUT, /roles/a/clients/rules",
    "DELETE, /roles/rules/clients/a",
    "DELETE, /roles/rules",
    "POST, /roles",
    "GET, /groups/a/rules",
    "PUT, /protections",
    "GET, /protections",
    "PUT, /retention",
    "POST, /retention/remove",
    "POST, /clients/rules/retire",
    "POST, /keys/rotate",
    "POST, /keys/replace-root",
    "POST, /enrolments",
    "POST, /owners",
    "GET, /owners",
    "DELETE, /owners/a",
    "GET, /unknown"
  })
  void everyOtherAdminRouteIsForbidden(String method, String path) {
    Owner.add("o" + UUID.randomUUID(), "#").send(method, path).expectError(403, "access_denied");
  }

  @Test
  void aRemovedOwnerIsOutAndItsRulesPassToTheAdministrator() throws Exception {
    Owner owner = Owner.add("leaver", "b/#");
    Login client = policy.client("left");
    String deny = owner.rule(at(client), "deny pub b");
    assertThat(api.admin("GET", "/owners").body())
        .contains("{\"name\":\"leaver\",\"subtrees\":[\"b/#\"]}");
    api.admin("POST", "/owners", "{'name': 'leaver', 'subtrees': ['c']}")
        .expectError(409, "conflict");

    policy.remove("/owners/leaver");

    owner.send("GET", at(client) + "/rules").expectError(401, "invalid_token");
    api.admin("DELETE", "/owners/leaver").expectError(404, "not_found");
    Owner.add("leaver", "b/#").send("DELETE", deny).expectError(403, "access_denied");
    assertThat(policy.rulesOf(client)).containsExactly("deny pub b");
  }

  @Test
  void aRemovalStopsARequestThatIsAlreadyAuthenticated() throws Exception {
    Owner owner = Owner.add("overtaken", "c/#");
    Login client = policy.client("kept");
    String rule = policy.rule(at(client), "allow pub c");
    // The request first reads the clock when it has the ledger.
    server.clock.afterNextReading(
        () ->
            server.database().sql("DELETE FROM resource_owner WHERE name = 'overtaken'").update());

    owner.send("DELETE", rule).expectError(401, "invalid_token");

    assertThat(policy.rulesOf(client)).containsExactly("allow pub c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST", "DELETE"})
  void aTokenThatIsReplacedInMidRequestOpensNothing(String method) throws Exception {
    String name = "replaced-" + method;
    Owner owner = Owner.add(name, "d/#");
    Login client = policy.client(name);
    String rule = policy.rule(at(client), "allow pub d");
    // What is left once an owner has been removed, and added again with the same subtrees.
    server.clock.afterNextReading(
        () ->
            server
                .database()
                .sql("UPDATE resource_owner SET secret_hash = ? WHERE name = ?")
                .params(Entropy.bytes(32), name)
                .update());

    Answer answer =
        switch (method) {
          case "GET" -> owner.send(method, at(client) + "/rules");
          case "POST" -> owner.tryRule(at(client), "allow sub d");
          default -> owner.send(method, rule);
        };

    answer.expectError(401, "invalid_token");
    assertThat(policy.rulesOf(client)).containsExactly("allow pub d");
  }

  @Test
  void anOwnerCannotPileUpRulesThatFillNoToken() {
    Owner owner = Owner.add("piler", "e/#");
    String client = at(policy.client("buried"));
    server
        .database()
        .sql(
            """
        INSERT INTO policy_rule (client_name, effect, permission, topic_filter, max_qos, may_retain, added_by)
        SELECT 'buried', 'allow', 'pub', 'e/${{attr.absent}}/' || X, 2, TRUE, 'piler' FROM
        """
                + TestServer.numbers(999))
        .update();
    owner.rule(client, "allow pub e/last");

    assertThat(owner.tryRule(client, "allow pub e/more").expectError(409, "conflict"))
        .contains("1000 rules");
    policy.rule(client, "deny pub e/more");
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "['a/#/b']", "['a/${{clientid}}']", "'a'"})
  void refusesBadSubtrees(String subtrees) {
    api.admin("POST", "/owners", "{'name': 'bad', 'subtrees': " + subtrees + "}")
        .expectError(400, "invalid_request");
  }
}
