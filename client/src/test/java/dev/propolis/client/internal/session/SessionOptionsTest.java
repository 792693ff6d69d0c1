package dev.propolis.client.internal.session;

import static dev.propolis.client.internal.AcceptingBroker.CLOSED;
import static dev.propolis.client.internal.AcceptingBroker.CONNECT;
import static dev.propolis.client.internal.AcceptingBroker.DISCONNECT;
import static dev.propolis.client.internal.AcceptingBroker.SUBSCRIBE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.client.ClientState;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.RetainHandling;
import dev.propolis.client.Subscription;
import dev.propolis.client.Will;
import dev.propolis.client.internal.AcceptingBroker;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.bootstrap.Access;
import dev.propolis.client.internal.bootstrap.FileSettings;
import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.bootstrap.PropertiesFile;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.PublisherKeys;
import dev.propolis.client.internal.e2e.SubscriberKeys;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the client's options put into its packets, and what it tells of its session. */
class SessionOptionsTest extends ScriptedPeers {
  private final AtomicInteger wills = new AtomicInteger();
  private AcceptingBroker accepting;
  private PropolisClientBuilder builder;

  @BeforeEach
  void start() throws Exception {
    accepting = new AcceptingBroker(brokerIdentity);
    TopicFilter all = TopicFilter.of("#");
    server.policy =
        new Policy(
            List.of(new Rule(Action.PUBLISH, all), new Rule(Action.SUBSCRIBE, all)),
            List.of(),
            List.of());
    builder =
        PropolisClient.builder(usualFile(ACCOUNT))
            .broker("localhost", accepting.port())
            .onEvent(event -> {});
  }

  @AfterEach
  void stop() throws IOException {
    accepting.close();
  }

  private Will nextWill() {
    return Will.of(Message.builder("death/" + wills.incrementAndGet()).build());
  }

  private PropolisClient connect() {
    PropolisClient client = builder.build();
    client.connect();
    return client;
  }

  @Test
  void stateAndSessionPresentFollowTheConnection() throws Exception {
    builder.persistentSession(Duration.ofHours(1), message -> {});
    PropolisClient client = builder.build();
    try (client) {
      assertThat(client.state()).isEqualTo(ClientState.NOT_CONNECTED);
      client.connect();
      assertThat(client.state()).isEqualTo(ClientState.CONNECTED);
      assertThat(client.sessionPresent()).isFalse();

      accepting.unavailable = true;
      accepting.hangUp();
      await().until(() -> client.state() == ClientState.RECONNECTING);
      accepting.sessionPresent = true;
      accepting.unavailable = false;
      await().until(() -> client.state() == ClientState.CONNECTED);
      assertThat(client.sessionPresent()).isTrue();
    }
    assertThat(client.state()).isEqualTo(ClientState.STOPPED);
  }

  @Test
  void eachConnectionHasItsOwnWillAndTheGoodbyeCanAskForIt() throws Exception {
    builder.will(() -> nextWill().withDelay(Duration.ofSeconds(7)));
    try (PropolisClient client = connect()) {
      assertThat(accepting.next(CONNECT)).contains("death/1", "\030\0\0\0\7");
      accepting.hangUp();
      accepting.next(CLOSED);
      assertThat(accepting.next(CONNECT)).contains("death/2");
      await().until(() -> client.state() == ClientState.CONNECTED);

      client.disconnectWithWill();
      assertThat(accepting.next(DISCONNECT)).startsWith("\4");
    }
  }

  @Test
  void mqtt311KeepsItsWillOverARenewalAndLeavesItByClosing() throws Exception {
    builder
        .mqtt311(true)
        .persistentSession(Duration.ofHours(1), message -> {})
        .will(this::nextWill);
    try (PropolisClient client = connect()) {
      accepting.next(CONNECT);
      accepting.sessionPresent = true;
      client.renew();
      accepting.next(DISCONNECT);
      accepting.next(CLOSED);
      assertThat(accepting.next(CONNECT)).contains("death/1");
      assertThat(client.sessionPresent()).isFalse();

      client.disconnectWithWill();
      accepting.next(CLOSED);
    }
  }

  @Test
  void clientThatGivesUpLeavesItsWill() throws Exception {
    builder.will(this::nextWill);
    try (PropolisClient client = connect()) {
      accepting.next(CONNECT);
      client.subscribe(
          "a",
          Qos.AT_MOST_ONCE,
          message -> message.acknowledgeAfter(CompletableFuture.failedFuture(new IOException())));
      accepting.next(SUBSCRIBE);

      accepting.deliver("a");

      assertThat(accepting.next(DISCONNECT)).startsWith("\4");
    }
  }

