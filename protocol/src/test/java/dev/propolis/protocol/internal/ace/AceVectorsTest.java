package dev.propolis.protocol.internal.ace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** V1's scope is RFC 9431's Figure 9, and V2's key is from RFC 7800 section 3.3. */
class AceVectorsTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final String SCOPE =
      "W1sidG9waWMxIixbInB1YiIsInN1YiJdXSxbInRvcGljMi8jIixbInB1YiJdXSxbIisvdG9waWMzIixbInN1YiJdXV0";
  private static final byte[] BROKER_NONCE = HEX.parseHex("0001020304050607");
  private static final byte[] CLIENT_NONCE = HEX.parseHex("08090a0b0c0d0e0f");
  private static final byte[] COUNTING =
      HEX.parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");

  @Test
  void v1Scope() throws Exception {
    Policy policy = new Policy(Scope.parse(SCOPE), List.of(), List.of());
    assertThat(Scope.encode(policy.allowed())).isEqualTo(SCOPE);
    assertThat(
            Stream.of("topic1", "topic2/a", "x/topic3")
                .filter(topic -> policy.allows(Action.PUBLISH, topic)))
        .containsExactly("topic1", "topic2/a");
    for (String filter : List.of("x/topic3", "+/topic3")) {
      assertThat(policy.allowsSubscription(TopicFilter.of(filter))).as(filter).isTrue();
    }
    for (String filter : List.of("topic2/a", "#", "+/+")) {
      assertThat(policy.allowsSubscription(TopicFilter.of(filter))).as(filter).isFalse();
    }
    assertThat(Scope.encode(List.of())).isEqualTo("W10");
    assertThat(Scope.parse("W10")).isEmpty();
  }

  @Test
  void v2Hs256() throws Exception {
    Secret secret =
        Secret.of(Base64Url.decode("ZoRSOrFzN_FzUA5XKMYoVHyzff5oRJxl-IXRtztJ6uE", "key"));
    ConfirmationKey key = new ConfirmationKey.Symmetric(secret);
    assertChallenge(
        key,
        secret::hmacSha256,
        "3a21b30bc35abf621f95e742bb2b3059c801160e241000ab4d3ff554cfefee48");
    byte[] exporterProof =
        HEX.parseHex("f73c318ff6cf08a2388e611545f2d0f90345ccc1b8749fee6e1dc8061083e80b");
    assertThat(key.verifies(COUNTING, exporterProof)).isTrue();
    assertThat(key.verifies(COUNTING, Arrays.copyOf(exporterProof, 31))).isFalse();
  }

  @Test
  void v3Ed25519() throws Exception {
    SigningKey key = SigningKey.fromSeed(COUNTING);
    assertThat(Jwks.toJwk(key.verifyingKey()).getX())
        .hasToString("A6EHv_POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg");
    assertChallenge(
        new ConfirmationKey.Asymmetric(key.verifyingKey()),
        key::sign,
        "35b41d976b38c6c2881f74b02e8482bd5f3426de167e9c48036535220d609968"
            + "aa30253959799938438b8dbd2eae7621571d949059277b859bb9c9e02a556504");
  }

  @Test
  void v4AuthenticationData() throws Exception {
    byte[] encoded = AuthenticationData.askingForChallenge("a.b.c");
    assertThat(HEX.formatHex(encoded)).isEqualTo("0005612e622e63");
    assertThat(AuthenticationData.parse(encoded).token()).isEqualTo("a.b.c");
    assertThat(AuthenticationData.parse(encoded).exporterProof()).isEmpty();
    assertThat(
            AuthenticationData.parse(AuthenticationData.withProof("a.b.c", COUNTING))
                .exporterProof())
        .contains(COUNTING);
    assertThat(
            HEX.formatHex(
                new WireWriter().u8(0x15).text16(AuthenticationData.METHOD).toByteArray()))
        .isEqualTo("150003616365");
    assertThat(AuthenticationData.userName("a.b.c")).isEqualTo("aceYS5iLmM");
    assertThat(AuthenticationData.fromUserName("aceYS5iLmM", COUNTING).token()).isEqualTo("a.b.c");
    assertThatThrownBy(() -> AuthenticationData.fromUserName("aceYS5iLmM", new byte[0]))
        .isInstanceOf(FormatException.class);
    assertThatThrownBy(() -> AuthenticationData.fromUserName("ac", COUNTING))
        .isInstanceOf(FormatException.class);
  }

  @Test
  void challengeOfAnotherLengthIsNotSigned() {
    assertThatThrownBy(
            () ->
                AuthenticationData.answerChallenge(
                    COUNTING, CLIENT_NONCE, SigningKey.generate()::sign))
        .isInstanceOf(FormatException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{}",
        "[1]",
        "[null]",
        "[[\"a\"]]",
        "[[\"a\",[]]]",
        "[[\"a\",[\"all\"]]]",
        "[[\"a\",[null]]]",
        "[[\"a/#/b\",[\"pub\"]]]",
        "[[\"a\",\"pub\"]]",
        "[[\"a\",[\"pub\"],1]]",
        "[] x",
        "[[a,[pub]]]"
      })
  void refusesMalformedScopes(String json) {
    assertThatThrownBy(() -> Scope.parse(Base64Url.encode(json.getBytes(UTF_8))))
        .isInstanceOf(FormatException.class);
  }

  @Test
  void refusesDeeplyNestedScope() {
    assertThatThrownBy(
            () ->
                Scope.parse(
                    Base64Url.encode(("[".repeat(20_000) + "]".repeat(20_000)).getBytes(UTF_8))))
        .isInstanceOf(FormatException.class);
  }

  private static void assertChallenge(
      ConfirmationKey key, UnaryOperator<byte[]> prover, String proof) throws Exception {
    byte[] answer = AuthenticationData.answerChallenge(BROKER_NONCE, CLIENT_NONCE, prover);
    assertThat(HEX.formatHex(answer)).isEqualTo("08090a0b0c0d0e0f" + proof);
    assertThat(AuthenticationData.answersChallenge(answer, BROKER_NONCE, key)).isTrue();
    assertThat(AuthenticationData.answersChallenge(answer, CLIENT_NONCE, key)).isFalse();
    assertThat(AuthenticationData.answersChallenge(CLIENT_NONCE, BROKER_NONCE, key)).isFalse();
  }
}
