package dev.propolis.protocol.internal.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jwt.SignedJWT;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TokenVerifierTest {
  private static final Instant NOW = Instant.ofEpochSecond(1_800_000_000);

  private final SigningKey issuerKey = SigningKey.generate();
  private final String keyId = Jwks.toJwk(issuerKey.verifyingKey()).getKeyID();
  private final String header = "{\"alg\":\"EdDSA\",\"kid\":\"" + keyId + "\"}";
  private final Secret brokerKey = Secret.generate();
  private final Secret clientKey = Secret.generate();
  private final TokenVerifier verifier =
      new TokenVerifier(
          "as",
          "broker",
          brokerKey,
          id -> Optional.of(issuerKey.verifyingKey()).filter(key -> id.equals(keyId)),
          Clock.fixed(NOW, ZoneOffset.UTC));

  private static Policy policy() throws FormatException {
    return new Policy(
        List.of(new Rule(Action.PUBLISH, TopicFilter.of("a/#"))),
        List.of(new Rule(Action.PUBLISH, TopicFilter.of("a/b"))),
        List.of(new Protection(TopicFilter.of("a/+"), ProtectionLevel.SEALED)));
  }

  private String token(ConfirmationKey key, Secret wrappingKey) throws FormatException {
    return new TokenSigner(issuerKey).sign(claimsFor(key), wrappingKey);
  }

  private TokenClaims claimsFor(ConfirmationKey key) throws FormatException {
    return new TokenClaims(
        "as", "broker", "bed1", "id", NOW, NOW.plusSeconds(1), key, policy(), 0, Optional.empty());
  }

  private Map<String, Object> claims() throws Exception {
    return SignedJWT.parse(token(new ConfirmationKey.Symmetric(clientKey), brokerKey))
        .getPayload()
        .toJSONObject();
  }

  private static String assemble(
      String header, Map<String, Object> claims, UnaryOperator<byte[]> signer) {
    String input =
        Base64URL.encode(header) + "." + Base64URL.encode(JSONObjectUtils.toJSONString(claims));
    return input + "." + Base64URL.encode(signer.apply(input.getBytes(US_ASCII)));
  }

  private String with(String claim, Object value) throws Exception {
    Map<String, Object> claims = claims();
    claims.compute(claim, (name, old) -> value);
    return assemble(header, claims, issuerKey::sign);
  }

  private void assertRefused(String token, RefusalReason reason) {
    assertThat(catchThrowableOfType(TokenException.class, () -> verifier.verify(token)))
        .isNotNull()
        .extracting(TokenException::reason)
        .isEqualTo(reason);
  }

  @Test
  void carriesPolicyAndEitherKindOfKey() throws Exception {
    ConfirmationKey publicKey =
        new ConfirmationKey.Asymmetric(SigningKey.generate().verifyingKey());
    assertThat(verifier.verify(token(publicKey, brokerKey)).claims())
        .isEqualTo(claimsFor(publicKey));
    ConfirmationKey shared =
        verifier
            .verify(token(new ConfirmationKey.Symmetric(clientKey), brokerKey))
            .claims()
            .confirmation();
    assertThat(shared.verifies(new byte[1], clientKey.hmacSha256(new byte[1]))).isTrue();
  }

  @Test
  void aJwtAndAnIntrospectionAnswerCarryTheSameClaims() throws Exception {
    Limits limits = new Limits(1, false, Optional.of(Set.of("g", "h")));
    Policy limited =
        new Policy(
            List.of(new Rule(Action.SUBSCRIBE, TopicFilter.of("a/#"), Instant.EPOCH, limits)),
            List.of(),
            List.of());
    TokenClaims claims =
        new TokenClaims(
            "as",
            "broker",
            "bed1",
            "id",
            NOW,
            NOW.plusSeconds(1),
            ConfirmationKey.Certificate.ofDer(new byte[3]),
            limited,
            1_800_000_000_123L,
            Optional.of("bm9uY2U"));

    assertThat(verifier.verify(new TokenSigner(issuerKey).sign(claims, brokerKey)).claims())
        .isEqualTo(claims);
    String answer = Introspection.active(claims, brokerKey);
    assertThat(verifier.verifyIntrospected(answer).claims()).isEqualTo(claims);
    assertThatThrownBy(
            () ->
                verifier.verifyIntrospected(answer.replace("\"active\":true", "\"active\":false")))
        .hasMessageContaining("does not know");
    assertThatThrownBy(() -> verifier.verifyIntrospected(answer.replace("broker", "other")))
        .hasMessageContaining("audience");
  }

  @Test
  void limitsNeverWidenTheScope() throws Exception {
    String token =
        with(
            "propolis",
            Map.of(
                "v",
                1,
                "deny",
                "W10",
                "protect",
                List.of(),
                "limits",
                List.of(Map.of("action", "pub", "filter", "#"))));

    assertThat(verifier.verify(token).claims().policy().allowed()).isEqualTo(policy().allowed());
  }

  @Test
  void aConfirmationHoldsOneKeyBesideUnknownMembers() throws Exception {
    Map<String, Object> jwk = Jwks.toJwk(issuerKey.verifyingKey()).toJSONObject();

    assertThat(verifier.verify(with("cnf", Map.of("jwk", jwk, "later", 1))).claims().confirmation())
        .isEqualTo(new ConfirmationKey.Asymmetric(issuerKey.verifyingKey()));
    assertRefused(
        with("cnf", Map.of("jwk", jwk, "x5t#S256", "AAAA")), RefusalReason.TOKEN_BAD_CLAIMS);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "TOKEN_.*")
  void eachReasonHasItsOwnLabel(RefusalReason reason) {
    assertThat(reason.label()).isEqualToIgnoringCase(reason.name());
  }

  @Test
  void symmetricKeyIsOnlyForItsBroker() throws Exception {
    assertThat(claims().toString()).doesNotContain(Base64Url.encode(clientKey.reveal()));
    assertRefused(
        token(new ConfirmationKey.Symmetric(clientKey), Secret.generate()),
        RefusalReason.TOKEN_BAD_CLAIMS);
    assertRefused(
        with("cnf", Map.of("jwk", Jwks.toJwk(clientKey).toJSONObject())),
        RefusalReason.TOKEN_BAD_CLAIMS);
  }

  @Test
  void refusesOtherAlgorithmsAndKeys() throws Exception {
    assertRefused(
        assemble("{\"alg\":\"none\"}", claims(), input -> new byte[0]),
        RefusalReason.TOKEN_UNSIGNED);
    assertRefused(
        assemble(
            header.replace("EdDSA", "HS256"),
            claims(),
            Secret.of(issuerKey.verifyingKey().toByteArray())::hmacSha256),
        RefusalReason.TOKEN_WRONG_ALGORITHM);
    assertRefused(
        assemble(header, claims(), SigningKey.generate()::sign), RefusalReason.TOKEN_BAD_SIGNATURE);
    assertRefused(
        assemble(header.replace(keyId, "other"), claims(), issuerKey::sign),
        RefusalReason.TOKEN_UNKNOWN_KEY);
    assertRefused(
        assemble(header.replace("{", "{\"crit\":[\"x\"],\"x\":1,"), claims(), issuerKey::sign),
        RefusalReason.TOKEN_MALFORMED);
  }

  @Test
  void checksEachClaim() throws Exception {
    assertRefused(with("iss", "other"), RefusalReason.TOKEN_WRONG_ISSUER);
    assertRefused(with("aud", "other"), RefusalReason.TOKEN_WRONG_AUDIENCE);
    assertRefused(with("exp", NOW.getEpochSecond()), RefusalReason.TOKEN_EXPIRED);
    assertRefused(with("exp", null), RefusalReason.TOKEN_EXPIRED);
    assertRefused(with("nbf", NOW.getEpochSecond() + 61), RefusalReason.TOKEN_NOT_YET_VALID);
    assertThat(verifier.verify(with("nbf", NOW.getEpochSecond() + 60)).claims().subject())
        .isEqualTo("bed1");
    assertRefused(with("sub", "a/b"), RefusalReason.TOKEN_BAD_CLAIMS);
    assertRefused(with("scope", null), RefusalReason.TOKEN_BAD_CLAIMS);
    assertRefused(with("cnf", null), RefusalReason.TOKEN_BAD_CLAIMS);
    assertRefused(
        with("propolis", Map.of("v", 2, "deny", "W10", "protect", List.of())),
        RefusalReason.TOKEN_BAD_CLAIMS);
    assertRefused(
        with("propolis", Map.of("v", 1, "deny", "W10", "protect", List.of(List.of("a", "new")))),
        RefusalReason.TOKEN_BAD_CLAIMS);
  }

  @Test
  void garbageGivesATokenExceptionAndNothingElse() throws Exception {
    for (String text : List.of("", "a.b.c", "..", "bnVsbA.e30.", "x".repeat(60_001))) {
      assertRefused(text, RefusalReason.TOKEN_MALFORMED);
    }
    Random random = new Random(2);
    String token = token(new ConfirmationKey.Symmetric(clientKey), brokerKey);
    // The last character has spare bits that decoding ignores.
    for (int position = 0; position < token.length() - 1; position++) {
      char[] altered = token.toCharArray();
      altered[position] ^= (char) (1 + random.nextInt(127));
      assertThatThrownBy(() -> verifier.verify(new String(altered)))
          .isInstanceOf(TokenException.class);
    }
  }
}
