package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.security.AlgorithmConstraints;
import java.security.AlgorithmParameters;
import java.security.CryptoPrimitive;
import java.security.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NegotiationTest {
  private static final String AES_128 = "TLS_AES_128_GCM_SHA256";
  private static final String AES_256 = "TLS_AES_256_GCM_SHA384";

  @ParameterizedTest
  @CsvSource({"TLSv1.3, TLSv1.2", "TLSv1.2, TLSv1.3"})
  void disabledProtocolIsRefusedInBothRoles(String enabled, String offered) throws Exception {
    SSLEngine server = Stack.OURS.server(Identity.SERVER);
    server.setEnabledProtocols(new String[] {enabled});
    Link link = Link.attempt(Stack.JDK.client(offered), server);
    link.assertRefusedBy(link.server(), "protocol_version");

    SSLEngine jdkServer = Stack.JDK.server(Identity.SERVER);
    jdkServer.setEnabledProtocols(new String[] {offered});
    Link.assertRefused(
        Link.attempt(Stack.OURS.client(enabled), jdkServer).client(), "protocol_version");
  }

  @ParameterizedTest
  @CsvSource({
    "TLSv1.3, TLS_AES_256_GCM_SHA384",
    "TLSv1.2, TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
    "TLSv1.2, TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256",
    "TLSv1.2, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
  })
  void noCommonSuiteIsRefused(String protocol, String offered) throws Exception {
    SSLEngine server = Stack.OURS.server(Identity.SERVER);
    server.setEnabledCipherSuites(
        new String[] {
          AES_128,
          "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"
        });
    SSLEngine client = Stack.JDK.client(protocol);
    client.setEnabledCipherSuites(new String[] {offered});
    Link link = Link.attempt(client, server);

    link.assertRefusedBy(link.server(), "handshake_failure");
  }

  @Test
  void unsupportedSettingsAreRefusedAndChangeNothing() throws Exception {
    SSLEngine engine = Stack.OURS.client("TLSv1.3");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> engine.setEnabledProtocols(new String[] {"TLSv1.2", "TLSv1.1"}))
        .withMessageContaining("TLSv1.1");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                engine.setSSLParameters(
                    new SSLParameters(
                        new String[] {"TLS_RSA_WITH_AES_128_GCM_SHA256"},
                        new String[] {"TLSv1.2"})))
        .withMessageContaining("TLS_RSA_WITH_AES_128_GCM_SHA256");
    assertThatIllegalArgumentException().isThrownBy(() -> engine.setEnabledCipherSuites(null));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Stack.configure(engine, p -> p.setEndpointIdentificationAlgorithm("LDAPS")));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Stack.configure(engine, p -> p.setAlgorithmConstraints(new PermitNothing())));
    assertThat(engine.getEnabledProtocols()).containsExactly("TLSv1.3");
  }

  @Test
  void settingsThatLeaveNoHandshakeAreNotWidened() throws Exception {
    SSLEngine noSuite = Stack.OURS.client("TLSv1.2");
    noSuite.setEnabledCipherSuites(new String[] {AES_128});
    SSLEngine noSession = Stack.OURS.client("TLSv1.3");
    noSession.setEnableSessionCreation(false);

    assertThatThrownBy(noSuite::beginHandshake)
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("No enabled cipher suite");
    assertThatThrownBy(noSession::beginHandshake).isInstanceOf(SSLHandshakeException.class);
  }

  @ParameterizedTest
  @BothProtocols
  void anOptionalAlpnNameIsChosenWhenOfferedAndFailsNobody(String protocol) throws Exception {
    for (String offered : new String[] {"mqtt", "x-other"}) {
      SSLEngine client = Stack.JDK.client(protocol);
      Stack.configure(client, p -> p.setApplicationProtocols(new String[] {"h2", offered}));
      Link.connect(client, Stack.server(ServerOptions.NONE.withApplicationProtocol("mqtt")));

      assertThat(client.getApplicationProtocol()).isEqualTo(offered.equals("mqtt") ? "mqtt" : "");
    }
  }

  @ParameterizedTest
  @BothProtocols
  void serverWithoutACertificateRefuses(String protocol) throws Exception {
    Link link = Link.attempt(Stack.OURS.client(protocol), Stack.OURS.server());

    link.assertRefusedBy(link.server(), "handshake_failure");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void honoursCipherOrder(boolean serversOrder) throws Exception {
    SSLEngine client = Stack.OURS.client("TLSv1.3");
    client.setEnabledCipherSuites(new String[] {AES_256, AES_128});
    SSLEngine server = Stack.OURS.server(Identity.SERVER);
    Stack.configure(server, parameters -> parameters.setUseCipherSuitesOrder(serversOrder));
    Link.connect(client, server);

    assertThat(server.getSession().getCipherSuite()).isEqualTo(serversOrder ? AES_128 : AES_256);
  }

  @ParameterizedTest
  @CsvSource({"localhost, 1", "127.0.0.1, 0", "::1, 0"})
  void indicatesHostNamesButNotAddresses(String host, int names) throws Exception {
    for (Stack serverStack : Stack.values()) {
      SSLEngine server = serverStack.server(Identity.SERVER);
      Link.connect(Stack.clientOf(Stack.OURS.context(), host), server);

      assertThat(((ExtendedSSLSession) server.getSession()).getRequestedServerNames())
          .isEqualTo(Collections.nCopies(names, new SNIHostName("localhost")));
    }
  }

  @ParameterizedTest
  @BothProtocols
  void serverAppliesItsNameMatchers(String protocol) throws Exception {
    List<SNIMatcher> matchers = List.of(SNIHostName.createSNIMatcher("localhost"));
    SSLEngine accepting = Stack.OURS.server(Identity.SERVER);
    SSLEngine refusing = Stack.OURS.server(Identity.SERVER);
    Stack.configure(accepting, parameters -> parameters.setSNIMatchers(matchers));
    Stack.configure(refusing, parameters -> parameters.setSNIMatchers(matchers));
    SSLEngine other = Stack.OURS.client(protocol);
    Stack.configure(other, p -> p.setServerNames(List.of(new SNIHostName("other.example"))));

    Link.connect(Stack.OURS.client(protocol), accepting);
    Link link = Link.attempt(other, refusing);
    link.assertRefusedBy(link.server(), "unrecognized_name");
  }

  @ParameterizedTest
  @CsvSource({
    "TLSv1.3, OURS, JDK",
    "TLSv1.3, JDK, OURS",
    "TLSv1.2, OURS, JDK",
    "TLSv1.2, JDK, OURS"
  })
  void negotiatesAlpnInTheServersOrder(String protocol, Stack clientStack, Stack serverStack)
      throws Exception {
    SSLEngine client = withAlpn(clientStack.client(protocol), "h2", "mqtt");
    SSLEngine server = withAlpn(serverStack.server(Identity.SERVER), "mqtt", "h2");
    assertThat(client.getApplicationProtocol()).isNull();
    Link.connect(client, server);

    assertThat(client.getApplicationProtocol()).isEqualTo("mqtt");
    assertThat(server.getApplicationProtocol()).isEqualTo("mqtt");
  }

  @ParameterizedTest
  @BothProtocols
  void alpnIsEmptyIfUnusedAndRefusedIfDisjoint(String protocol) throws Exception {
    Link unused = Link.ours(protocol);
    assertThat(unused.client().engine.getApplicationProtocol()).isEmpty();
    assertThat(unused.server().engine.getApplicationProtocol()).isEmpty();

    Link link =
        Link.attempt(
            withAlpn(Stack.OURS.client(protocol), "h2"),
            withAlpn(Stack.OURS.server(Identity.SERVER), "mqtt"));
    link.assertRefusedBy(link.server(), "no_application_protocol");
  }

  @ParameterizedTest
  @BothProtocols
  void alpnSelectorSeesTheHandshakeSession(String protocol) throws Exception {
    SSLEngine server = Stack.OURS.server(Identity.SERVER);
    List<String> seen = new ArrayList<>();
    server.setHandshakeApplicationProtocolSelector(
        (engine, offered) -> {
          seen.add(engine.getHandshakeSession().getCipherSuite());
          engine.getHandshakeSession().putValue("offered", offered);
          return offered.get(1);
        });
    Link.connect(withAlpn(Stack.OURS.client(protocol), "h2", "mqtt"), server);

    assertThat(server.getApplicationProtocol()).isEqualTo("mqtt");
    assertThat(seen).containsExactly(server.getSession().getCipherSuite());
    assertThat(server.getSession().getValue("offered")).isEqualTo(List.of("h2", "mqtt"));
    assertThat(server.getHandshakeSession()).isNull();
  }

  @Test
  void contextHasParametersButNoSockets() throws Exception {
    SSLContext context = Stack.OURS.context();

    assertThat(context.getDefaultSSLParameters().getProtocols())
        .containsExactly("TLSv1.3", "TLSv1.2");
    assertThat(context.getSupportedSSLParameters().getCipherSuites())
        .allMatch(
            suite -> suite.matches("TLS_(ECDHE_.*_WITH_)?(AES_..._GCM|CHACHA20_POLY1305)_SHA..."));
    assertThatThrownBy(context::getSocketFactory).isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(context::getServerSocketFactory)
        .isInstanceOf(UnsupportedOperationException.class);
  }

  private static SSLEngine withAlpn(SSLEngine engine, String... names) {
    Stack.configure(engine, parameters -> parameters.setApplicationProtocols(names));
    return engine;
  }

  private static final class PermitNothing implements AlgorithmConstraints {
    @Override
    public boolean permits(Set<CryptoPrimitive> uses, String name, AlgorithmParameters parameters) {
      return false;
    }

    @Override
    public boolean permits(Set<CryptoPrimitive> uses, Key key) {
      return false;
    }

    @Override
    public boolean permits(
        Set<CryptoPrimitive> uses, String name, Key key, AlgorithmParameters parameters) {
      return false;
    }
  }
}
