package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Subscription;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class LimitTest extends PolicyFixture {
  @Test
  void aTokenKeepsEachRulesLimitsApartWithOrWithoutAScope() throws Exception {
    Login client = policy.client("sensor");
    allow(client, "pub", "a/#", "'max_qos': 0").expect(201);
    allow(client, "pub", "a/+", "'retain': false").expect(201);
    allow(client, "sub", "a/#", "'max_qos': 1, 'share_groups': ['g']").expect(201);

    for (Map<String, String> request :
        List.of(Map.<String, String>of(), Map.of("scope", "publish_a/b subscribe_a/b"))) {
      Policy token = api.verifyToken(api.token(client, request), broker, server.clock).policy();
      assertThat(token.allowsPublish("a/b", 0, true)).isTrue();
      assertThat(token.allowsPublish("a/b", 2, false)).isTrue();
      assertThat(token.allowsPublish("a/b", 1, true)).isFalse();
      assertThat(token.allowsSubscription(Subscription.of("$share/g/a/b", 1))).isTrue();
      assertThat(token.allowsSubscription(Subscription.of("$share/h/a/b", 1))).isFalse();
      assertThat(token.allowsSubscription(Subscription.of("a/b", 2))).isFalse();
    }
  }

  @Test
  void aLastingRuleWithLimitsDoesNotProlongAnExpiringOneWithout() throws Exception {
    Login client = policy.client("visitor");
    Instant end = in(100);
    allow(client, "pub", "a/#", "'max_qos': 0").expect(201);
    policy.rule(at(client), "allow pub a/b", end);

    assertThat(api.verifyToken(api.token(client), broker, server.clock).expiresAt()).isEqualTo(end);
    pass(90);
    Policy late =
        api.verifyToken(api.token(client, Map.of("scope", "publish_a/b")), broker, server.clock)
            .policy();
    assertThat(late.allowsPublish("a/b", 0, false)).isTrue();
    assertThat(late.allowsPublish("a/b", 1, false)).isFalse();
  }

  @Test
  void explainSaysWhichShareGroupsARuleTakes() {
    Login client = policy.client("worker");
    allow(client, "sub", "a/#", "'share_groups': ['g']").expect(201);

    assertThat(policy.explain(client, "sub", "$share/g/a/b").text("reason"))
        .isEqualTo("allow_rule");
    assertThat(policy.explain(client, "sub", "a/b").text("reason")).isEqualTo("allow_rule");
    assertThat(policy.explain(client, "sub", "$share/g//a/b").text("reason")).isEqualTo("no_rule");
    Answer refused = policy.explain(client, "sub", "$share/h/a/b");
    assertThat(refused.text("reason")).isEqualTo("limit");
    assertThat(refused.json().at("/decided_by/0/refused_by")).hasToString("[\"share_groups\"]");
    assertThat(refused.json().at("/decided_by/0/share_groups")).hasToString("[\"g\"]");
  }

  @Test
  void explainNamesTheLimitOfEachRuleThatFallsShort() {
    Login client = policy.client("asker");
    allow(client, "pub", "a/#", "'max_qos': 0").expect(201);
    allow(client, "pub", "a/+", "'retain': false").expect(201);
    String route = at(client) + "/explain";

    JsonNode refused =
        api.admin("POST", route, "{'action': 'pub', 'topic': 'a/b', 'qos': 1, 'retain': true}")
            .json();
    assertThat(refused.get("allowed").booleanValue()).isFalse();
    assertThat(refused.findValues("refused_by")).hasToString("[[\"max_qos\"], [\"retain\"]]");
    JsonNode allowed =
        api.admin("POST", route, "{'action': 'pub', 'topic': 'a/b', 'qos': 1}").json();
    assertThat(allowed.get("allowed").booleanValue()).isTrue();
    assertThat(allowed.findValuesAsString("filter")).containsExactly("a/+");
    api.admin("POST", route, "{'action': 'pub', 'topic': 'a', 'qos': 3}")
        .expectError(400, "invalid_request");
    api.admin("POST", route, "{'action': 'sub', 'topic': 'a', 'retain': true}")
        .expectError(400, "invalid_request");
  }

  @Test
  void anEmptyListOfGroupsIsKeptAndAllowsNoSharing() {
    Login client = policy.client("loner");
    allow(client, "sub", "a", "'share_groups': []").expect(201);

    assertThat(api.admin("GET", at(client) + "/rules").json().at("/rules/0/share_groups"))
        .hasToString("[]");
    assertThat(policy.explain(client, "sub", "$share/g/a").text("reason")).isEqualTo("limit");
    allow(client, "sub", "a", "'share_groups': []").expectError(409, "conflict");
  }

  @Test
  void refusesALimitThatIsMalformedOrWouldDoNothing() {
    Login client = policy.client("careless");
    for (String limit :
        List.of(
            "'max_qos': 3",
            "'max_qos': -1",
            "'max_qos': '1'",
            "'max_qos': 1.5",
            "'retain': false",
            "'share_groups': 'g'",
            "'share_groups': ['a/b']",
            "'share_groups': ['']",
            "'share_groups': ['x${{clientid}}']",
            "'share_groups': [" + "'g', ".repeat(32) + "'g']")) {
      allow(client, "sub", "a", limit).expectError(400, "invalid_request");
    }
    allow(client, "pub", "a", "'share_groups': ['g']").expectError(400, "invalid_request");
    api.admin(
            "POST",
            at(client) + "/rules",
            "{'effect': 'deny', 'action': 'pub', 'filter': 'a', 'max_qos': 1}")
        .expectError(400, "invalid_request");
  }

  private static Answer allow(Login client, String action, String filter, String limits) {
    return api.admin(
        "POST",
        at(client) + "/rules",
        "{'effect': 'allow', 'action': '%s', 'filter': '%s', %s}"
            .formatted(action, filter, limits));
  }
}
