package dev.propolis.client.internal.transport;

import static dev.propolis.client.internal.AcceptingBroker.CONNECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientState;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.AcceptingBroker;
import dev.propolis.client.internal.ScriptedBroker;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.TestCa;
import dev.propolis.client.internal.TestProxy;
import dev.propolis.client.internal.TlsListener;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.X509KeyManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to the broker: several addresses, proxies, timeouts, and the application's own keys. */
class NetworkTest extends ScriptedPeers {
  private static final String QUICK =
      "reconnect.first-delay-ms=10\nreconnect.longest-delay-ms=20\n";

  private final List<ClientEvent> events = new CopyOnWriteArrayList<>();

  private PropolisClientBuilder builder(String lines) throws IOException {
    return PropolisClient.builder(usualFile(ACCOUNT + QUICK + lines)).onEvent(events::add);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void clientMovesToTheAddressThatAnswersAndChecksEachOnesName(boolean mqtt311) throws Exception {
    try (AcceptingBroker misnamed = new AcceptingBroker(brokerIdentity);
        AcceptingBroker second = new AcceptingBroker(ca.issue(TestCa.LOOPBACK));
        AcceptingBroker third = new AcceptingBroker(brokerIdentity);
        PropolisClient client =
            builder(
                    "broker.fallbacks=127.0.0.1:%d, 127.0.0.1:%d, localhost:%d"
                        .formatted(second.port(), misnamed.port(), third.port()))
                .broker(TestCa.LOOPBACK, misnamed.port())
                .mqtt311(mqtt311)
                .build()) {
      client.connect();
      second.next(CONNECT);
      assertThat(server.posts).as("one token serves every address").hasSize(1);

      second.stopServing();
      third.next(CONNECT);

      await().until(() -> client.state() == ClientState.CONNECTED);
      assertThat(misnamed.packets).isEmpty();
    }
  }

  @Test
  void refusalIsNotTakenToAnotherAddress() throws Exception {
    try (AcceptingBroker other = new AcceptingBroker(brokerIdentity)) {
      assertThat(
              failureOf(
                  usualFile(
                      ACCOUNT
                          + "reconnect.retry-first-connect=true\nbroker.fallbacks=localhost:"
                          + other.port())))
          .hasMessageContaining(REACHED_THE_BROKER);
      assertThat(other.packets).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "socks5"})
  void proxyCarriesBothConnectionsAndChangesNoCheck(String scheme) throws Exception {
    try (TestProxy proxy = new TestProxy(Set.of(server.port(), broker.port()))) {
      assertThat(failureOf(usualFile(ACCOUNT + "network.proxy=" + proxy.url(scheme))))
          .hasMessageContaining(REACHED_THE_BROKER);
      assertThat(proxy.tunnels)
          .containsExactly(scheme + " " + server.port(), scheme + " " + broker.port());

      try (PropolisClient client =
          builder("")
              .broker(TestCa.LOOPBACK, broker.port())
              .transport()
              .proxy(proxy.url(scheme))
              .applyTransport()
              .build()) {
        assertThatThrownBy(client::connect)
            .hasMessageContaining("the connection to the broker failed");
      }
      assertThat(broker.connections).containsExactly("mqtt [localhost]");

      try (PropolisClient client =
          builder("network.proxy=" + proxy.url(scheme))
              .authorizationServer("https://localhost:" + server.port())
              .build()) {
        assertThatThrownBy(client::connect).hasMessageContaining("cannot get a token");
      }
      assertThat(server.posts).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "socks5"})
  void proxyThatRefusesIsNotBypassed(String scheme) throws Exception {
    try (TestProxy closed = new TestProxy(Set.of());
        TestProxy toServer = new TestProxy(Set.of(server.port()))) {
      assertThat(failureOf(usualFile(ACCOUNT + "network.proxy=" + closed.url(scheme))).kind())
          .isEqualTo(PropolisException.Kind.SERVER_UNAVAILABLE);
      assertThat(failureOf(usualFile(ACCOUNT + "network.proxy=" + toServer.url(scheme))).kind())
          .isEqualTo(PropolisException.Kind.CONNECTION);
      assertThat(broker.connections).isEmpty();
    }
  }

  @Test
  void silentPeersAreGivenUpOn() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
        PropolisClient toBroker =
            builder("broker.timeout-ms=200")
                .broker(TestCa.LOOPBACK, silent.getLocalPort())
                .build();
        PropolisClient toServer =
            builder("as.timeout-ms=200")
                .authorizationServer("https://127.0.0.1:" + silent.getLocalPort())
                .build()) {
      for (PropolisClient client : List.of(toBroker, toServer)) {
        assertThat(client.async().connect())
            .failsWithin(Duration.ofSeconds(15))
            .withThrowableThat()
            .isInstanceOf(ExecutionException.class)
            .withMessageContaining("timed out");
      }
    }
  }

  @Test
  void brokerThatNeverAnswersConnectHasNotRefusedTheClient() throws Exception {
    try (TlsListener mute =
            new TlsListener(brokerIdentity, null) {
              @Override
              protected void serve(SSLSocket socket) throws IOException {
                socket.getInputStream().transferTo(OutputStream.nullOutputStream());
              }
            };
        PropolisClient client =
            builder("broker.timeout-ms=1000").broker("localhost", mute.port()).build()) {
      // On a busy machine, the handshake can be the step that runs out of time.
      await()
          .atMost(Duration.ofSeconds(25))
          .untilAsserted(
              () ->
                  assertThatThrownBy(client::connect)
                      .hasMessageContaining("Timeout while waiting for AUTH or CONNACK")
                      .isInstanceOfSatisfying(
                          PropolisException.class,
                          failure -> assertThat(failure.reasonCode()).isEmpty()));
    }
  }

  @Test
  void certificateFromAnotherCaIsNamedAsTheCause() throws Exception {
    replaceBroker(new ScriptedBroker(new TestCa().issue("localhost")));
    assertThat(failureOf(usualFile(ACCOUNT)))
        .hasMessageContaining("the certificate is not from a trusted CA");
  }

  @Test
  void firstConnectionWaitsForTheServerAndTheBroker() throws Exception {
    try (AcceptingBroker late = new AcceptingBroker(brokerIdentity);
        PropolisClient client =
            builder("")
                .broker("localhost", late.port())
                .reconnect()
                .retryFirstConnect(true)
                .applyReconnect()
                .build()) {
      server.tampering = Map::clear;
      late.unavailable = true;
      CompletableFuture<Void> connected = client.async().connect();

      awaitFailure(PropolisException.Kind.SERVER_UNAVAILABLE);
      server.tampering = answer -> {};
      awaitFailure(PropolisException.Kind.REFUSED);
      assertThat(client.state()).isEqualTo(ClientState.CONNECTING);
      late.unavailable = false;

      assertThat(connected).succeedsWithin(Duration.ofSeconds(30));
    }
  }

  @Test
  void closingEndsTheWaitForTheFirstConnection() throws Exception {
    server.tampering = Map::clear;
    CompletableFuture<Void> connected;
    try (PropolisClient client = builder("reconnect.retry-first-connect=true").build()) {
      connected = client.async().connect();
      awaitFailure(PropolisException.Kind.SERVER_UNAVAILABLE);
    }
    assertThat(connected)
        .failsWithin(Duration.ofSeconds(30))
        .withThrowableThat()
        .withMessageContaining("has been disconnected");
  }

  private void awaitFailure(PropolisException.Kind kind) {
    await()
        .until(() -> events.stream().anyMatch(event -> event.cause().orElseThrow().kind() == kind));
  }

  @Test
  void keyManagerChoosesTheCertificate() throws Exception {
    replaceBroker(new ScriptedBroker(brokerIdentity, ca.trust()));
    TestCa.Identity device = ca.issue("device");
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(device.keyStore(), TestCa.PASSWORD.toCharArray());
    try (PropolisClient client =
        builder("")
            .transport()
            .keyManager((X509KeyManager) keys.getKeyManagers()[0])
            .applyTransport()
            .build()) {
      assertThatThrownBy(client::connect).hasMessageContaining(REACHED_THE_BROKER);
    }
    assertThat(broker.clientCertificates).containsExactly(device.certificate());
  }

  @ParameterizedTest
  @CsvSource({
    "network.proxy=http://ann:hunter2@localhost:1, without a login",
    "network.proxy=https://localhost:1, socks5://",
    "network.proxy=http://localhost, HOST:PORT",
    "broker.fallbacks=localhost:0, a port from 1",
    "broker.fallbacks=ssl://localhost, HOST or HOST:PORT",
    "broker.websocket-path=mqtt, must start with /",
    "broker.timeout-ms=0, from a millisecond",
    "reconnect.first-delay-ms=60000, longer than the longest"
  })
  void wrongSettingIsNamedAndNotQuoted(String line, String cause) {
    assertThatThrownBy(() -> PropolisClient.builder(usualFile(ACCOUNT + line)))
        .hasMessageContainingAll("me.properties", cause)
        .hasMessageNotContaining("hunter2");
  }
}
