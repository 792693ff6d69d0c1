package dev.propolis.it.lifecycle;

import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ProofMethod;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.transport.Transport;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Starts a stock broker by hand on a stack's folder, beside an allow-all extension and with the
 * authorization server down.
 */
class FailClosedIT {
  private static final int SERVER_UNAVAILABLE = 0x88;
  private static final int FLOOD_SIZE = 20_000;
  private static final byte[] NONE = new byte[0];

  @TempDir static Path dir;
  private static TestStack stack;
  private static Credentials credentials;
  private static Principal.Token token;
  private static Principal.Token othersToken;
  private static Path extension;
  private static Path config;
  private static String goodConfig;
  private static int plainPort;

  @BeforeAll
  static void setUpAndStop() throws Exception {
    stack = new TestStack(dir);
    try (TestStack running = stack) {
      running.seal("sealed/#");
      credentials = running.add("user", "sealed/#", "plain/#").credentials();
      othersToken = running.add("other", "plain/#").token();
    }
    token = new Principal.Token(credentials.token(), credentials.prover());
    extension = dir.resolve("broker/extensions/propolis");
    config = extension.resolve("conf/config.xml");
    goodConfig = Files.readString(config);
    plainPort = LoopbackPorts.reserveAny();
    Path brokerConfig = dir.resolve("broker/conf/config.xml");
    Files.writeString(
        brokerConfig,
        Files.readString(brokerConfig)
            .replace(
                "<listeners>",
                "<listeners><tcp-listener><port>"
                    + plainPort
                    + "</port><bind-address>127.0.0.1</bind-address></tcp-listener>")
            // Each test starts the broker, and its disk is no part of them.
            .replace(
                "</listeners>", "</listeners><persistence><mode>in-memory</mode></persistence>")
            .replace("<tls>", "<tls><protocols><protocol>TLSv1.2</protocol></protocols>"));
  }

  @BeforeEach
  void repair() throws IOException {
    Files.writeString(config, goodConfig);

    installAllowAll(0);
  }

  private static void installAllowAll(int priority) throws IOException {
    BrokerCopy.install(extension.resolveSibling("allow-all"), AllowAllExtension.class, priority);
  }

  private static Program startBroker() throws IOException {
    Program broker =
        new Program(
            Program.server(
                    Program.jdkTool("java"),
                    "-Dhivemq.home=" + dir.resolve("broker"),
                    "-cp",
                    Program.ROOT.resolve("cli/target/dist/broker") + "/*",
                    "com.hivemq.HiveMQServer")
                .directory(dir.resolve("broker").toFile()));
    try {
      return broker.awaitOutput("Started HiveMQ in").awaitOutput("\"allow-all\" version 1 started");
    } catch (RuntimeException | AssertionError e) {
      broker.close();
      throw e;
    }
  }

  private static void assertAdmitsNoOne(String... causes) throws Exception {
    try (Program broker = startBroker();
        RawClient valid = new RawClient(stack);
        RawClient anonymous = new RawClient(stack)) {
      assertThat(broker.output()).contains("Propolis refuses every client").contains(causes);
      valid
          .connect("user", token, NONE, null)
          .is(CONNACK, SERVER_UNAVAILABLE, "the broker's log says why");
      anonymous.exchange(Packets.connect("anyone", NONE, null)).is(CONNACK, SERVER_UNAVAILABLE);
    }
  }

  @Test
  void brokenConfigAdmitsNoOne() throws Exception {
    Files.writeString(config, goodConfig.replace("<broker>", "<brokr>"));
    assertAdmitsNoOne("config.xml, line 9", "brokr");
  }

  @Test
  void missingTeeLibraryAdmitsNoOneAndTheSimulatorIsNoFallback() throws Exception {
    Files.writeString(
        config,
        goodConfig.replace(
            "simulator</back-end>",
            "optee</back-end><client-library>libteec-missing.so</client-library>"));
    assertAdmitsNoOne("the TEE is not available", "libteec-missing.so");
  }

