package dev.propolis.protocol.internal.ace;

import static dev.propolis.protocol.internal.Fuzzing.refusesCleanly;
import static dev.propolis.protocol.internal.Fuzzing.withMutations;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.Fuzzing;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What anyone who reaches a broker's listener can send before it is known. */
class TokenFuzzTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final SigningKey ISSUER = Fuzzing.key("issuer");
  private static final Secret BROKER_KEY = Fuzzing.secret("broker");
  private static final Secret PROOF_KEY = Fuzzing.secret("proof");
  private static final List<ConfirmationKey> KEYS =
      List.of(
          new ConfirmationKey.Symmetric(PROOF_KEY),
          new ConfirmationKey.Asymmetric(Fuzzing.key("holder").verifyingKey()),
          new ConfirmationKey.Certificate(Bytes.copyOf(new byte[Sha256.SIZE])));
  private static final TokenVerifier VERIFIER =
      new TokenVerifier(
          "as",
          "broker",
          BROKER_KEY,
          id -> Optional.of(ISSUER.verifyingKey()),
          Clock.fixed(NOW, ZoneOffset.UTC));

  private static TokenClaims claimsFor(ConfirmationKey key) throws FormatException {
    Policy policy =
        new Policy(
            List.of(
                new Rule(Action.PUBLISH, TopicFilter.of("ward/+")),
                new Rule(
                    Action.SUBSCRIBE,
                    TopicFilter.of("#"),
                    Instant.EPOCH,
                    new Limits(1, false, Optional.of(Set.of("g"))))),
            List.of(new Rule(Action.SUBSCRIBE, TopicFilter.of("bills/#"))),
            List.of(new Protection(TopicFilter.of("ward/#"), ProtectionLevel.E2E, true)));
    return new TokenClaims(
        "as", "broker", "bed", "id", NOW, NOW.plusSeconds(60), key, policy, 7, Optional.of("n"));
  }

  private static String token(int key) throws FormatException {
    return new TokenSigner(ISSUER).sign(claimsFor(KEYS.get(key)), BROKER_KEY);
  }

  static Stream<Arguments> authenticationData() throws FormatException {
    return withMutations(
        AuthenticationData.withProof("a.b.c", new byte[32]),
        AuthenticationData.askingForChallenge(OpaqueToken.generate()),
        (AuthenticationData.userName("a.b.c") + " proof").getBytes(UTF_8),
        "ace a.b.c".getBytes(UTF_8),
        PskIdentity.of(PROOF_KEY).getBytes(UTF_8));
  }

  @MethodSource
  @FuzzTest
  void authenticationData(byte @NotNull [] input) {
    refusesCleanly(
        () -> {
          AuthenticationData data = AuthenticationData.parse(input);
          assertThat(
                  AuthenticationData.withProof(
                      data.token(), data.exporterProof().orElse(new byte[0])))
              .isEqualTo(input);
        });
    String text = new String(input, UTF_8);
    String[] login = text.split(" ", 2);
    refusesCleanly(
        () -> AuthenticationData.fromUserName(login[0], login[login.length - 1].getBytes(UTF_8)));
    refusesCleanly(() -> PskIdentity.keyId(text));
    assertThat(KEYS)
        .noneMatch(
            key ->
                AuthenticationData.answersChallenge(
                    input, new byte[AuthenticationData.NONCE_SIZE], key));
  }

  static Stream<Arguments> tokens() throws FormatException {
    return withMutations(token(0), token(1), token(2));
  }

  @MethodSource
  @FuzzTest
  void tokens(byte @NotNull [] input) {
    refusesCleanly(
        () ->
            assertThat(VERIFIER.verify(new String(input, UTF_8)).claims().subject())
                .isEqualTo("bed"));
  }

  static Stream<Arguments> tokenHeaders() throws FormatException {
    return withMutations(
        new String(Base64Url.decode(token(0).split("\\.", -1)[0], "header"), UTF_8),
        "{\"alg\":\"EdDSA\",\"crit\":[\"b64\"],\"b64\":false,\"x5c\":[\"AA\"],\"jwk\":"
            + Jwks.toJwk(ISSUER.verifyingKey())
            + "}",
        "{\"alg\":\"dir\",\"enc\":\"A256GCM\"}",
        "{\"alg\":\"none\"}",
        "null");
  }

  @MethodSource
  @FuzzTest
  void tokenHeaders(byte @NotNull [] input) {
    // Base64 hides the header's JSON from mutations of a whole token.
    for (String rest : List.of(".e30.", ".e30.AAAA", "..AAAA.AAAA.AAAA")) {
      assertThatThrownBy(() -> VERIFIER.verify(Base64Url.encode(input) + rest))
          .isInstanceOf(TokenException.class);
    }
  }

  static Stream<Arguments> claims() throws FormatException {
    List<String> seeds = new ArrayList<>();
    for (ConfirmationKey key : KEYS) {
      seeds.add("{\"active\":true," + claimsFor(key).toJwt(BROKER_KEY).toString().substring(1));
    }
    // Mutations seldom reach a second layer of encoding, or give a member another type.
    for (String header :
        List.of(
            "null",
            "{\"alg\":\"dir\"}",
            "{\"alg\":\"none\",\"enc\":\"A256GCM\"}",
            "{\"alg\":\"dir\",\"enc\":\"A256GCM\"}")) {
      String jwe = Base64Url.encode(header.getBytes(UTF_8)) + "..AA.AA.AA";
      seeds.add(seeds.get(0).replaceFirst("(\"jwe\":\")[^\"]*", "$1" + jwe));
    }
    for (String jwk :
        List.of(
            "{}",
            "{\"kty\":\"RSA\",\"n\":\"\",\"e\":\"\",\"oth\":[{}]}",
            "{\"kty\":\"OKP\",\"crv\":\"\"}")) {
      seeds.add(seeds.get(1).replaceFirst("(\"jwk\":)\\{[^}]*}", "$1" + jwk));
    }
    seeds.add("null");
    return withMutations(seeds.toArray(String[]::new));
  }

  @MethodSource
  @FuzzTest
  void claims(byte @NotNull [] input) {
    // No mutation of a token gets past its signature, and an introspection's answer has none.
    refusesCleanly(
        () -> {
          TokenClaims claims = VERIFIER.verifyIntrospected(new String(input, UTF_8)).claims();
          assertThat(claims.expiresAt()).isAfter(NOW);
          claims.policy().allowsPublish("ward/1", 1, true);
        });
  }

  static Stream<Arguments> scopes() throws FormatException {
    return withMutations(
        Base64Url.decode(Scope.encode(claimsFor(KEYS.get(0)).policy().allowed()), "scope"));
  }

  @MethodSource
  @FuzzTest
  void scopes(byte @NotNull [] input) {
    refusesCleanly(
        () -> {
          List<Rule> rules = Scope.parse(Base64Url.encode(input));
          assertThat(Scope.parse(Scope.encode(rules))).hasSameElementsAs(rules);
        });
  }
}
