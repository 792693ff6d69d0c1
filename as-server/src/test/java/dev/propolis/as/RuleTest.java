package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RuleTest extends PolicyFixture {
  @Test
  void tokenAndGrantCarryTheRulesOfTheClientItsRolesAndItsGroups() throws Exception {
    Login client = api.addClient("all", List.of("plant/#"), List.of());
    Login outsider = policy.client("outsider");
    String direct = policy.role("direct");
    String indirect = policy.role("indirect");
    String group = policy.group("staff");
    policy.rule(direct, "allow sub plant/#");
    policy.rule(indirect, "deny pub plant/plc/#");
    String directly = policy.join(direct, at(client));
    policy.join(group, at(client));
    String throughGroup = policy.join(group, indirect);

    Policy token = api.verifyToken(api.token(client), broker, server.clock).policy();
    assertThat(PolicyApi.words(token))
        .containsExactly("allow pub plant/#", "allow sub plant/#", "deny pub plant/plc/#")
        .isEqualTo(policy.rulesOf(client));
    assertThat(token.allows(Action.PUBLISH, "plant/plc/1")).isFalse();
    assertThat(policy.rulesOf(outsider)).isEmpty();

    policy.remove(directly);
    policy.remove(throughGroup);
    assertThat(policy.rulesOf(client)).containsExactly("allow pub plant/#");
  }

  @Test
  void rulesAreListedUntilTheyAreRemoved() {
    Login client = policy.client("zlisted");
    Instant expiry = in(100);
    String rule = policy.rule(at(client), "allow pub a/${{clientid}}", expiry);
    String id = rule.substring(rule.lastIndexOf('/') + 1);
    String deny = policy.rule(at(client), "deny sub b");
    api.admin("GET", "/clients?after=zl&limit=1")
        .expectJson(
            "{'clients':[{'name':'zlisted','revoked':false,'publish':['a/${{clientid}}'],'subscribe':[]}]}");
    policy.remove(deny);
    pass(100);

    api.admin("GET", at(client) + "/rules")
        .expectJson(
            "{'rules':[{'id':%s,'effect':'allow','action':'pub','filter':'a/${{clientid}}','expires_at':'%s','expired':true}]}"
                .formatted(id, expiry));
    assertThat(api.admin("GET", "/clients?after=zl&limit=1").body()).doesNotContain("a/");
    api.admin("DELETE", policy.role("zlisted") + "/rules/" + id).expectError(404, "not_found");
    api.admin("DELETE", rule, "{'dry_run':true}").expectError(400, "invalid_request");
    policy.remove(rule);
    api.admin("GET", at(client) + "/rules").expectJson("{'rules':[]}");
  }

  @Test
  void aRoleOrGroupIsRemovedOnlyOutOfUseAndLeavesNoRules() {
    String role = policy.role("temp");
    String group = policy.group("temp");
    policy.rule(role, "deny sub a");
    List<String> memberships =
        List.of(policy.join(group, role), policy.join(role, at(policy.client("temp"))));
    policy.join(group, role);
    api.admin("GET", role + "/memberships")
        .expectJson(
            "{'members':[{'kind':'client','name':'temp'}],'member_of':[{'kind':'group','name':'temp'}]}");
    assertThat(api.admin("GET", "/groups").body()).contains("temp");

    api.admin("POST", "/roles", "{'name':'temp'}").expectError(409, "conflict");
    api.admin("DELETE", group).expectError(409, "conflict");
    for (String membership : memberships) {
      api.admin("DELETE", role).expectError(409, "conflict");
      policy.remove(membership);
      api.admin("DELETE", membership).expectError(404, "not_found");
    }
    policy.remove(role);
    policy.remove(group);
    assertThat(api.admin("GET", "/groups").body()).doesNotContain("temp");
    api.admin("GET", policy.role("temp") + "/rules").expectJson("{'rules':[]}");
  }

  @Test
  void refusesWhatDoesNotExistOrCannotBeHeld() {
    String client = at(policy.client("real"));
    String role = policy.role("real");
    String group = policy.group("real");

    for (String route :
        List.of(
            "/roles/none" + client,
            role + "/clients/none",
            group + "/roles/none",
            "/groups/x'--" + role)) {
      api.admin("PUT", route).expectError(404, "not_found");
    }
    for (String route :
        List.of("/roles/none/rules", "/groups/none/memberships", "/clients/none/attributes")) {
      api.admin("GET", route).expectError(404, "not_found");
    }
    policy.tryRule("/roles/none", "deny pub a", null).expectError(404, "not_found");
    policy.tryRule(group, "deny pub a", null).expectError(404, "not_found");
    api.admin("PUT", role + role).expectError(400, "invalid_request");
    api.admin("PUT", role + client, "{'expires_at':'2999-01-01T00:00:00Z'}")
        .expectError(400, "invalid_request");
    api.admin("POST", "/roles", "{'name':'a/b'}").expectError(400, "invalid_request");
  }

  @Test
  void refusesAMalformedOrRepeatedRule() {
    String role = policy.role("strict");

    for (String rule :
        List.of(
            "permit pub a",
            "allow all a",
            "deny pub a/#/b",
            "deny sub $share/g/a",
            "allow pub $propolis/a")) {
      policy.tryRule(role, rule, null).expectError(400, "invalid_request");
    }
    for (Object expiry :
        List.of("soon", "2999-01-01T00:00:00", "+99999-01-01T00:00:00Z", server.clock.peek())) {
      policy.tryRule(role, "deny pub a", expiry).expectError(400, "invalid_request");
    }
    api.admin(
            "POST", role + "/rules", "{'effect':'allow','action':'pub','filter':'a','expires':'x'}")
        .expectError(400, "invalid_request");
    policy.rule(role, "deny pub a");
    policy.tryRule(role, "deny pub a", null).expectError(409, "conflict");
  }

  @Test
  void aChangeTellsWhenOlderGrantsEndEvenThoseOfAFormerMember() throws Exception {
    pass(3600);
    Login client = policy.client("former");
    String role = policy.role("former");
    String rule = policy.rule(role, "allow sub a");
    assertThat(api.admin("PUT", role + at(client)).instant("older_grants_expire_at")).isNull();
    Instant end = policy.grant(client).expiresAt();

    assertThat(policy.trySet(policy.client("idle"), "a", "b").instant("older_grants_expire_at"))
        .isNull();
    assertThat(
            List.of(
                policy.trySet(client, "a", "b"),
                policy.tryRule(at(client), "deny sub a", null),
                policy.remove(role + at(client)),
                policy.remove(rule),
                policy.remove(role)))
        .allSatisfy(answer -> assertThat(answer.instant("older_grants_expire_at")).isEqualTo(end));
  }

  @Test
  void everyChangeThatWouldOverfillATokenIsRefusedAndUndone() throws Exception {
    Login client =
        api.addClient(
            "full",
            IntStream.range(10, 41).mapToObj(i -> i + "x".repeat(1022)).toList(),
            List.of());
    String heavy = policy.role("heavy");
    String light = policy.role("light");
    String withClient = policy.group("with-client");
    String withHeavy = policy.group("with-heavy");
    String wide = "/${{attr.a}}".repeat(80);
    policy.set(client, "a", "b".repeat(128));
    policy.rule(heavy, "deny pub a" + wide);
    policy.rule(at(client), "allow sub " + wide.replace("attr.a", "attr.b"));
    policy.join(withClient, at(client));
    policy.join(withClient, light);
    policy.join(withHeavy, heavy);
    List<String> before = policy.rulesOf(client);

    assertThat(
            List.of(
                policy.tryRule(at(client), "deny pub a" + wide, null),
                policy.tryRule(light, "allow pub a" + wide, null),
                policy.trySet(client, "b", "b".repeat(128)),
                api.admin("PUT", heavy + at(client)),
                api.admin("PUT", withHeavy + at(client)),
                api.admin("PUT", withClient + heavy)))
        .allSatisfy(
            answer ->
                assertThat(answer.expectError(409, "conflict")).contains("'full'", "too large"));
    assertThat(policy.rulesOf(client)).isEqualTo(before);

    policy.rule(light, "allow sub wide/#");
    assertThat(
            IntStream.range(0, 5)
                .map(i -> api.protect("wide/" + i + "x".repeat(1000), "sealed").status()))
        .contains(409);
    assertThat(policy.rulesOf(client)).contains("allow sub wide/#");

    api.revoke(client).expect(200);
    policy.join(withClient, heavy);
  }

  @Test
  void permissionStringsNarrowATokenAndLeaveItsDenyRules() throws Exception {
    Login client = api.addClient("paper", List.of("topic1", "other"), List.of("topic2/#"));
    policy.rule(at(client), "deny sub topic2/hr/#");

    assertThat(
            PolicyApi.words(
                policy.grant(client, "publish_topic1 subscribe_topic2/# publish_no").policy()))
        .containsExactly("allow pub topic1", "allow sub topic2/#", "deny sub topic2/hr/#");
    assertThat(
            api.token(client, Api.FORM, "scope=subscribe_topic2%2Fa_b+publish_other").text("scope"))
        .isEqualTo(
            Scope.encode(
                List.of(
                    new Rule(Action.SUBSCRIBE, TopicFilter.of("topic2/a_b")),
                    new Rule(Action.PUBLISH, TopicFilter.of("other")))));
    for (String scope :
        List.of(
            "publish_",
            "publish_topic1 ",
            "publish_topic1 read_a",
            "subscribe_topic2/#/a",
            "subscribe_topic1",
            "subscribe_topic2/hr/a")) {
      api.token(client, Map.of("scope", scope)).expectError(400, "invalid_scope");
    }
  }
}
