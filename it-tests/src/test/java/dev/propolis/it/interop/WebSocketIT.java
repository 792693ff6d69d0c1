package dev.propolis.it.interop;

import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.internal.bootstrap.PemIdentity;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import dev.propolis.tls.ExportingTls;
import dev.propolis.tls.internal.pem.PemTrust;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The extension behind a {@code wss} listener. */
@ExtendWith(SharedStack.class)
class WebSocketIT {
  private static final byte[] NONE = new byte[0];
  private static final Exporter EXPORTER =
      Exporter.of(AuthenticationData.EXPORTER_LABEL, NONE, AuthenticationData.EXPORTER_SIZE);

  private static TestStack stack;
  @AutoClose private static BrokerCopy broker;

  @BeforeAll
  static void start(TestStack shared, @TempDir Path home) throws Exception {
    stack = shared;
    broker = new BrokerCopy(stack, home).inMemory().webSocketListener().start();
  }

  private static WebSocketClient open(SSLContext tls) throws Exception {
    return new WebSocketClient(broker.webSocketPort, tls);
  }

  private static void holdsToItsToken(WebSocketClient client) throws InterruptedException {
    assertThat(client.exchange(Packets.subscribe(0, "web/a")).tail(1)).containsExactly(0);
    assertThat(client.exchange(Packets.publish(0, "web/a", NONE, utf8("72"))).body())
        .endsWith("72");
    client
        .exchange(Packets.publish(2, "elsewhere", NONE, NONE))
        .refuses(Packets.PUBACK, RefusalReason.OUT_OF_SCOPE);
  }

  @Test
  void stockClientNeedsItsTokenAndItsCertificate(@TempDir Path folder) throws Exception {
    var unused =
        new StockDevice(stack.add("web-stock", "web/#"), StockDevice.Route.CERTIFICATE, folder);
    String token =
        (String)
            JSONObjectUtils.parse(Files.readString(folder.resolve("token.json")))
                .get("access_token");
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(
        PemIdentity.read(folder.resolve("device.pem"), folder.resolve("device-key.pem"))
            .keyManagers()
            .toArray(KeyManager[]::new),
        stack.trust(),
        null);
    byte[] connect = Packets.connect("", false, NONE, null, "ace", token);

    try (WebSocketClient owner = open(tls);
        WebSocketClient thief = open(PemTrust.context(stack.trust()));
        WebSocketClient stranger = open(tls)) {
      thief.exchange(connect).refuses(Packets.CONNACK, RefusalReason.BAD_PROOF);
      stranger
          .exchange(Packets.connect("", NONE, null))
          .refuses(Packets.CONNACK, RefusalReason.NO_TOKEN);
      owner.exchange(connect).is(Packets.CONNACK, 0, "web-stock:");
      holdsToItsToken(owner);
    }
  }

  @Test
  void challengeAdmitsAndARevocationDisconnects() throws Exception {
    Principal user = stack.add("web-challenged", "web/#");
    Principal.Token token = user.token();
    try (WebSocketClient client = open(PemTrust.context(stack.trust()))) {
      Packets.Packet challenge =
          client.exchange(
              Packets.connect(
                  "",
                  Packets.authentication("ace", AuthenticationData.askingForChallenge(token.jwt())),
                  null));
      client.exchange(RawClient.answerTo(challenge, token)).is(Packets.CONNACK, 0);
      holdsToItsToken(client);

      user.revoke();
      client.read().refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
    }
  }

  @Test
  void exporterProofIsGoodOnItsOwnConnectionAlone() throws Exception {
    Principal.Token token = stack.add("web-exporting", "web/#").token();
    SSLContext tls = ExportingTls.builder().trustManagers(stack.trust()).export(EXPORTER).build();
    try (WebSocketClient own = open(tls);
        WebSocketClient other = open(tls)) {
      byte[] proof =
          token.prover().apply(((ExportingSession) own.engine.getSession()).export(EXPORTER));
      byte[] connect =
          Packets.connect(
              "",
              Packets.authentication("ace", AuthenticationData.withProof(token.jwt(), proof)),
              null);

      other.exchange(connect).refuses(Packets.CONNACK, RefusalReason.BAD_PROOF);
      own.exchange(connect).is(Packets.CONNACK, 0, "web-exporting:");
      holdsToItsToken(own);
    }
  }
}
