package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlaceholderTest extends PolicyFixture {
  @Test
  void oneRoleGivesEachOfAThousandDevicesOnlyItsOwnSubtree() throws Exception {
    String role = policy.role("device");
    List<Login> devices = IntStream.range(0, 1000).mapToObj(i -> policy.client("d" + i)).toList();
    devices.forEach(device -> policy.join(role, at(device)));
    policy.rule(role, "allow pub dev/${{clientid}}/#");

    for (Login device : devices) {
      assertThat(Scope.parse(api.token(device).expect(200).text("scope")))
          .containsExactly(new Rule(Action.PUBLISH, TopicFilter.of("dev/" + device.name() + "/#")));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a/b", "/", "+", "a+", "#", "$SYS", "${{clientid}}", "a\0", "a\n"})
  void neitherANameNorAValueCanBeMoreOrLessThanOneLevel(String text) {
    Login client = policy.client("v" + Integer.toHexString(text.hashCode()));

    api.admin("POST", "/clients", Map.of("name", text, "publish", List.of("dev/${{clientid}}/#")))
        .expectError(400, "invalid_request");
    policy.trySet(client, "ward", text).expectError(400, "invalid_request");
    api.admin("GET", at(client) + "/attributes").expectJson("{'attributes':[]}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "${{clientId}}",
        "${{client}}",
        "${clientid}",
        "{{clientid",
        "$clientid}}",
        "${{clientid}",
        "${{ clientid }}",
        "x${{clientid}}",
        "${{clientid}}${{clientid}}",
        "${{attr.}}",
        "${{attr.a.b}}",
        "${{attr.a/b}}"
      })
  void aMisspeltPlaceholderIsRefused(String level) {
    String role = policy.role("m" + Integer.toHexString(level.hashCode()));

    assertThat(
            policy.tryRule(role, "deny sub dev/" + level, null).expectError(400, "invalid_request"))
        .contains("placeholder");
    api.admin("POST", "/clients", Map.of("name", "bad", "publish", List.of(level)))
        .expectError(400, "invalid_request");
  }

  @Test
  void aProtectionTakesNoPlaceholder() {
    api.protect("dev/${{clientid}}/#", "sealed").expectError(400, "invalid_request");
  }

  @Test
  void aValueIsBoundedAndStaysText() throws Exception {
    Login client = api.addClient("a", List.of("dev/${{clientid}}/${{attr.w}}"), List.of());
    policy.trySet(client, "w", "é".repeat(65)).expectError(400, "invalid_request");
    policy.trySet(client, "w.x", "b").expectError(400, "invalid_request");
    policy.set(client, "w", "é'--${{clientid}}");

    assertThat(policy.rulesOf(client)).containsExactly("allow pub dev/a/é'--${{clientid}}");
  }

  @Test
  void withoutItsAttributeAnAllowGrantsNothingAndADenyDeniesEveryValue() throws Exception {
    Login client = policy.client("nurse");
    policy.rule(at(client), "allow sub ward/${{attr.ward}}/#");
    policy.rule(at(client), "deny sub ${{attr.ward}}/notes/${{clientid}}");
    assertThat(policy.rulesOf(client)).containsExactly("deny sub +/notes/nurse");

    policy.set(client, "ward", "3");
    api.admin("GET", at(client) + "/attributes")
        .expectJson("{'attributes':[{'name':'ward','value':'3'}]}");
    assertThat(policy.rulesOf(client))
        .containsExactly("allow sub ward/3/#", "deny sub 3/notes/nurse");

    policy.remove(at(client) + "/attributes/ward");
    api.admin("DELETE", at(client) + "/attributes/ward").expectError(404, "not_found");
    assertThat(policy.rulesOf(client)).containsExactly("deny sub +/notes/nurse");
  }

  @Test
  void aDamagedValueYieldsNoToken() {
    Login client = api.addClient("damaged", List.of("${{attr.w}}"), List.of());
    policy.set(client, "w", "a");
    server
        .database()
        .sql("UPDATE client_attribute SET level_text = '#' WHERE client_name = 'damaged'")
        .update();

    api.token(client).expectError(500, "server_error");
  }
}
