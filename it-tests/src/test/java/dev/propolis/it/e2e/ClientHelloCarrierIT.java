package dev.propolis.it.e2e;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.ace.PasswordExtension;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import dev.propolis.tls.ExportingTls;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Offers in the ClientHello, with grants and, on a listener that another extension guards, with
 * X.509.
 */
@ExtendWith(SharedStack.class)
class ClientHelloCarrierIT {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration SILENCE = Duration.ofMillis(400);
  private static final Exporter EXPORTER =
      Exporter.of(AuthenticationData.EXPORTER_LABEL, new byte[0], AuthenticationData.EXPORTER_SIZE);

  @TempDir static Path home;
  private static TestStack stack;
  private static BrokerCopy broker;
  private static Pki pki;

  private enum Peers {
    GRANTS,
    CERTIFICATES;

    PropolisClientBuilder member() throws Exception {
      String name = "hello-" + UUID.randomUUID();
      return (this == GRANTS
              ? stack.add(name, "by-hello/#").builder()
              : pki.client(name, "by-hello/CERTIFICATES/#")
                  .brokerLogin("any", "sesame")
                  .caFile(Path.of(stack.get("ca_file"))))
          .broker("127.0.0.1", port());
    }

    int port() {
      return this == GRANTS ? broker.port : broker.secondPort;
    }
  }

