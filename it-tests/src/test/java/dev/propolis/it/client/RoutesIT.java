package dev.propolis.it.client;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The other ways in: WebSocket, MQTT 3.1.1, a pre-shared key and a raw public key. */
@ExtendWith(SharedStack.class)
class RoutesIT {
  private static TestStack stack;
  private final Collector<ClientEvent> events = new Collector<>();

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  @ParameterizedTest
  @CsvSource({
    "old, plain, broker_port, mqtt.version=3.1.1",
    "old-ed25519, plain, broker_port, mqtt.version=3.1.1 proof.key=ed25519",
    "old-rpk, plain, stock_port, mqtt.version=3.1.1 proof.method=raw-public-key",
    "psk, sealed, broker_port, proof.method=psk",
    "psk-uploaded, plain, stock_port, proof.method=psk token.format=opaque",
    "rpk, sealed, stock_port, proof.method=raw-public-key"
  })
  void newTokenIsTakenUpByReconnectingWithoutALossOrTheWill(
      String name, String level, String port, String lines) throws Exception {
    String topic = level + "/route/" + name;
    Principal user = stack.add("route-" + name, topic + "/#");
    try (PropolisClient observer = user.connect()) {
      Collector<ReceivedMessage> wills = Collector.subscribe(observer, topic + "/will");
      PropolisClientBuilder builder =
          Clients.with(user, lines.split(" ", -1))
              .builder()
              .broker(stack.get("broker_host"), Integer.parseInt(stack.get(port)))
              .will(Message.builder(topic + "/will").payload(utf8("gone")).build())
              .onEvent(events);
      try (PropolisClient subscriber = Principal.connect(builder);
          PropolisClient publisher = Principal.connect(builder)) {
        assertThat(Clients.renewUnderTraffic(publisher, subscriber, topic + "/data", 2))
            .allMatch(message -> message.protection().label().equals(level));
      }
      observer.publish(topic + "/will", utf8("end"));
      assertThat(text(wills.next())).isEqualTo("end");
      assertThat(events.rest()).allMatch(event -> event.kind() == ClientEvent.Kind.DUPLICATE);
    }
  }

  @Test
  void webSocketCarriesEachProofOverRenewalsAtAFallbackAddress(@TempDir Path home)
      throws Exception {
    Principal user = stack.add("route-web", "sealed/web/#", "plain/web/#");
    try (BrokerCopy broker = new BrokerCopy(stack, home).inMemory().webSocketListener().start()) {
      broker.awaitFeed();
      String host = stack.get("broker_host");
      Clients.with(
          user,
          "broker.websocket-path=/mqtt",
          "broker.fallbacks=" + host + ":" + broker.webSocketPort);
      Map<String, PropolisClientBuilder> builders =
          Map.of(
              "sealed/web/exporter", user.builder(),
              "sealed/web/psk", user.builder().proofMethod(ProofMethod.PSK),
              "plain/web/old", user.builder().mqtt311(true));
      for (Map.Entry<String, PropolisClientBuilder> each : builders.entrySet()) {
        // The first address has no WebSocket.
        PropolisClientBuilder builder = each.getValue().broker(host, broker.port).onEvent(events);
        try (PropolisClient subscriber = Principal.connect(builder);
            PropolisClient publisher = Principal.connect(builder)) {
          Clients.renewUnderTraffic(publisher, subscriber, each.getKey(), 1);
        }
      }
    }
    assertThat(events.rest()).noneMatch(event -> event.kind() == ClientEvent.Kind.CONNECTION_LOST);
  }

