package dev.propolis.as;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientNamesTest extends PolicyFixture {
  private static Answer add(String name) {
    return api.admin("POST", "/clients", Map.of("name", name));
  }

  private static Answer tokenByRawBasic(String name, String secret, Charset charset) {
    return api.send(
        "POST",
        "/token",
        "Basic " + Base64.getEncoder().encodeToString((name + ":" + secret).getBytes(charset)));
  }

  @ParameterizedTest
  @CsvSource({
    "aa:bb:cc:00:11:22, aa:bb:cc:00:11:22",
    "ann+pump@example.org, ann%2Bpump@example.org",
    "Küche 1, Küche 1",
    "Кухня 1, Кухня 1",
    "מטבח 1, מטבח 1",
    "병실 1, 병실 1",
    "病房 A1, 病房 A1"
  })
  void nameWorksFromRegistrationToRevocation(String name, String level) throws Exception {
    Login client = policy.client(name);
    policy.rule(PolicyApi.at(client), "allow pub dev/${{clientid}}/#");

    assertThat(api.verifyToken(api.token(client), broker, server.clock).subject()).isEqualTo(name);
    assertThat(policy.grant(client).principal()).isEqualTo(name);
    assertThat(policy.rulesOf(client)).containsExactly("allow pub dev/" + level + "/#");
    tokenByRawBasic(name, client.secret(), UTF_8).expect(200);

    api.admin("POST", PolicyApi.at(client) + "/revoke").expect(200);
    assertThat(api.feed(broker.login(), 0, 0).clients())
        .anyMatch(each -> each.client().equals(name) && each.revoked());
  }

  @Test
  void secretDecidesWhatAPlusInHttpBasicMeans() throws Exception {
    for (Login client : List.of(policy.client("bed 7"), policy.client("bed+7"))) {
      assertThat(
              api.verifyToken(
                      tokenByRawBasic("bed+7", client.secret(), UTF_8), broker, server.clock)
                  .subject())
          .isEqualTo(client.name());
    }
    tokenByRawBasic("bed+7", policy.client("bed7").secret(), UTF_8).expect(401);
    tokenByRawBasic("Büro", policy.client("Büro").secret(), ISO_8859_1).expect(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "p\u0430mp",
        "pump\ufe0f",
        "pu\u034fmp",
        "pump\u115f",
        "\u01c3pump",
        "püq\u0301\u0301",
        "1\u0662",
        "pump\uffff"
      })
  void mixedScriptsAndInvisibleCharactersAreRefused(String name) {
    assertThat(add(name).expectError(400, "invalid_request")).contains("one script");
    api.admin("POST", "/enrolments", Map.of("name", name)).expectError(400, "invalid_request");
  }

  @ParameterizedTest
  @CsvSource({
    "cope, \u0441\u043e\u0440\u0435",
    "\u0430\u0441\u0435, ace",
    "Tür 1, Tür l",
    "0a:0b, 0A:0B",
    "Окно, окно",
    "\u05d0 1, 1 \u05d0"
  })
  void nameThatLooksLikeAnotherIsRefused(String first, String second) {
    add(first).expect(201);
    assertThat(add(second).expectError(409, "conflict")).contains("looks like", first);
  }

  @Test
  void plainNamesAreDistinctWheneverTheyDiffer() {
    for (String name : List.of("bed1", "bedl", "bedI", "Bed1")) {
      add(name).expect(201);
    }
  }

  @Test
  void namesFromBeforeAnUpgradeAreProtectedToo() {
    add("pace").expect(201);
    add("later").expect(201);
    server.database().sql("UPDATE client SET skeleton = NULL, folded_name = NULL").update();
    add("\u0440\u0430\u0441\u0435").expectError(409, "conflict");
  }

  @Test
  void enrolmentCodeGivesSuchANameUnlessALookalikeCameFirst() {
    String code = api.enrolmentCode(Map.of("name", "Säule 1"));
    String other = api.enrolmentCode(Map.of("name", "Säule l"));
    assertThat(api.register(code, Map.of()).expect(201).text("client_id")).isEqualTo("Säule 1");
    api.register(other, Map.of()).expectError(409, "conflict");
  }

  @Test
  void otherNamesStayPlain() {
    api.admin("POST", "/roles", Map.of("name", "a b")).expectError(400, "invalid_request");
    api.admin("POST", "/brokers", Map.of("audience", "a:b")).expectError(400, "invalid_request");
  }
}
