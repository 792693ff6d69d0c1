package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticationTest {
  private static final String REFUSED = "certificate_unknown";

  @ParameterizedTest
  @BothProtocols
  void clientRefusesUntrustedAndExpiredChains(String protocol) throws Exception {
    for (Identity identity : List.of(Identity.UNTRUSTED, Identity.EXPIRED)) {
      for (TrustManager trust : trustManagers()) {
        Link link = attempt(protocol, trust, "localhost", identity);
        link.assertRefusedBy(link.client(), REFUSED);
      }
    }
  }

  @Test
  void defaultTrustIsTheJdks() throws Exception {
    SSLEngine client = Stack.clientOf(ExportingTls.builder().build(), "localhost");
    Link link = Link.attempt(client, Stack.OURS.server(Identity.SERVER));

    link.assertRefusedBy(link.client(), REFUSED);
    assertThat(link.client().failure)
        .hasMessageContaining("unable to find valid certification path");
  }

  @Test
  void unusableManagersDoNotFallBackToDefaults() {
    assertThatIllegalArgumentException().isThrownBy(ExportingTls.builder().trustManagers()::build);
    assertThatIllegalArgumentException()
        .isThrownBy(ExportingTls.builder().trustManagers(new TrustManager() {})::build);
    assertThatIllegalArgumentException()
        .isThrownBy(ExportingTls.builder().keyManagers(new KeyManager() {})::build);
  }

  @ParameterizedTest
  @CsvSource({
    "TLSv1.3, other.example",
    "TLSv1.2, other.example",
    "TLSv1.3, 127.0.0.2",
    "TLSv1.3, ::2",
    "TLSv1.3, localhost.example"
  })
  void clientRefusesAnotherHostWhateverItsTrustManager(String protocol, String host)
      throws Exception {
    for (TrustManager trust : trustManagers()) {
      Link link = attempt(protocol, trust, host, Identity.SERVER);
      link.assertRefusedBy(link.client(), REFUSED);
      assertThat(link.client().failure).hasMessageContaining(host);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "LOCALHOST", "127.0.0.1", "::1", "[::1]"})
  void clientAcceptsEachNameInTheCertificate(String host) throws Exception {
    for (TrustManager trust : trustManagers()) {
      attempt("TLSv1.3", trust, host, Identity.SERVER).assertCarriesData();
    }
  }

  @Test
  void indicatedNameDoesNotStandInForTheHost() throws Exception {
    SSLEngine client = Stack.clientOf(Stack.OURS.context(), "other.example");
    Stack.configure(client, p -> p.setServerNames(List.of(new SNIHostName("localhost"))));
    Link link = Link.attempt(client, Stack.OURS.server(Identity.SERVER));

    link.assertRefusedBy(link.client(), REFUSED);
  }

  @Test
  void wildcardCoversOneLabel() throws Exception {
    Identity wildcard =
        Identity.INTERMEDIATE.issue("secp256r1", "*.ward.example", Duration.ofDays(1));
    TrustManager plain = new PlainTrust(Identity.trustManager());

    attempt("TLSv1.3", plain, "a.ward.example", wildcard).assertCarriesData();
    Link link = attempt("TLSv1.3", plain, "a.b.ward.example", wildcard);
    link.assertRefusedBy(link.client(), REFUSED);
  }

  @Test
  void clientWithoutAHostSendsNothing() throws Exception {
    SSLEngine engine = Stack.OURS.context().createSSLEngine();
    engine.setUseClientMode(true);
    End client = new End(engine);

    assertThat(client.flush()).isEmpty();
    Link.assertRefused(client, "needs the peer's host");
  }

  @ParameterizedTest
  @BothProtocols
  void certificateWithoutItsKeyIsRefusedInBothRoles(String protocol) throws Exception {
    Identity stolen = new Identity(Identity.CLIENT.key(), Identity.SERVER.chain());
    Link asServer = Link.attempt(Stack.OURS.client(protocol), Stack.OURS.server(stolen));
    asServer.assertRefusedBy(asServer.client(), "decrypt_error");

    Link asClient = Link.attempt(Stack.OURS.client(protocol, stolen), serverAsking("want"));
    asClient.assertRefusedBy(asClient.server(), "decrypt_error");
    assertThatThrownBy(asClient.server().engine.getSession()::getPeerCertificates)
        .isInstanceOf(SSLPeerUnverifiedException.class);
  }

  @ParameterizedTest
  @BothProtocols
  void weakKeyIsRefusedInBothRoles(String protocol) throws Exception {
    Identity weak = Identity.of("RSA:1536");
    Link asServer = Link.attempt(Stack.OURS.client(protocol), Stack.JDK.server(weak));
    asServer.assertRefusedBy(asServer.client(), "unsupported_certificate");

    Link asClient = Link.attempt(Stack.JDK.client(protocol, weak), serverAsking("need"));
    Link.assertRefused(asClient.server(), "unsupported_certificate");
  }

  @ParameterizedTest
  @CsvSource({
    "TLSv1.3, none",
    "TLSv1.2, none",
    "TLSv1.3, want",
    "TLSv1.2, want",
    "TLSv1.3, need",
    "TLSv1.2, need"
  })
  void serverLearnsTheClientOnlyIfItAsks(String protocol, String mode) throws Exception {
    SSLEngine server = serverAsking(mode);
    SSLEngine client = Stack.OURS.client(protocol, Identity.CLIENT);
    Link.connect(client, server);

    if (mode.equals("none")) {
      assertThat(client.getSession().getLocalCertificates()).isNull();
      assertThatThrownBy(server.getSession()::getPeerPrincipal)
          .isInstanceOf(SSLPeerUnverifiedException.class);
    } else {
      assertThat(server.getSession().getPeerPrincipal().getName()).isEqualTo("CN=sensor.example");
    }
  }

  @ParameterizedTest
  @CsvSource({"TLSv1.3, certificate_required", "TLSv1.2, handshake_failure"})
  void anonymousClientPassesWantButNotNeed(String protocol, String alert) throws Exception {
    SSLEngine wanting = serverAsking("want");
    Link.connect(Stack.JDK.client(protocol), wanting);
    assertThatThrownBy(wanting.getSession()::getPeerCertificates)
        .isInstanceOf(SSLPeerUnverifiedException.class)
        .hasMessage("peer not authenticated");

    Link link = Link.attempt(Stack.OURS.client(protocol), serverAsking("need"));
    link.assertRefusedBy(link.server(), alert);
    assertThat(link.server().failure).hasMessageContaining("sent no certificate");
  }

  @ParameterizedTest
  @CsvSource({"TLSv1.3, want", "TLSv1.2, want", "TLSv1.3, need", "TLSv1.2, need"})
  void serverRefusesUntrustedAndExpiredClients(String protocol, String mode) throws Exception {
    for (Identity identity : List.of(Identity.UNTRUSTED, Identity.EXPIRED)) {
      Link link = Link.attempt(Stack.OURS.client(protocol, identity), serverAsking(mode));
      link.assertRefusedBy(link.server(), REFUSED);
    }
  }

  @Test
  void serverChecksTheClientsNameOnRequest() throws Exception {
    SSLContext context =
        Stack.OURS.context(
            Identity.keyManagers(Identity.SERVER), new PlainTrust(Identity.trustManager()));
    SSLEngine server = context.createSSLEngine("other.example", 1);
    server.setNeedClientAuth(true);
    Stack.configure(server, parameters -> parameters.setEndpointIdentificationAlgorithm("HTTPS"));
    Link link = Link.attempt(Stack.OURS.client("TLSv1.3", Identity.CLIENT), server);

    link.assertRefusedBy(link.server(), REFUSED);
  }

  @Test
  void trustManagerThatBreaksDenies() throws Exception {
    Link link = attempt("TLSv1.3", new PlainTrust(null), "localhost", Identity.SERVER);

    link.assertRefusedBy(link.client(), "internal_error");
  }

  @Test
  void worksWithThePkixKeyManager() throws Exception {
    KeyManager[] keys = Identity.keyManagerFactory("PKIX", Identity.SERVER).getKeyManagers();
    SSLContext context = Stack.OURS.context(keys, Identity.trustManager());
    SSLEngine server = Stack.serverOf(context);
    server.setNeedClientAuth(true);
    Link.connect(Stack.clientOf(context, "localhost"), server);

    assertThat(server.getSession().getPeerCertificates())
        .containsExactly(Identity.SERVER.chainArray());
  }

  @Test
  void parsesAKeyOncePerContext() throws Exception {
    SwitchingKeyManager keys = new SwitchingKeyManager();
    SSLContext context = Stack.OURS.context(new KeyManager[] {keys}, Identity.trustManager());
    Link.connect(Stack.OURS.client("TLSv1.3"), Stack.serverOf(context));
    Link.connect(Stack.OURS.client("TLSv1.2"), Stack.serverOf(context));

    assertThat(keys.privateKeyReads).isOne();
  }

  private static Link attempt(String protocol, TrustManager trust, String host, Identity server)
      throws Exception {
    SSLEngine client = Stack.clientOf(Stack.OURS.context(new KeyManager[0], trust), host);
    client.setEnabledProtocols(new String[] {protocol});
    // As Netty does. It must not switch the check off.
    Stack.configure(client, parameters -> parameters.setEndpointIdentificationAlgorithm(null));
    return Link.attempt(client, Stack.OURS.server(server));
  }

  private static SSLEngine serverAsking(String mode) throws Exception {
    SSLEngine server = Stack.OURS.server(Identity.SERVER);
    if (mode.equals("want")) {
      server.setWantClientAuth(true);
    } else {
      server.setNeedClientAuth(mode.equals("need"));
    }
    return server;
  }

  private static List<TrustManager> trustManagers() throws Exception {
    X509TrustManager jdk = Identity.trustManager();
    return List.of(jdk, new PlainTrust(jdk), new NameBlindTrust(jdk));
  }

  private record PlainTrust(X509TrustManager paths) implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      paths.checkClientTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      paths.checkServerTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return paths.getAcceptedIssuers();
    }
  }

  /** Has the engine overloads, which by convention check names, but does not. */
  private static final class NameBlindTrust extends X509ExtendedTrustManager {
    private final X509TrustManager paths;

    NameBlindTrust(X509TrustManager paths) {
      this.paths = paths;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      paths.checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {
      throw new AssertionError("wrong overload");
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {
      throw new AssertionError("wrong overload");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {
      throw new AssertionError("wrong role");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {
      throw new AssertionError("wrong role");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {
      throw new AssertionError("wrong role");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return paths.getAcceptedIssuers();
    }
  }
}