  @Test
  void supplierThatThrowsEndsTheCallWithoutItsMessage() {
    builder
        .reconnect()
        .retryFirstConnect(true)
        .applyReconnect()
        .will(
            () -> {
              throw new IllegalStateException("private");
            });
    assertThatThrownBy(this::connect)
        .hasMessageContaining("IllegalStateException")
        .hasMessageNotContaining("private");
  }

  @Test
  void subscriptionsCarryTheirOptionsAndGiveTheGrantedQos() throws Exception {
    try (PropolisClient client = connect()) {
      accepting.next(CONNECT);
      List<Qos> granted =
          client.subscribe(
              List.of(
                  Subscription.builder("a").qos(Qos.EXACTLY_ONCE).noLocal(true).build(),
                  Subscription.builder("b")
                      .retainAsPublished(true)
                      .retainHandling(RetainHandling.DO_NOT_SEND)
                      .build()),
              message -> {});

      assertThat(granted).containsExactly(Qos.AT_LEAST_ONCE, Qos.AT_LEAST_ONCE);
      // MQTT 5 section 3.8.3.1: the last byte has the options.
      assertThat(accepting.next(SUBSCRIBE)).endsWith("a" + (char) 0b00_0110);
      assertThat(accepting.next(SUBSCRIBE)).endsWith("b" + (char) 0b10_1001);
    }
    assertThatThrownBy(() -> Subscription.builder("$share/group/a").noLocal(true))
        .hasMessageContaining("No Local");
  }

  @Test
  void whatMqtt311CannotCarryIsRefusedByName() throws Exception {
    builder.mqtt311(true).persistentSession(Duration.ofHours(1), message -> {});
    try (PropolisClient client = connect()) {
      Map.of(
              "No Local", Subscription.builder("a").noLocal(true),
              "Retain As Published", Subscription.builder("a").retainAsPublished(true),
              "Retain Handling",
                  Subscription.builder("a").retainHandling(RetainHandling.DO_NOT_SEND))
          .forEach(
              (name, wanted) ->
                  assertThatThrownBy(
                          () ->
                              client.subscribe(
                                  List.of(Subscription.builder("b").build(), wanted.build()),
                                  message -> {}))
                      .hasMessageContaining(name));
      assertThatThrownBy(() -> client.publish(Message.builder("a").utf8Payload(true).build()))
          .hasMessageContaining("Payload Format Indicator");
    }
    accepting.next(CONNECT);
    accepting.next(DISCONNECT);

    builder.will(() -> nextWill().withDelay(Duration.ofSeconds(1)));
    assertThatThrownBy(this::connect).hasMessageContaining("a Will's delay");
  }

  /** As in the proxy, one handler takes whatever comes, so only the inbox stands in the way. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyALastingSessionIsHandedAMessageThatNoSubscriptionMatches(boolean lasting)
      throws Exception {
    Profile profile = FileSettings.ofClient(PropertiesFile.read(usualFile(ACCOUNT)));
    profile.broker("localhost", accepting.port());
    Access access = profile.load();
    Duration hour = Duration.ofHours(1);
    Duration expiry = lasting ? hour : Duration.ZERO;
    Events events = new Events(event -> {});
    List<String> topics = new CopyOnWriteArrayList<>();
    Connection connection = new Connection(access.route());
    Session session =
        new Session(
            new SessionSettings(
                new ConnectSettings(
                    "", expiry, !lasting, hour, 10, 1024, Optional::empty, List.of()),
                ReconnectSettings.NEVER,
                new Inbox.Settings(
                    new Handlers(message -> topics.add(message.topic())), lasting, hour, null),
                InboundQueue.Limits.DEFAULT,
                new Mqtls.Settings(new PublisherKeys(), new SubscriberKeys(hour, null), null)),
            access.ownTokens("", expiry, events),
            connection,
            events);
    try {
      session.connect().join();
      session
          .forward(
              Mqtt5Subscription.builder().topicFilter("asked/#").build(),
              connection.exchanges()::subscribe)
          .join();

      accepting.deliver("valve/open");
      accepting.deliver("asked/a");

      await().until(() -> topics.contains("asked/a"));
      assertThat(topics.contains("valve/open")).isEqualTo(lasting);
    } finally {
      session.disconnect(Goodbye.NORMAL).join();
    }
  }
}