  @BeforeAll
  static void start(TestStack shared) throws Exception {
    stack = shared;
    stack.api("PUT", "/protections", "filter", "by-hello/GRANTS/#", "level", "e2e");
    pki = new Pki(home.resolve("pki"));
    broker = new BrokerCopy(stack, home).secondListener("next-extension");
    BrokerCopy.install(broker.extension.resolveSibling("passwords"), PasswordExtension.class, 1000);
    broker.start().awaitFeed();
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  /**
   * Returns the round trips of connecting and then doing {@code work}, of the best of a few
   * attempts. Each waits longer for the client to fall silent, in case the machine is slow.
   */
  private static int roundTrips(
      int fewest, Peers peers, PropolisClientBuilder builder, Consumer<PropolisClient> work)
      throws Exception {
    int best = Integer.MAX_VALUE;
    for (int attempt = 0; attempt < 4 && best > fewest; attempt++) {
      try (FlightCounter counter =
              new FlightCounter(peers.port(), SILENCE.multipliedBy(1L << attempt));
          PropolisClient client = builder.broker("127.0.0.1", counter.port()).build()) {
        best =
            Math.min(
                best,
                counter.roundTripsUntil(
                    CompletableFuture.runAsync(
                        () -> {
                          client.connect();
                          work.accept(client);
                        },
                        task -> new Thread(task).start())));
      }
    }
    return best;
  }

  @ParameterizedTest
  @EnumSource(Peers.class)
  void takesNoMoreFlightsThanPlainMqttOverTls(Peers peers) throws Exception {
    String topic = "by-hello/" + peers + "/flights";
    // TLS 1.3, CONNECT, and the SUBSCRIBE or PUBLISH itself.
    int plain =
        roundTrips(
            3, peers, peers.member(), client -> client.publish("by-hello/plain", utf8("plain")));
    assertThat(plain).isEqualTo(3);

    Collector<ReceivedMessage> messages = new Collector<>();
    PropolisClientBuilder reader =
        peers
            .member()
            .e2eInTlsHello(topic)
            .persistentSession(HOUR, messages)
            .e2eKeyFile(home.resolve(peers + ".keys"));
    assertThat(
            roundTrips(
                plain,
                peers,
                reader,
                client -> client.subscribe(topic, Qos.AT_LEAST_ONCE, messages)))
        .isEqualTo(plain);
    assertThat(
            roundTrips(
                plain,
                peers,
                peers.member().e2eInTlsHello(),
                client -> client.publish(topic, utf8("by hello"))))
        .isEqualTo(plain);
    assertThat(
            roundTrips(
                Integer.MAX_VALUE - 1,
                peers,
                peers.member(),
                client -> client.publish(topic, utf8("by topic"))))
        .isGreaterThan(plain);

    try (PropolisClient back = Principal.connect(reader.broker("127.0.0.1", peers.port()))) {
      ReceivedMessage first = messages.next();
      assertThat(List.of(text(first), first.protection()))
          .containsExactly("by hello", ProtectionLevel.E2E);
      messages.next(message -> text(message).equals("by topic"));
      back.unsubscribe(topic);
    }
  }

  @Test
  void clientHelloShowsTheNetworkNothingUnlessAskedTo() throws Exception {
    for (boolean optedIn : List.of(false, true)) {
      PropolisClientBuilder builder = Peers.GRANTS.member();
      try (FlightCounter wire = new FlightCounter(broker.port, SILENCE);
          PropolisClient client =
              (optedIn ? builder.e2eInTlsHello("by-hello/GRANTS/seen") : builder)
                  .broker("127.0.0.1", wire.port())
                  .build()) {
        wire.roundTripsUntil(CompletableFuture.completedFuture(null));
        client.connect();
        Collector.subscribe(client, "by-hello/GRANTS/seen");
        assertThat(wire.overheard().contains("by-hello/GRANTS/seen")).isEqualTo(optedIn);
      }
    }
  }

  @Test
  void offerCountsOnlyWithAProofOverThisConnectionsExporter() throws Exception {
    Signer owner = pki.issue("proving").signer();
    Signer thief = pki.issue("thief").signer();
    ClientHelloExtension clientHello =
        new ClientHelloExtension(
            new Insider(owner, "proving", "by-hello/CERTIFICATES/proof", HOUR).offer,
            new SyncMark(1, 0, 0));
    byte[] earlierProof;
    try (ExtensionClient genuine = new ExtensionClient(clientHello)) {
      earlierProof = ClientHelloExtension.prove(owner, genuine.exporterValue());
      genuine.connect("proving", earlierProof, "sesame").is(Packets.CONNACK, 0);
    }
    try (ExtensionClient replayed = new ExtensionClient(clientHello);
        ExtensionClient unproved = new ExtensionClient(clientHello);
        ExtensionClient stolen = new ExtensionClient(clientHello);
        ExtensionClient stranger = new ExtensionClient(clientHello)) {
      replayed
          .connect("proving", earlierProof, "sesame")
          .refuses(Packets.CONNACK, RefusalReason.BAD_OFFER);
      unproved.connect("proving", null, "sesame").refuses(Packets.CONNACK, RefusalReason.BAD_OFFER);
      stolen
          .connect("proving", ClientHelloExtension.prove(thief, stolen.exporterValue()), "sesame")
          .refuses(Packets.CONNACK, RefusalReason.BAD_OFFER);
      stranger
          .connect("proving", ClientHelloExtension.prove(owner, stranger.exporterValue()), "guess")
          .is(Packets.CONNACK, Packets.NOT_AUTHORIZED);
      assertThatThrownBy(stranger::read)
          .as("offers for a client that was refused")
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void offerOfAnAbsentSubscriberOutlastsTheBroker() throws Exception {
    String topic = "by-hello/GRANTS/absent";
    Collector<ReceivedMessage> messages = new Collector<>();
    PropolisClientBuilder reader = Peers.GRANTS.member().persistentSession(HOUR, messages);
    try (PropolisClient client = Principal.connect(reader)) {
      client.subscribe(topic, Qos.AT_LEAST_ONCE, messages);
    }
    broker.close();
    broker.start().awaitFeed();
    try (PropolisClient writer = Principal.connect(Peers.GRANTS.member())) {
      writer.publish(topic, utf8("kept"));
    }
    PropolisClient back = Principal.connect(reader);
    try (back) {
      assertThat(text(messages.next())).isEqualTo("kept");
    }
  }

  /** Sends any ClientHello extension and any CONNECT, over our own engine. */
  private static final class ExtensionClient implements AutoCloseable {
    private final Socket socket = new Socket(InetAddress.getLoopbackAddress(), broker.secondPort);
    private final SSLEngine engine;
    private final ByteBuffer fromWire = ByteBuffer.allocate(1 << 16);
    private final ByteBuffer plaintext = ByteBuffer.allocate(1 << 16);

    ExtensionClient(ClientHelloExtension clientHello) throws IOException {
      socket.setSoTimeout((int) Program.PATIENCE.toMillis());
      engine =
          ExportingTls.builder()
              .trustManagers(stack.trust())
              .export(EXPORTER)
              .helloExtension(ClientHelloExtension.TYPE, clientHello.toByteArray())
              .build()
              .createSSLEngine("127.0.0.1", broker.secondPort);
      engine.setUseClientMode(true);
      engine.beginHandshake();
      while (engine.getHandshakeStatus() != SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING) {
        if (engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP) {
          write(new byte[0]);
        } else {
          unwrap();
        }
      }
    }

    byte[] exporterValue() {
      return ((ExportingSession) engine.getSession()).export(EXPORTER);
    }

    Packets.Packet connect(String clientId, byte[] proof, String password) throws IOException {
      byte[] properties =
          proof == null
              ? new byte[0]
              : Packets.userProperty(ClientHelloExtension.PROOF_PROPERTY, Base64Url.encode(proof));
      write(Packets.connect(clientId, false, properties, null, "any", password));
      return read();
    }

    /** Returns the first packet of the next TLS record. */
    Packets.Packet read() throws IOException {
      plaintext.clear();
      while (plaintext.position() == 0) {
        unwrap();
      }
      int start = plaintext.get(1) < 0 ? 3 : 2;
      return new Packets.Packet(
          (plaintext.get(0) & 0xFF) >> 4,
          plaintext.get(0) & 0xF,
          new String(plaintext.array(), start, plaintext.position() - start, ISO_8859_1));
    }

    private void write(byte[] bytes) throws IOException {
      ByteBuffer toWire = ByteBuffer.allocate(1 << 16);
      engine.wrap(ByteBuffer.wrap(bytes), toWire);
      socket.getOutputStream().write(toWire.array(), 0, toWire.position());
    }

    private void unwrap() throws IOException {
      SSLEngineResult.Status status = engine.unwrap(fromWire.flip(), plaintext).getStatus();
      fromWire.compact();
      if (status == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
        int count =
            socket
                .getInputStream()
                .read(fromWire.array(), fromWire.position(), fromWire.remaining());
        if (count < 0) {
          throw new EOFException();
        }
        fromWire.position(fromWire.position() + count);
      } else if (status == SSLEngineResult.Status.CLOSED) {
        throw new EOFException();
      }
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }
}
