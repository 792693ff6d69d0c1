package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.SigningKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClientAssertionTest extends PolicyFixture {
  private static final String TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  private static final String EDDSA = "{\"alg\":\"EdDSA\"}";

  private final SigningKey key = SigningKey.generate();
  private String name;

  @BeforeEach
  void register() {
    Answer answer =
        api.register(
                api.enrolmentCode(Map.of()),
                Map.of(
                    "token_endpoint_auth_method",
                    "private_key_jwt",
                    "jwks",
                    Map.of("keys", List.of(jwk(key)))))
            .expect(201);
    assertThat(answer.json().has("client_secret")).isFalse();
    name = answer.text("client_id");
  }

  @Test
  void anAssertionWorksOnceEvenIfItsRequestFails() throws Exception {
    String first = assertion(Map.of());
    String second = assertion(Map.of("aud", Installation.ISSUER + "/token"));

    assertThat(api.verifyToken(token(first, Map.of()), broker, server.clock).subject())
        .isEqualTo(name);
    token(second, Map.of("audience", "absent")).expectError(400, "invalid_request");
    pass(299);
    assertThat(token(first, Map.of()).expectError(401, "invalid_client")).contains("jti");
    assertThat(token(second, Map.of()).expectError(401, "invalid_client")).contains("jti");
    pass(1);
    assertThat(token(first, Map.of()).expectError(401, "invalid_client")).contains("exp");
    token(assertion(Map.of()), Map.of()).expect(200);
    assertThat(
            server
                .database()
                .sql("SELECT COUNT(*) FROM spent_assertion")
                .query(Long.class)
                .single())
        .isOne();
  }

  @Test
  void theKeyThatAuthenticatesNeedsNoClaimToBeBound() throws Exception {
    Answer answer = token(assertion(Map.of()), Map.of("req_cnf", Map.of("jwk", jwk(key))));

    assertThat(api.verifyToken(answer, broker, server.clock).confirmation())
        .isEqualTo(new ConfirmationKey.Asymmetric(key.verifyingKey()));
    token(assertion(Map.of()), Map.of("req_cnf", Map.of("jwk", jwk(SigningKey.generate()))))
        .expectError(400, "invalid_request");
  }

  @Test
  void aFormRevokesAToken() {
    String token = token(assertion(Map.of()), Map.of()).text("access_token");
    String form =
        "token="
            + token
            + "&client_assertion_type="
            + TYPE
            + "&client_assertion="
            + assertion(Map.of());

    api.send("POST", "/revoke", null, Api.FORM, form.getBytes(UTF_8)).expect(200);

    assertThat(api.isActive(broker, token)).isFalse();
  }

  @Test
  void theKeysHolderIsToldWhichClaimIsWrong() {
    for (Map.Entry<String, ?> wrong :
        List.<Map.Entry<String, ?>>of(
            Map.entry("iss", "another"),
            Map.entry("aud", "https://other.example"),
            Map.entry("aud", List.of()),
            Map.entry("aud", List.of(Installation.ISSUER, "https://other.example")),
            Map.entry("exp", in(0).getEpochSecond()),
            Map.entry("exp", in(301).getEpochSecond()),
            Map.entry("nbf", in(61).getEpochSecond()),
            Map.entry("jti", ""))) {
      assertThat(
              token(assertion(Map.ofEntries(wrong)), Map.of()).expectError(401, "invalid_client"))
          .contains(wrong.getKey());
    }
  }

  @Test
  void everyoneElseGetsTheAnswerToAWrongSecret() {
    String usual = api.token(new Login(name, "")).expect(401).body();
    String withSecret = policy.client("with-secret").name();

    for (String assertion :
        List.of(
            "",
            "a.b.c",
            sign(
                key,
                "{\"alg\":\"EdDSA\",\"x\":" + "[".repeat(9000) + "]".repeat(9000) + "}",
                Map.of()),
            sign(SigningKey.generate(), EDDSA, Map.of()),
            sign(key, "{\"alg\":\"none\"}", Map.of()),
            sign(key, "{\"alg\":\"HS256\"}", Map.of()),
            sign(key, "{\"alg\":\"EdDSA\",\"crit\":[\"x\"],\"x\":1}", Map.of()),
            assertion(Map.of("iss", withSecret, "sub", withSecret)),
            assertion(Map.of("iss", "nobody", "sub", "nobody")))) {
      assertThat(token(assertion, Map.of()).expect(401).body()).isEqualTo(usual);
    }
    assertThat(token(assertion(Map.of()), Map.of("client_id", withSecret)).expect(401).body())
        .isEqualTo(usual);
    assertThat(token(assertion(Map.of()), Map.of("client_assertion_type", "x")).expect(401).body())
        .isEqualTo(usual);
    api.revoke(new Login(name, "")).expect(200);
    assertThat(token(assertion(Map.of()), Map.of()).expect(401).body()).isEqualTo(usual);
  }

  @Test
  void aWrongKeyIsListedUnderTheClientsName() {
    token(sign(SigningKey.generate(), EDDSA, Map.of()), Map.of()).expect(401);

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> api.admin("GET", "/refusals?client=" + name).body().contains("wrong_key"));
  }

  @Test
  void aResetPutsASecretInPlaceOfTheKey() {
    Login reset = new Login(name, api.admin("POST", "/clients/" + name + "/secret").text("secret"));

    token(assertion(Map.of()), Map.of()).expectError(401, "invalid_client");
    api.token(reset).expect(200);
    api.token(reset, Map.of("client_assertion_type", TYPE, "client_assertion", assertion(Map.of())))
        .expectError(400, "invalid_request");
  }

  @Test
  void aKeyThatEndsInMidRequestGetsNoToken() {
    String assertion = assertion(Map.of());
    // The request first reads the clock when the signature has been checked.
    server.clock.afterNextReading(
        () ->
            server
                .database()
                .sql("UPDATE client SET public_key = NULL WHERE name = ?")
                .param(name)
                .update());

    token(assertion, Map.of()).expectError(401, "invalid_client");
  }

  private String assertion(Map<String, ?> changes) {
    return sign(key, EDDSA, changes);
  }

  private String sign(SigningKey signer, String header, Map<String, ?> changes) {
    return ClientAssertion.sign(signer, header, name, in(300), changes);
  }

  private static Answer token(String assertion, Map<String, ?> more) {
    Map<String, Object> parameters =
        new HashMap<>(Map.of("client_assertion_type", TYPE, "client_assertion", assertion));
    parameters.putAll(more);
    return api.send("POST", "/token", null, Api.ACE_JSON, Api.json(parameters).getBytes(UTF_8));
  }

  private static Map<String, ?> jwk(SigningKey key) {
    return Jwks.toJwk(key.verifyingKey()).toJSONObject();
  }
}
