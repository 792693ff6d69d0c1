package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ExplainTest extends PolicyFixture {
  @Test
  void namesTheDenyThatWinsWithItsSourceAndTheLevel() {
    Login client = api.addClient("nurse", List.of(), List.of("ward/#"));
    String role = policy.role("day");
    String group = policy.group("staff");
    JsonNode id = policy.tryRule(role, "deny sub ward/${{attr.w}}/notes", null).json().get("id");
    policy.join(group, role);
    policy.join(group, at(client));
    api.protect("ward/+/notes", "sealed").expect(200);

    policy
        .explain(client, "sub", "ward/3/notes")
        .expectJson(
            """
            {'allowed': false, 'reason': 'deny_rule', 'level': 'sealed', 'exceptions': [],
             'missing_attributes': [{'name': 'w'}],
             'decided_by': [{'id': %s, 'effect': 'deny', 'action': 'sub', 'expires_at': null,
               'filter': 'ward/${{attr.w}}/notes', 'filled_filter': 'ward/+/notes',
               'role': 'day', 'group': 'staff', 'since': null}]}
            """
                .formatted(id));
    JsonNode partly = policy.explain(client, "sub", "ward/3/#").json();
    assertThat(partly.at("/decided_by/0/filter").stringValue()).isEqualTo("ward/#");
    assertThat(partly.at("/exceptions/0/id")).isEqualTo(id);
    JsonNode shared = policy.explain(client, "sub", "$share/g/ward/3/#").json();
    assertThat(shared.at("/reason").stringValue()).isEqualTo("deny_rule");
    assertThat(shared.at("/decided_by/0/id")).isEqualTo(id);
    assertThat(policy.explain(client, "sub", "$share/g/ward/3/ecg").text("reason"))
        .isEqualTo("allow_rule");
    assertThat(policy.explain(client, "sub", "#").text("reason")).isEqualTo("no_rule");
  }

  @Test
  void agreesWithTheToken() throws Exception {
    Login client = api.addClient("mixed", List.of("a/#"), List.of("+/b"));
    policy.rule(at(client), "deny pub a/b");
    policy.rule(at(client), "deny sub c/#");
    policy.rule(at(client), "allow pub c/b", in(60));
    pass(45);
    Policy token = api.verifyToken(api.token(client), broker, server.clock).policy();

    for (Action action : Action.values()) {
      for (String topic : List.of("a", "a/b", "a/c", "c/b", "d/b", "$SYS/b")) {
        assertThat(
                policy.explain(client, action.label(), topic).json().get("allowed").booleanValue())
            .as("%s %s", action, topic)
            .isEqualTo(token.allows(action, topic));
      }
    }
  }

  @Test
  void issuesNothingAndAllowsARevokedClientNothing() {
    Login client = api.addClient("gone");
    assertThat(policy.explain(client, "pub", "ward/gone").text("reason")).isEqualTo("allow_rule");
    assertThat(api.revoke(client).instant("credentials_expire_at")).isNull();

    assertThat(policy.explain(client, "pub", "ward/gone").text("reason")).isEqualTo("revoked");
  }

  @Test
  void refusesAQuestionThatHasNoAnswer() {
    Login client = api.addClient("asker");

    policy.explain(client, "pub", "ward/#").expectError(400, "invalid_request");
    policy.explain(client, "pub", "$propolis/hello").expectError(400, "invalid_request");
    policy.explain(client, "read", "ward").expectError(400, "invalid_request");
    policy.explain(new Login("nobody", ""), "pub", "ward").expectError(404, "not_found");
  }
}
