package dev.propolis.client.internal.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisAsyncClient;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.TlsListener;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes that the client sends in MQTT 5 (RFC 9431 sections 2.2.4 and 4), in hex. */
class AcePacketsTest extends ScriptedPeers {
  private static final HexFormat HEX = HexFormat.of();
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String METHOD_ACE = "150003616365";
  private static final String TOKEN = "0009" + HEX.formatHex("the-token".getBytes(US_ASCII));
  private static final String TOKEN_WITHOUT_PROOF = "16000b" + TOKEN;
  private static final String CHALLENGE = "f0131811" + METHOD_ACE + "1600080001020304050607";
  private static final String ACCEPTED = "2009000006" + METHOD_ACE;
  private static final String REFUSED = "2003008700";
  private static final String AUTH = "f0";
  private static final String DISCONNECT = "e0";
  private static final String CLOSED = "closed";

  /** Each packet, without its length. */
  private final BlockingQueue<String> packets = new LinkedBlockingQueue<>();

  private volatile SSLSocket connection;
  private TlsListener recorder;
  private PropolisAsyncClient client;

  @AfterEach
  void stop() throws IOException {
    var unused = client.disconnect();
    recorder.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"exporter", "challenge"})
  void connectStartsCleanWithTheMethodAceAndNoUserNameOrPassword(String method) throws Exception {
    var unused = connect("proof.method=" + method);
    String cleanStartAlone = "02";
    assertThat(next()).startsWith("1000044d51545405" + cleanStartAlone).contains(METHOD_ACE, TOKEN);
    send(REFUSED);
  }

  @Test
  void nothingButTheAnswerToTheChallengeIsSentBeforeConnack() throws Exception {
    server.policy =
        new Policy(List.of(new Rule(Action.PUBLISH, TopicFilter.of("a"))), List.of(), List.of());
    CompletableFuture<Void> connected = connect("proof.method=challenge");
    assertThat(next()).contains(TOKEN_WITHOUT_PROOF);
    var unused =
        List.of(
            client.publish(Message.builder("a").build()),
            client.subscribe("a", Qos.AT_MOST_ONCE, message -> {}));

    send(CHALLENGE);
    assertThat(next()).startsWith(AUTH + "18");
    send(REFUSED);
    assertThat(connected).failsWithin(PATIENCE);
    assertThat(next()).isEqualTo(CLOSED);
  }

  @Test
  void challengeThatWasNotAskedForIsNotAnswered() throws Exception {
    var unused = connect("proof.method=exporter");
    next();
    send(CHALLENGE);
    assertThat(next()).startsWith(DISCONNECT);
  }

  @Test
  void reauthenticationAsksForAChallengeThoughConnectUsedTheExporter() throws Exception {
    admit("proof.method=exporter");
    var unused = client.renew();
    assertThat(next()).startsWith(AUTH + "19").contains(METHOD_ACE).endsWith(TOKEN_WITHOUT_PROOF);
  }

  @Test
  void tokenThatNamesAnotherKeyIsNotShownOnTheOpenConnection() throws Exception {
    admit("proof.key=ed25519");
    pin(ca.issue("localhost"));
    var unused = client.renew();
    assertThat(next()).startsWith(DISCONNECT);
  }

  private void admit(String settings) throws Exception {
    CompletableFuture<Void> connected = connect(settings);
    next();
    send(ACCEPTED);
    assertThat(connected).succeedsWithin(PATIENCE);
  }

  private CompletableFuture<Void> connect(String settings) throws Exception {
    recorder =
        new TlsListener(brokerIdentity, null) {
          @Override
          protected void serve(SSLSocket socket) throws IOException {
            connection = socket;
            DataInputStream input = new DataInputStream(socket.getInputStream());
            try {
              for (int type = input.read(); type >= 0; type = input.read()) {
                packets.add(
                    HEX.toHexDigits((byte) type)
                        + HEX.formatHex(input.readNBytes(lengthFrom(input))));
              }
            } finally {
              packets.add(CLOSED);
            }
          }
        };
    client =
        PropolisClient.builder(usualFile(ACCOUNT + settings))
            .broker("localhost", recorder.port())
            .onEvent(event -> {})
            .buildAsync();
    return client.connect();
  }

  /** Every packet here is shorter than 16 KiB. */
  private static int lengthFrom(DataInputStream input) throws IOException {
    int low = input.readUnsignedByte();
    return low < 128 ? low : low - 128 + 128 * input.readUnsignedByte();
  }

  private String next() throws InterruptedException {
    return packets.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private void send(String packet) throws IOException {
    connection.getOutputStream().write(HEX.parseHex(packet));
  }
}
