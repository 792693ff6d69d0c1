package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Names;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistrationTest extends PolicyFixture {
  @Test
  void aCodeGivesItsNameAndRolesOnce() throws Exception {
    policy.rule(policy.role("pump"), "allow pub dev/${{clientid}}/#");
    String code = api.enrolmentCode(Map.of("name", "pump-7", "roles", List.of("pump")));

    Answer answer =
        api.register(
            code,
            Map.of("client_name", "pump-8", "client_uri", "https://pump.example", "unknown", 1));

    assertThat(answer.json().get("client_id_issued_at").longValue())
        .isEqualTo(server.clock.peek().getEpochSecond());
    assertThat(answer.json().get("client_secret_expires_at").longValue()).isZero();
    assertThat(answer.header("Cache-Control")).isEqualTo("no-store");
    assertThat(policy.rulesOf(answer.login())).containsExactly("allow pub dev/pump-7/#");
    assertThat(new Follower(api, broker).catchUp().rulesOf("pump-7"))
        .containsExactly("allow pub dev/pump-7/#");
    api.register(code, Map.of()).expectError(401, "invalid_token");
  }

  @Test
  void aRegistrantCannotChooseWhatFillsThePlaceholder() throws Exception {
    policy.rule(policy.role("bed"), "allow sub ward/${{clientid}}/#");

    Login client =
        api.register(
                api.enrolmentCode(Map.of("roles", List.of("bed"))), Map.of("client_name", "icu"))
            .login();

    assertThat(client.name()).matches("icu-[0-9a-f]{16}");
    assertThat(policy.rulesOf(client)).containsExactly("allow sub ward/" + client.name() + "/#");
    Login twin =
        api.register(api.enrolmentCode(Map.of()), Map.of("client_name", client.name())).login();
    assertThat(twin.name()).isNotEqualTo(client.name());
  }

  @Test
  void anyLabelBecomesAValidName() throws Exception {
    for (String label : List.of("", "#", "$SYS/+", "../Bed 3\n", "数据", "x".repeat(5000))) {
      Login client =
          api.register(api.enrolmentCode(Map.of()), Map.of("client_name", label)).login();
      assertThat(policy.grant(client).principal()).isEqualTo(Names.check(client.name()));
    }
  }

  @Test
  void isClosedWithoutALiveCode() {
    String expired = api.enrolmentCode(Map.of("expires_in", 60));
    pass(60);
    // Before the next code is issued, which deletes the expired ones.
    api.register(expired, Map.of()).expectError(401, "invalid_token");
    Answer withdrawn = api.admin("POST", "/enrolments").expect(201);
    assertThat(withdrawn.instant("expires_at"))
        .isEqualTo(server.clock.peek().plus(Duration.ofDays(1)));
    assertThat(api.admin("GET", "/enrolments").body())
        .contains(withdrawn.text("expires_at"))
        .doesNotContain(withdrawn.text("code"));
    policy.remove("/enrolments/" + withdrawn.json().get("id"));
    String role = policy.role("brief");
    String orphaned = api.enrolmentCode(Map.of("roles", List.of("brief")));
    policy.remove(role);
    policy.role("brief");

    for (String code :
        Arrays.asList(
            null,
            "wrong",
            expired,
            withdrawn.text("code"),
            orphaned,
            api.adminHeader.substring("Bearer ".length()))) {
      api.register(code, Map.of("client_name", "x")).expectError(401, "invalid_token");
    }
    api.admin("DELETE", "/enrolments/x").expectError(404, "not_found");
  }

  @Test
  void aRefusedRegistrationLeavesTheCode() {
    String code = api.enrolmentCode(Map.of());
    Map<String, ?> key = Jwks.toJwk(SigningKey.generate().verifyingKey()).toJSONObject();
    String method = "token_endpoint_auth_method";

    for (Map<String, ?> metadata :
        List.<Map<String, ?>>of(
            Map.of(method, "none"),
            Map.of(method, "private_key_jwt"),
            Map.of(method, "private_key_jwt", "jwks", Map.of("keys", List.of(key, key))),
            Map.of(
                method,
                "private_key_jwt",
                "jwks",
                Map.of("keys", List.of(Jwks.toJwk(Secret.generate()).toJSONObject()))))) {
      api.register(code, metadata).expectError(400, "invalid_client_metadata");
    }
    api.register(code, Map.of()).expect(201);
  }

  @Test
  void aCodeNeverTakesOverAClient() {
    String code = api.enrolmentCode(Map.of("name", "taken"));
    Login first = api.addClient("taken");

    api.register(code, Map.of()).expectError(409, "conflict");
    api.admin("POST", "/enrolments", "{'name': 'taken'}").expectError(409, "conflict");
    api.token(first).expect(200);
  }

  @Test
  void refusesBadTermsForACode() {
    for (String body :
        List.of(
            "{'name': 'a/b'}", "{'expires_in': 0}", "{'expires_in': 31536001}", "{'role': 'x'}")) {
      api.admin("POST", "/enrolments", body).expectError(400, "invalid_request");
    }
    api.admin("POST", "/enrolments", "{'roles': ['absent']}").expectError(404, "not_found");
  }

  @Test
  void openRegistrationGivesNoRightsAndEndsAtItsLimit(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    installation.set("propolis.open-registration-limit", "2");
    try (TestServer open = new TestServer(installation, new TestClock())) {
      open.api.addBroker("edge");
      open.api.register("wrong", Map.of()).expectError(401, "invalid_token");

      Login client =
          open.api
              .register(
                  null, Map.of("client_name", "icu", "scope", "publish_#", "roles", List.of("a")))
              .login();

      assertThat(client.name()).matches("icu-[0-9a-f]{16}");
      assertThat(Scope.parse(open.api.token(client).text("scope"))).isEmpty();
      open.api.register(null, Map.of()).expect(201);
      open.api.register(null, Map.of()).expectError(401, "invalid_token");
      open.api.register(open.api.enrolmentCode(Map.of()), Map.of()).expect(201);
    }
  }
}
