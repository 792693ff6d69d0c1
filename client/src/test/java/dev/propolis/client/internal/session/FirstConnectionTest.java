package dev.propolis.client.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ProofKey;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.ScriptedServer;
import dev.propolis.client.internal.TestCa;
import dev.propolis.client.internal.bootstrap.Bootstrap;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What the client makes of a token response, and what it then shows the broker. */
class FirstConnectionTest extends ScriptedPeers {
  @Test
  void brokerIsToldItsNameAndTheProtocol() throws Exception {
    assertThat(failureOf(usualFile(ACCOUNT))).hasMessageContaining(REACHED_THE_BROKER);
    assertThat(broker.connections).containsExactly("mqtt [localhost]");
  }

  @Test
  void tokenOfUnknownLifetimeIsNotUsed() throws Exception {
    for (Object lifetime : Arrays.asList(null, 0, "3600", Long.MAX_VALUE)) {
      server.tampering = answer -> answer.put("expires_in", lifetime);
      assertThat(failureOf(usualFile(ACCOUNT))).hasMessageContaining("expires_in");
    }
    assertThat(broker.connections).isEmpty();
  }

  @Test
  void tokenThatEndsBeforeItsGrantIsRenewedByItsOwnLifetime() throws Exception {
    server.tampering = answer -> answer.put("expires_in", 100);
    Credentials credentials =
        Bootstrap.withSecret(
                HttpsUrl.parse(server.url()), "me", "secret", ProofKey.HS256, ca.trust())
            .fetch();
    assertThat(credentials.after(0.5)).isEqualTo(server.now.plusSeconds(50));
  }

  @Test
  void bearerTokenIsNotUsed() throws Exception {
    server.tampering = answer -> answer.put("token_type", "Bearer");
    assertThat(failureOf(usualFile(ACCOUNT))).hasMessageContaining("not bound to a key");
  }

  @Test
  void redirectIsNotFollowed() throws Exception {
    try (ScriptedServer other = new ScriptedServer(ca.issue(TestCa.LOOPBACK))) {
      server.movedTo = other.url();
      assertThat(failureOf(usualFile(ACCOUNT))).hasMessageContaining("HTTP 307");
      assertThat(other.posts).isEmpty();
    }
  }

  @Test
  void grantForAnotherBrokerIsNotUsed() throws Exception {
    assertThat(failureOf(usualFile(ACCOUNT + "audience=another")))
        .hasMessageContaining("not the one that was asked for");
    assertThat(broker.connections).isEmpty();
  }

  @Test
  void tokenIsNotUploadedToABrokerWithAnotherKey() throws Exception {
    pin(ca.issue("localhost"));
    assertThat(failureOf(usualFile(ACCOUNT + "proof.method=raw-public-key")))
        .hasMessageContaining("cannot upload");
    assertThat(broker.connections).isEmpty();
  }

  @Test
  void brokerWithAnotherKeyThanTheServerNamesIsShownNoToken() throws Exception {
    pin(ca.issue("localhost"));
    assertThat(failureOf(usualFile(ACCOUNT + "proof.key=ed25519")).kind())
        .isEqualTo(PropolisException.Kind.CONNECTION);
    server.tampering = answer -> answer.put("rs_cnf", Map.of("kid", "unknown"));
    assertThat(failureOf(usualFile(ACCOUNT + "proof.key=ed25519"))).hasMessageContaining("rs_cnf");
    assertThat(broker.connections).isEmpty();

    pin(brokerIdentity);
    assertThat(failureOf(usualFile(ACCOUNT + "proof.key=ed25519")))
        .hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void hintGivesTheNextRequestItsCnonceAndNothingElse() throws Exception {
    broker.reason = RefusalReason.CNONCE_STALE;
    broker.hint =
        new ServerHint(
            "https://127.0.0.1:1/token", Optional.of("another-broker"), Optional.of("bm9uY2U"));
    assertThat(failureOf(usualFile(ACCOUNT)).reason()).contains("cnonce_stale");
    assertThat(server.posts).hasSize(2);
    assertThat(server.posts.get(1).getValue())
        .containsEntry("cnonce", "bm9uY2U")
        .doesNotContainKey("audience");
  }

  @Test
  void cnonceThatWouldSpoilTheRequestIsLeftOut() throws Exception {
    broker.reason = RefusalReason.CNONCE_STALE;
    broker.hint =
        new ServerHint("https://127.0.0.1:1/token", Optional.empty(), Optional.of("not base64"));
    assertThat(failureOf(usualFile(ACCOUNT)).reason()).contains("cnonce_stale");
    assertThat(server.posts.get(1).getValue()).doesNotContainKey("cnonce");
  }
}
