package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class JdkInteropTest {
  static Stream<Arguments> protocolsAndKeys() {
    return Stream.of("TLSv1.3", "TLSv1.2")
        .flatMap(
            protocol ->
                Stream.of(
                        "secp256r1",
                        "secp384r1",
                        "secp521r1",
                        "Ed25519",
                        "RSA:2048",
                        "RSASSA-PSS:2048")
                    .map(key -> Arguments.of(protocol, key)));
  }

  static Stream<String> suites() throws Exception {
    return Stream.of(Stack.OURS.server().getSupportedCipherSuites());
  }

  @ParameterizedTest
  @MethodSource("protocolsAndKeys")
  void authenticatesMutuallyInBothRoles(String protocol, String key) throws Exception {
    Identity identity = Identity.of(key);
    for (Stack clientStack : Stack.values()) {
      SSLEngine client = clientStack.client(protocol, identity);
      SSLEngine server = opposite(clientStack).server(identity);
      server.setNeedClientAuth(true);
      Link link = Link.connect(client, server);

      End ours = clientStack == Stack.OURS ? link.client() : link.server();
      SSLSession session = ours.engine.getSession();
      assertThat(ours.timesFinished).isOne();
      assertThat(session.getProtocol()).isEqualTo(protocol);
      assertThat(session.getPeerCertificates()).containsExactly(identity.chainArray());
      assertThat(session.getLocalCertificates()).containsExactly(identity.chainArray());
      assertThat(client.getSession().getCipherSuite())
          .isEqualTo(server.getSession().getCipherSuite());
    }
  }

  @ParameterizedTest
  @MethodSource("suites")
  void speaksEverySuiteInBothRoles(String suite) throws Exception {
    for (Stack clientStack : Stack.values()) {
      SSLEngine client = Stack.clientOf(clientStack.context(), "localhost");
      SSLEngine server = opposite(clientStack).server(Identity.SERVER, Identity.of("RSA:2048"));
      (clientStack == Stack.OURS ? client : server).setEnabledCipherSuites(new String[] {suite});
      Link.connect(client, server);

      assertThat(client.getSession().getCipherSuite()).isEqualTo(suite);
      assertThat(server.getSession().getCipherSuite()).isEqualTo(suite);
    }
  }

  @ParameterizedTest
  @EnumSource
  void updatesKeysAtEitherEndsRequest(Stack clientStack) throws Exception {
    Link link =
        Link.connect(clientStack.client("TLSv1.3"), opposite(clientStack).server(Identity.SERVER));

    for (End requester : List.of(link.client(), link.server())) {
      requester.engine.beginHandshake();
      assertThat(requester.engine.getHandshakeStatus()).isEqualTo(HandshakeStatus.NEED_WRAP);
      link.exchangeAll();
      link.assertCarriesData();
    }
  }

  @ParameterizedTest
  @EnumSource
  void refusesThePeersRenegotiation(Stack clientStack) throws Exception {
    Link link =
        Link.connect(clientStack.client("TLSv1.2"), opposite(clientStack).server(Identity.SERVER));
    End ours = clientStack == Stack.OURS ? link.client() : link.server();
    End jdk = clientStack == Stack.OURS ? link.server() : link.client();

    jdk.engine.beginHandshake();
    link.exchangeAll();

    assertThat(ours.failure).hasMessageContaining("Renegotiation is refused");
    assertThat(jdk.failure).hasMessageContaining("handshake_failure");
  }

  @Test
  void startsNoRenegotiation() throws Exception {
    Link link = Link.ours("TLSv1.2");

    assertThatThrownBy(link.client().engine::beginHandshake)
        .isInstanceOf(SSLHandshakeException.class);
    link.assertCarriesData();
  }

  /** A resumed handshake has no Certificate message, so it would not consult the key manager. */
  @ParameterizedTest
  @BothProtocols
  void neverResumesInEitherRole(String protocol) throws Exception {
    for (Stack clientStack : Stack.values()) {
      SwitchingKeyManager keys = new SwitchingKeyManager();
      SSLContext clients = clientStack.context();
      SSLContext servers =
          opposite(clientStack).context(new KeyManager[] {keys}, Identity.trustManager());
      for (Identity identity :
          List.of(
              Identity.SERVER,
              Identity.INTERMEDIATE.issue("secp256r1", "localhost", Duration.ofDays(1)))) {
        keys.identity = identity;
        SSLEngine client = Stack.clientOf(clients, "localhost");
        client.setEnabledProtocols(new String[] {protocol});
        Link.connect(client, Stack.serverOf(servers));

        assertThat(client.getSession().getPeerCertificates())
            .containsExactly(identity.chainArray());
      }
    }
  }

  private static Stack opposite(Stack stack) {
    return stack == Stack.OURS ? Stack.JDK : Stack.OURS;
  }
}