  @ParameterizedTest
  @CsvSource({"sealed, mqtt.version=5", "sealed, proof.method=psk", "plain, mqtt.version=3.1.1"})
  void goodbyeCanAskForTheWill(String level, String line) throws Exception {
    String name = "route-will-" + line.replaceAll("\\W", "");
    String topic = level + "/" + name;
    Principal user = stack.add(name, topic);
    try (PropolisClient observer = user.connect();
        PropolisClient leaver =
            Principal.connect(
                Clients.with(user, line)
                    .builder()
                    .will(Message.builder(topic).payload(utf8("gone")).build()))) {
      Collector<ReceivedMessage> wills = Collector.subscribe(observer, topic);
      leaver.renew();

      leaver.disconnectWithWill();

      assertThat(text(wills.next())).isEqualTo("gone");
    }
  }

  @Test
  void uploadToAListenerThatTakesNoneFailsWithItsCause() throws Exception {
    try (PropolisClient client =
        stack.add("route-closed").builder().proofMethod(ProofMethod.RAW_PUBLIC_KEY).build()) {
      assertThat(Clients.failureOf(client::connect))
          .hasMessageContainingAll("cannot upload the token to authz-info", "no_token");
    }
  }

  @Test
  void mqtt311RefusesSealedTopicsAlsoOnesThatBecomeSo() throws Exception {
    Principal user = stack.add("route-sealed", "sealed/old", "turning-old/a");
    try (PropolisClient client = Principal.connect(user.builder().mqtt311(true).onEvent(events))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "turning-old/a");
      stack.seal("turning-old/#");
      assertThat(Clients.nextCause(events, ClientEvent.Kind.SUBSCRIPTION_LOST))
          .hasMessageContaining("need MQTT 5");
      for (String topic : List.of("sealed/old", "turning-old/a")) {
        assertThat(Clients.failureOf(() -> client.publish(topic, utf8("private"))))
            .hasMessageContaining("need MQTT 5");
        assertThat(Clients.failureOf(() -> Collector.subscribe(client, topic)))
            .hasMessageContaining("need MQTT 5");
      }
      assertThat(messages.rest()).isEmpty();
    }
  }

  @Test
  void mqtt311KeepsNoSessionThatWasNotAskedForAndRepeatsNoRetainedMessage() throws Exception {
    Principal user = stack.add("route-session", "old-session/#");
    try (PropolisClient other = user.connect()) {
      other.publish(Message.builder("old-session/a").payload(utf8("kept")).retain(true).build());
      try (PropolisClient client =
          Principal.connect(user.builder().mqtt311(true).clientIdSuffix("fixed"))) {
        Collector<ReceivedMessage> messages = new Collector<>();
        client.subscribe("old-session/a", Qos.EXACTLY_ONCE, messages);
        assertThat(text(messages.next())).isEqualTo("kept");
        client.renew();
        client.publish("old-session/a", utf8("live"));
        assertThat(text(messages.next())).isEqualTo("live");
      }
      other.publish("old-session/a", utf8("queued"));
    }
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient later =
        Principal.connect(
            user.builder()
                .clientIdSuffix("fixed")
                .persistentSession(Duration.ofMinutes(1), messages))) {
      later.subscribe("old-session/b", Qos.AT_LEAST_ONCE, messages);
      later.publish("old-session/b", utf8("first"));
      assertThat(text(messages.next())).isEqualTo("first");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mqtt311GivesUpOnAMessageThatTheBrokerAnswersByClosing(boolean persistent) throws Exception {
    Principal user = stack.add("route-closing-" + persistent);
    user.rule("allow", "pub", "old-closing/a", "retain", false);
    PropolisClientBuilder builder = user.builder().mqtt311(true).opaqueTokens(true).onEvent(events);
    try (PropolisClient client =
        Principal.connect(
            persistent
                ? builder.persistentSession(Duration.ofMinutes(1), message -> {})
                : builder)) {
      assertThat(client.async().publish(Message.builder("old-closing/a").retain(true).build()))
          .failsWithin(Program.PATIENCE)
          .withThrowableThat()
          .withMessageContainingAll("old-closing/a", "how an MQTT 3.1.1 broker refuses");
      client.publish("old-closing/a", utf8("allowed"));
    }
  }
}