  @Test
  void withTheServerDownPlainTopicsWorkAndSealedTrafficWaits() throws Exception {
    Provenance provenance =
        new Provenance(
            false, false, false, "user", Bytes.copyOf(new byte[16]), 1, Instant.now(), null);
    try (Program broker = startBroker();
        RawClient raw = new RawClient(stack)) {
      broker.awaitOutput("so sealed traffic waits");
      raw.connect(
              credentials, Base64Url.encode(credentials.sealingKey().hello().toByteArray()), null)
          .is(CONNACK, 0);
      raw.send(
          Packets.publish(
              4,
              "sealed/a",
              NONE,
              credentials.sealingKey().sealer().seal("sealed/a", provenance, new byte[2])));
      // 0x10 says that it was taken, and that nobody subscribes.
      raw.publish("plain/a", NONE).is(PUBACK, 0x10);
      raw.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void floodsAreHeldBackOrCutOffWhileOthersAreServed() throws Exception {
    Provenance provenance =
        new Provenance(
            false, false, false, "user", Bytes.copyOf(new byte[16]), 1, Instant.now(), null);
    byte[] envelope =
        credentials.sealingKey().sealer().seal("sealed/a", provenance, new byte[10_000]);
    // The broker resumes reading after each SUBACK.
    byte[] sealed =
        Packets.concat(
            Packets.publish(0, "sealed/a", NONE, envelope), Packets.subscribe("plain/quiet"));
    byte[] refused =
        Packets.concat(
            Collections.nCopies(100, Packets.publish(2, "forbidden", NONE, NONE))
                .toArray(byte[][]::new));
    try (Program broker = startBroker();
        RawClient held = new RawClient(stack);
        RawClient deaf = new RawClient(stack)) {
      held.connect(
              credentials, Base64Url.encode(credentials.sealingKey().hello().toByteArray()), null)
          .is(CONNACK, 0);
      AtomicInteger sent = new AtomicInteger();
      CompletableFuture<Throwable> flood =
          CompletableFuture.supplyAsync(
              () ->
                  catchThrowable(
                      () -> {
                        while (sent.incrementAndGet() < FLOOD_SIZE) {
                          held.send(sealed);
                        }
                      }));
      await("the flood stalls")
          .pollInterval(Duration.ofSeconds(2))
          .atMost(Program.PATIENCE)
          .until(
              new Callable<Boolean>() {
                private int last = -1;

                @Override
                public Boolean call() {
                  int before = last;
                  last = sent.get();
                  return last == before;
                }
              });
      assertThat(flood).as("after %s messages", sent).isNotDone();

      deaf.connect("user:deaf", token, NONE, null).is(CONNACK, 0);
      assertThatThrownBy(
              () -> {
                // A broker that is closing discards millions of packets before it has closed.
                for (int i = 0; i < 50 * FLOOD_SIZE; i++) {
                  deaf.send(refused);
                }
              })
          .isInstanceOf(IOException.class);
      try (RawClient other = new RawClient(stack)) {
        other.connect("other", othersToken, NONE, null).is(CONNACK, 0);
        other.publish("plain/a", NONE).is(PUBACK, 0x10);
      }
      broker.terminate();
    }
  }

  @Test
  void helloForAnotherRelayIsRefusedAndUnboundClientIdsStillKeepTheirPrincipal() throws Exception {
    Path simulator = extension.resolve("state/simulator");
    Path enrolled = Files.move(simulator, simulator.resolveSibling("enrolled"));
    Files.writeString(
        config, goodConfig.replace("<broker>", "<broker><bind-client-id>false</bind-client-id>"));
    try (Program broker = startBroker();
        RawClient sealed = new RawClient(stack);
        RawClient unbound = new RawClient(stack)) {
      sealed
          .connect(
              credentials, Base64Url.encode(credentials.sealingKey().hello().toByteArray()), null)
          .is(CONNACK, NOT_AUTHORIZED, "another relay");
      unbound.connect("any id", token, NONE, null).is(CONNACK, 0);
      unbound
          .reauthenticate(othersToken)
          .is(Packets.DISCONNECT, NOT_AUTHORIZED, "another principal");
      broker.awaitOutput("another principal");
    } finally {
      Files.move(simulator, simulator.resolveSibling("replacement"));
      Files.move(enrolled, simulator);
    }
  }

  @Test
  void listenersKeepTheirSettingsAndOneWithoutTlsAdmitsNoOne() throws Exception {
    try (Program broker = startBroker();
        RawClient unencrypted = new RawClient(plainPort, null)) {
      unencrypted.connect("user", token, NONE, null).is(CONNACK, NOT_AUTHORIZED, "TLS listener");
      broker.awaitOutput("ACE needs a TLS listener");
      try (SSLSocket socket =
          (SSLSocket)
              PemTrust.context(stack.trust())
                  .getSocketFactory()
                  .createSocket(InetAddress.getLoopbackAddress(), stack.port())) {
        assertThat(socket.getSession().getProtocol()).isEqualTo("TLSv1.2");
      }
      assertThat(connectByExporter("127.0.0.1", stack.trust()))
          .as("the exporter proof on TLS 1.2")
          .succeedsWithin(Program.PATIENCE);
      assertThatThrownBy(connectByExporter("127.0.0.1", PemTrust.trustManagers(null))::join)
          .hasStackTraceContaining("certification path");
    }
  }

  private static CompletableFuture<Void> connectByExporter(String host, TrustManager[] trust) {
    Transport transport =
        new Transport(
            InetSocketAddress.createUnresolved(host, stack.port()),
            trust,
            List.of(),
            ProofMethod.EXPORTER);
    var client =
        transport.newClient(
            options ->
                options.identifier("user").enhancedAuth(transport.mechanism(() -> credentials)));
    return client.connect().thenCompose(admitted -> client.disconnect());
  }

  @Test
  void clientThatAnotherExtensionAdmitsFirstIsTurnedAway() throws Exception {
    installAllowAll(2_000_000);
    try (Program broker = startBroker();
        RawClient stranger = new RawClient(stack)) {
      stranger.send(
          Packets.concat(
              Packets.connect("stranger", NONE, null), Packets.publish(2, "plain/a", NONE, NONE)));
      broker.awaitOutput("disconnects 'stranger', which another extension admitted");
      List<Packets.Packet> answers = new ArrayList<>();
      assertThatThrownBy(
              () -> {
                while (true) {
                  answers.add(stranger.read());
                }
              })
          .isInstanceOf(IOException.class)
          .isNotInstanceOf(SocketTimeoutException.class);
      assertThat(answers)
          .noneMatch(packet -> packet.type() == PUBACK && packet.reasonCode() < 0x80);
    }
  }
}
