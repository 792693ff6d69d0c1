package dev.propolis.client.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.TlsListener;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A broker that always claims a session, to be sent again what it has left unacknowledged. */
class ResumedSessionTest extends ScriptedPeers {
  private static final int CONNECT = 1;
  private static final int PUBLISH = 3;
  private static final byte[] SESSION_PRESENT = {0x20, 2, 1, 0};

  private final AtomicInteger publishes = new AtomicInteger();

  @ParameterizedTest
  @CsvSource({
    "false, AT_LEAST_ONCE, need MQTT 5",
    "true, AT_LEAST_ONCE, need MQTT 5",
    "true, EXACTLY_ONCE, build a new client"
  })
  void plaintextIsNotSentAgainOnceItsTopicIsSealed(boolean persistent, Qos qos, String cause)
      throws Exception {
    TopicFilter topic = TopicFilter.of("a");
    List<Rule> rules =
        List.of(new Rule(Action.PUBLISH, topic), new Rule(Action.SUBSCRIBE, TopicFilter.of("b")));
    server.policy = new Policy(rules, List.of(), List.of());
    Policy sealing =
        new Policy(rules, List.of(), List.of(new Protection(topic, ProtectionLevel.SEALED)));
    try (TlsListener claiming = closingOnPublish(() -> server.policy = sealing)) {
      PropolisClientBuilder builder =
          PropolisClient.builder(usualFile(ACCOUNT))
              .broker("localhost", claiming.port())
              .mqtt311(true)
              .onEvent(event -> {});
      if (persistent) {
        builder.persistentSession(Duration.ofHours(1), message -> {});
      }
      try (PropolisClient client = builder.build()) {
        client.connect();
        assertThat(client.async().publish(Message.builder("a").qos(qos).build()))
            .failsWithin(Duration.ofMinutes(1))
            .withThrowableThat()
            .withMessageContaining(cause);
      }
    }
    assertThat(publishes).hasValue(1);
  }

  private TlsListener closingOnPublish(Runnable beforeClosing) throws Exception {
    return new TlsListener(brokerIdentity, null) {
      @Override
      protected void serve(SSLSocket socket) throws IOException {
        DataInputStream input = new DataInputStream(socket.getInputStream());
        while (true) {
          int type = input.readUnsignedByte() >> 4;
          // Every packet here is shorter than 128 bytes.
          input.skipNBytes(input.readUnsignedByte());
          if (type == CONNECT) {
            socket.getOutputStream().write(SESSION_PRESENT);
          } else if (type == PUBLISH) {
            publishes.incrementAndGet();
            beforeClosing.run();
            return;
          }
        }
      }
    };
  }
}
