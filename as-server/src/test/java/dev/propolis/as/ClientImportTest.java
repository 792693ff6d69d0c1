package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientImportTest extends PolicyFixture {
  private static Answer add(String clients) {
    return api.admin("POST", "/clients/import", "{'clients': [" + clients + "]}");
  }

  @Test
  void importedClientIsAsIfAddedStepByStep() throws Exception {
    String role = policy.role("pumps");
    policy.rule(role, "allow pub in/${{attr.ward}}/${{clientid}}");
    policy.rule(policy.role("quiet"), "deny sub out/x");
    policy.join(policy.group("site"), "/roles/quiet");
    Instant added = server.clock.peek();

    Answer answer =
        add("{'name': 'bare'}, {'name': 'pump', 'roles': ['pumps'], 'groups': ['site'], 'attributes': [{'name': 'ward', 'value': 'icu'}],"
                + " 'rules': [{'effect': 'allow', 'action': 'sub', 'filter': 'out/#', 'share_groups': ['g']}]}")
            .expect(201);

    pass(60);
    Login pump = new Login("pump", answer.json().at("/clients/1/secret").asString());
    assertThat(policy.rulesOf(pump))
        .containsExactlyInAnyOrder("allow pub in/icu/pump", "allow sub out/#", "deny sub out/x");
    assertThat(policy.grant(pump).policy().allowed()).allMatch(rule -> rule.since().equals(added));
    Follower follower = new Follower(api, broker).catchUp();
    assertThat(follower.rulesOf("pump")).isEqualTo(policy.rulesOf(pump));
    policy.set(pump, "unused", "1");
    assertThat(follower.next(0).clients()).as("news after a change of no right").isEmpty();
    assertThat(api.admin("GET", "/audit?client=pump").body())
        .contains("client_registered", "role 'pumps'", "attribute ward")
        .doesNotContain("icu");
  }

  @Test
  void onlyTheClientsOfAnImportBearItsId() {
    api.admin("POST", "/clients/import", "{'import_id': 'run-1', 'clients': [{'name': 'ours'}]}")
        .expect(201);
    api.addClient("theirs");
    api.admin("POST", "/clients/import", "{'import_id': 'run-1', 'clients': [{'name': 'theirs'}]}")
        .expect(409);

    assertThat(api.admin("GET", "/clients/ours").text("import_id")).isEqualTo("run-1");
    assertThat(api.admin("GET", "/clients/theirs").json().has("import_id")).isFalse();
  }

  @Test
  void largestPolicyThatIsNotTriedOutFitsATokenAndAGrant() throws Exception {
    // Of all characters, JSON takes the most bytes for this one. With a limit, a token has the rule
    // twice.
    String rules =
        Stream.of("a", "b")
            .map(
                start ->
                    "{'effect': 'allow', 'action': 'pub', 'max_qos': 0, 'filter': '"
                        + start
                        + "\\u0001".repeat(959)
                        + "'}")
            .collect(Collectors.joining(", "));

    Answer answer = add("{'name': 'wide', 'rules': [" + rules + "]}").expect(201);

    assertThat(policy.rulesOf(new Login("wide", answer.json().at("/clients/0/secret").asString())))
        .hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      quoteCharacter = '`',
      textBlock =
          """
      'name': 'taken' | already exists
      'name': 'Küche 1' | is there twice
      'name': 'Küche l' | looks like
      'name': 'tak\u00e9n', 'roles': ['absent'] | no role 'absent'
      'name': 'x', 'rules': [{'effect': 'deny', 'action': 'pub', 'filter': 'x', 'expires_at': '2001-01-01T00:00:00Z'}] | expiry has passed
      """)
  void badClientNamesItsLineAndStopsTheBatch(String client, String cause) {
    add("{'name': 'taken'}");

    assertThat(
            add("{'name': 'Küche 1', 'line': 2}, {" + client + ", 'line': 3}")
                .text("error_description"))
        .startsWith("Line 3: ")
        .contains(cause);
    assertThat(api.admin("GET", "/clients").body()).doesNotContain("Küche");
  }
}
