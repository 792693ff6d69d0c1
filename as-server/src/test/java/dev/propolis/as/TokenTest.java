package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenTest {
  private static final SigningKey KEY = SigningKey.generate();

  @AutoClose private static TestServer server;
  private static Api api;
  private static RegisteredBroker broker;
  private static Login nurse;
  private static Instant registeredAt;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    broker = api.addBroker("edge");
    nurse = api.addClient("nurse@ward", List.of("notes/+"), List.of("ecg/#", "alarms"));
    registeredAt = server.clock.peek();
    api.protect("ecg/1/#", "sealed").expect(200);
    api.protect("notes/#", "e2e").expect(200);
    api.protect("billing/#", "sealed").expect(200);
    server.clock.advance(Duration.ofMinutes(5));
  }

  @Test
  void withoutABodyGrantsAllThatPolicyAllowsUnderAFreshSymmetricKey() throws Exception {
    Answer answer = api.token(nurse);
    TokenClaims token = verify(answer);

    assertThat(answer.header("Content-Type")).isEqualTo(Api.ACE_JSON);
    assertThat(answer.header("Cache-Control")).isEqualTo("no-store");
    assertThat(answer.json().propertyNames())
        .containsExactlyInAnyOrder(
            "access_token", "token_type", "expires_in", "scope", "ace_profile", "cnf");
    assertThat(answer.text("token_type")).isEqualTo("PoP");
    assertThat(answer.text("ace_profile")).isEqualTo("mqtt_tls");
    assertThat(answer.json().get("expires_in").longValue()).isEqualTo(3600);
    assertThat(token.subject()).isEqualTo("nurse@ward");
    assertThat(token.policy().allowed())
        .containsExactly(pub("notes/+"), sub("ecg/#"), sub("alarms"))
        .isEqualTo(Scope.parse(answer.text("scope")));

    Secret key = Jwks.toSecret(JWK.parse(answer.json().at("/cnf/jwk").toString()));
    byte[] challenge = Entropy.bytes(16);
    assertThat(token.confirmation().verifies(challenge, key.hmacSha256(challenge))).isTrue();
    TokenClaims next = verify(api.token(nurse));
    assertThat(next.confirmation().verifies(challenge, key.hmacSha256(challenge))).isFalse();
    assertThat(next.id()).isNotEqualTo(token.id());
  }

  @Test
  void aKeyClaimBringsAGrantThatSaysWhatTheTokenSays() throws Exception {
    Answer answer = api.token(nurse, Map.of("propolis_key_claim", Api.keyClaim(nurse, KEY)));
    TokenClaims token = verify(answer);
    Grant grant = api.verifyGrant(answer);

    assertThat(answer.bytes("propolis_root_key")).isEqualTo(api.root().toByteArray());
    assertThat(token.confirmation()).isInstanceOf(ConfirmationKey.Symmetric.class);
    assertThat(grant.principal()).isEqualTo("nurse@ward");
    assertThat(grant.audience()).isEqualTo("edge");
    assertThat(grant.publicKey()).isEqualTo(KEY.verifyingKey());
    assertThat(grant.relay()).isNull();
    assertThat(grant.expiresAt())
        .isEqualTo(token.expiresAt())
        .isEqualTo(server.clock.peek().plusSeconds(3600).truncatedTo(ChronoUnit.SECONDS));
    assertThat(grant.policy().allowed())
        .containsExactly(started(pub("notes/+")), started(sub("ecg/#")), started(sub("alarms")));
    assertThat(grant.policy().protections())
        .isEqualTo(token.policy().protections())
        .containsExactly(
            new Protection(TopicFilter.of("ecg/1/#"), ProtectionLevel.SEALED),
            new Protection(TopicFilter.of("notes/#"), ProtectionLevel.E2E));
  }

  @Test
  void theGrantTellsTheTimeAfterTheDatabaseWork() throws Exception {
    server.clock.afterNextReading(() -> server.clock.advance(Duration.ofMillis(1001)));

    assertThat(api.verifyGrant(api.tokenAndGrant(nurse)).issuedAt()).isEqualTo(server.clock.peek());
  }

  @Test
  void aStallLongerThanTheLifetimeYieldsNoDeadToken() throws Exception {
    server.clock.afterNextReading(() -> server.clock.advance(Duration.ofHours(2)));

    assertThat(verify(api.token(nurse)).expiresAt()).isAfter(server.clock.peek());
  }

  @Test
  void theCertificateIsRenewedBeforeItCutsAGrantShort() throws Exception {
    Instant firstEnd = certificateEnd(api.tokenAndGrant(nurse));
    server.clock.advance(Duration.between(server.clock.peek(), firstEnd).minusHours(25));

    Answer answer = api.tokenAndGrant(nurse);

    assertThat(certificateEnd(answer)).isAfter(firstEnd);
    assertThat(api.verifyGrant(answer).expiresAt()).isAfter(server.clock.peek().plusSeconds(3599));
  }

  @ParameterizedTest
  @ValueSource(strings = {Api.ACE_JSON, Api.JSON, Api.JSON + "; charset=UTF-8", Api.FORM})
  void everyEncodingCarriesEveryParameter(String type) throws Exception {
    Map<String, Object> parameters =
        Map.of(
            "grant_type", "client_credentials",
            "audience", "edge",
            "ace_profile", "mqtt_tls",
            "scope", Scope.encode(List.of(sub("alarms"))),
            "req_cnf", confirmation(KEY),
            "propolis_key_claim", Api.keyClaim(nurse, KEY),
            "unknown", "is ignored");

    Answer answer =
        api.token(nurse, type, type.equals(Api.FORM) ? form(parameters) : Api.json(parameters));

    TokenClaims token = verify(answer);
    assertThat(token.confirmation()).isEqualTo(new ConfirmationKey.Asymmetric(KEY.verifyingKey()));
    assertThat(token.policy().allowed()).containsExactly(sub("alarms"));
    assertThat(answer.json().has("cnf")).isFalse();
  }

  @Test
  void aScopeIsCutToWhatPolicyCoversAndKeepsItsStartTimes() throws Exception {
    String scope =
        Scope.encode(List.of(sub("ecg/+/lead"), pub("ecg/1/lead"), sub("#"), pub("notes/#")));

    Answer answer =
        api.token(nurse, Map.of("scope", scope, "propolis_key_claim", Api.keyClaim(nurse, KEY)));

    Policy policy = api.verifyGrant(answer).policy();
    assertThat(policy.allowed()).containsExactly(started(sub("ecg/+/lead")));
    assertThat(policy.protections())
        .extracting(each -> each.filter().toString())
        .containsExactly("ecg/1/#");
    assertThat(verify(answer).policy().allowed())
        .containsExactly(sub("ecg/+/lead"))
        .isEqualTo(Scope.parse(answer.text("scope")));
  }

  @Test
  void anEmptyScopeGrantsNothing() throws Exception {
    assertThat(verify(api.token(nurse, Map.of("scope", "W10"))).policy().allowed()).isEmpty();
  }

  static Stream<String> badScopes() throws FormatException {
    List<Rule> tooMany = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      tooMany.add(sub("ecg/" + i));
    }
    return Stream.concat(
        Stream.of("", "not base64url", Scope.encode(List.of(pub("alarms"))), Scope.encode(tooMany)),
        Stream.of(
                "{}",
                "[[\"alarms\",[]]]",
                "[[\"alarms\",[\"all\"]]]",
                "[[\"ecg/#/x\",[\"sub\"]]]",
                "[".repeat(40_000) + "]".repeat(40_000))
            .map(json -> Base64Url.encode(json.getBytes(UTF_8))));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("badScopes")
  void refusesAScopeThatIsMalformedForbiddenOrTooLarge(String scope) {
    api.token(nurse, Map.of("scope", scope)).expectError(400, "invalid_scope");
  }

  @Test
  void takesAScopeOfUpTo2000Rights() {
    Login client = api.addClient("many", List.of("a"), List.of());
    String most = "publish_a" + " publish_a".repeat(1999);
    api.token(client, Map.of("scope", most)).expect(200);
    api.token(client, Map.of("scope", most + " publish_a")).expectError(400, "invalid_scope");
  }

  @Test
  void bindsNoKeyThatTheClientHasNotShownItHolds() {
    Map<String, Object> wanted = confirmation(KEY);
    byte[] forged = KeyClaim.sign(nurse.name(), KEY);
    forged[forged.length - 1] ^= 1;

    api.token(nurse, Map.of("req_cnf", wanted)).expectError(400, "invalid_request");
    api.token(
            nurse,
            Map.of(
                "req_cnf",
                wanted,
                "propolis_key_claim",
                Api.keyClaim(nurse, SigningKey.generate())))
        .expectError(400, "invalid_request");
    for (String claim :
        List.of(
            Base64Url.encode(forged),
            Base64Url.encode(KeyClaim.sign("another", KEY)),
            "AAAA",
            "?")) {
      api.token(nurse, Map.of("propolis_key_claim", claim)).expectError(400, "invalid_request");
    }
  }

  static Stream<Map<String, ?>> unsupportedKeys() throws Exception {
    Map<String, Object> good = Jwks.toJwk(KEY.verifyingKey()).toJSONObject();
    Object x = good.get("x");
    return Stream.of(
        Map.of(),
        Map.of("kid", "1"),
        Map.of("jwk", good, "jwe", "a second key"),
        Map.of("jwk", Map.of()),
        Map.of("jwk", Jwks.toJwk(Secret.generate()).toJSONObject()),
        Map.of("jwk", new ECKeyGenerator(Curve.P_256).generate().toPublicJWK().toJSONObject()),
        Map.of("jwk", Map.of("kty", "OKP", "crv", "X25519", "x", x)),
        Map.of("jwk", Map.of("kty", "OKP", "crv", "Ed25519", "x", "AAAA")),
        Map.of(
            "jwk",
            Map.of(
                "kty", "OKP", "crv", "Ed25519", "x", x, "d", Base64Url.encode(KEY.revealSeed()))));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("unsupportedKeys")
  void refusesOtherKindsOfKey(Map<String, ?> confirmation) {
    api.token(
            nurse, Map.of("req_cnf", confirmation, "propolis_key_claim", Api.keyClaim(nurse, KEY)))
        .expectError(400, "unsupported_pop_key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          application/json | {"grant_type":"password"}          | unsupported_grant_type
          application/json | {"ace_profile":"coap_dtls"}        | incompatible_ace_profiles
          application/json | {"audience":"elsewhere"}           | invalid_request
          application/json | {"scope":[["alarms",["sub"]]]}     | invalid_request
          application/json | {"req_cnf":"text"}                 | invalid_request
          application/json | {"scope":"W10","scope":null}       | invalid_request
          application/json | {"x":[[[[[[[[[]]]]]]]]]}           | invalid_request
          application/json | {} {}                              | invalid_request
          application/json | []                                 | invalid_request
          application/json | {                                  | invalid_request
          text/plain       | {}                                 | invalid_request
          no-slash         | {}                                 | invalid_request
          application/x-www-form-urlencoded | scope=W10&scope=W10 | invalid_request
          application/x-www-form-urlencoded | scope=%zz           | invalid_request
          application/x-www-form-urlencoded | req_cnf=text        | invalid_request
          """)
  void refusesBadParameters(String type, String body, String error) {
    api.token(nurse, type, body).expectError(400, error);
  }

  @Test
  void aCnonceIsEchoedAndBounded() throws Exception {
    String longest = "n".repeat(128);

    assertThat(verify(api.token(nurse, Map.of("cnonce", longest))).cnonce()).contains(longest);
    assertThat(verify(api.token(nurse)).cnonce()).isEmpty();
    for (String cnonce : List.of("", "AA==", "a b", longest + "n")) {
      api.token(nurse, Map.of("cnonce", cnonce)).expectError(400, "invalid_request");
    }
  }

  @Test
  void refusesAnUnknownTokenFormat() {
    api.token(nurse, Map.of("propolis_token_format", "cwt")).expectError(400, "invalid_request");
  }

  @Test
  void anEmptyProfileAsksWhichToUse() {
    assertThat(api.token(nurse, Api.JSON, "{\"ace_profile\":null}").text("ace_profile"))
        .isEqualTo("mqtt_tls");
    assertThat(api.token(nurse, Api.FORM, "ace_profile=&audience=").text("ace_profile"))
        .isEqualTo("mqtt_tls");
  }

  @Test
  void refusesParametersInTheUrl() {
    api.send("POST", "/token?scope=W10", nurse.header()).expectError(400, "invalid_request");
  }

  private static TokenClaims verify(Answer answer) throws Exception {
    return api.verifyToken(answer, broker, server.clock);
  }

  /**
   * Reads "not after", which follows two headers and the signing key (docs/reference/formats.md).
   */
  private static Instant certificateEnd(Answer answer) {
    return Instant.ofEpochMilli(ByteBuffer.wrap(answer.bytes("propolis_grant")).getLong(40));
  }

  private static Map<String, Object> confirmation(SigningKey key) {
    return Map.of("jwk", Jwks.toJwk(key.verifyingKey()).toJSONObject());
  }

  private static String form(Map<String, Object> parameters) {
    return parameters.entrySet().stream()
        .map(
            each ->
                each.getKey()
                    + "="
                    + URLEncoder.encode(
                        each.getValue() instanceof String text ? text : Api.json(each.getValue()),
                        UTF_8))
        .collect(Collectors.joining("&"));
  }

  private static Rule pub(String filter) throws FormatException {
    return new Rule(Action.PUBLISH, TopicFilter.of(filter));
  }

  private static Rule sub(String filter) throws FormatException {
    return new Rule(Action.SUBSCRIBE, TopicFilter.of(filter));
  }

  private static Rule started(Rule rule) {
    return new Rule(rule.action(), rule.filter(), registeredAt);
  }
}
