package dev.propolis.it.e2e;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Entropy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What applications expect of e2e topics on any honest broker. Each test has its own subtree. */
abstract class ExchangeChecks {
  @TempDir Path dir;

  final String tree = "exchange/" + UUID.randomUUID();
  final Collector<ClientEvent> events = new Collector<>();
  private final Deque<PropolisClient> open = new ArrayDeque<>();

  /** Returns a builder for a new peer that may use this test's subtree. */
  abstract PropolisClientBuilder member(String name) throws Exception;

  PropolisClientBuilder member() throws Exception {
    return member("peer-" + UUID.randomUUID()).onEvent(events);
  }

  PropolisClient connect(PropolisClientBuilder builder) {
    open.push(Principal.connect(builder));
    return open.peek();
  }

  @AfterEach
  void disconnect() {
    open.forEach(PropolisClient::close);
  }

  /**
   * Publishes until a subscriber that has just joined can read. Its offer may be behind a message
   * or two.
   */
  static void publishUntilRead(
      PropolisClient writer, String topic, Collector<ReceivedMessage> messages)
      throws InterruptedException {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Program.PATIENCE)
        .until(
            () -> {
              writer.publish(topic, utf8("hello"));
              return !messages.rest().isEmpty();
            });
    writer.publish(topic, utf8("joined"));
    messages.next(message -> text(message).equals("joined"));
  }

  @ParameterizedTest
  @EnumSource(Qos.class)
  void severalPublishersReachWildcardSubscribersInOrder(Qos qos) throws Exception {
    Collector<ReceivedMessage> all = Collector.subscribe(connect(member()), tree + "/#");
    Collector<ReceivedMessage> pulses = Collector.subscribe(connect(member()), tree + "/+/pulse");
    List<PropolisClient> writers = List.of(connect(member()), connect(member()));
    List<CompletableFuture<Void>> sent = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      for (PropolisClient writer : writers) {
        for (String topic : List.of("/bed/pulse", "/bed/notes")) {
          sent.add(
              writer
                  .async()
                  .publish(Message.builder(tree + topic).qos(qos).payload(utf8(i)).build()));
        }
      }
    }
    sent.forEach(CompletableFuture::join);
    Map<String, List<String>> bySource = new HashMap<>();
    for (int i = 0; i < 120; i++) {
      ReceivedMessage message = (i < 80 ? all : pulses).next();
      assertThat(message.protection()).isEqualTo(ProtectionLevel.E2E);
      bySource
          .computeIfAbsent(
              (i < 80) + message.origin().orElseThrow() + message.topic(),
              first -> new ArrayList<>())
          .add(text(message));
    }
    assertThat(bySource.values())
        .hasSize(6)
        .containsOnly(IntStream.range(0, 20).mapToObj(Integer::toString).toList());
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void lateJoinerAndRestartedPublisherCarryOn() throws Exception {
    Collector<ReceivedMessage> early = Collector.subscribe(connect(member()), tree);
    PropolisClientBuilder device = member();
    PropolisClient writer = connect(device);
    writer.publish(tree, utf8("before"));
    assertThat(text(early.next())).isEqualTo("before");
    Collector<ReceivedMessage> late =
        Collector.subscribe(connect(member().onEvent(event -> {})), tree);
    publishUntilRead(writer, tree, late);
    writer.close();
    connect(device).publish(tree, new byte[0]);
    assertThat(late.next().payload()).isEmpty();
    early.next(message -> message.payload().length == 0);
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void queueIsReadAfterTheSubscriberRestarts() throws Exception {
    Collector<ReceivedMessage> resumed = new Collector<>();
    PropolisClientBuilder desk =
        member()
            .persistentSession(Duration.ofMinutes(10), resumed)
            .e2eKeyFile(dir.resolve("desk.keys"));
    PropolisClient writer = connect(member());
    try (PropolisClient reader = connect(desk)) {
      Collector<ReceivedMessage> messages = Collector.subscribe(reader, tree);
      writer.publish(tree, utf8("live"));
      messages.next();
    }
    for (int i = 0; i < 60; i++) {
      if (i == 20) {
        writer.renew();
      } else if (i == 40) {
        writer = connect(member());
      }
      writer.publish(tree, utf8(i));
    }
    connect(desk);
    for (int i = 0; i < 60; i++) {
      assertThat(text(resumed.next(message -> !text(message).equals("live"))))
          .isEqualTo(Integer.toString(i));
    }
    writer.publish(tree, utf8("after"));
    assertThat(text(resumed.next())).isEqualTo("after");
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void renewalsOnBothSidesLoseNothing() throws Exception {
    PropolisClient reader = connect(member());
    PropolisClient writer = connect(member());
    Collector<ReceivedMessage> messages = Collector.subscribe(reader, tree);
    for (int i = 0; i < 40; i++) {
      if (i % 10 == 5) {
        var unused = (i < 20 ? reader : writer).async().renew();
      }
      writer.publish(tree, utf8(i));
      assertThat(text(messages.next())).isEqualTo(Integer.toString(i));
    }
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void handlerCanMakeItsClientsFirstPublishAndWaitForIt() throws Exception {
    PropolisClient server = connect(member());
    server.subscribe(
        tree + "/ask",
        Qos.AT_LEAST_ONCE,
        request ->
            server.publish(request.message().responseTopic().orElseThrow(), request.payload()));
    PropolisClient asker = connect(member());
    Collector<ReceivedMessage> answers = Collector.subscribe(asker, tree + "/answer");
    asker.publish(
        Message.builder(tree + "/ask")
            .responseTopic(tree + "/answer")
            .payload(utf8("echo"))
            .build());
    assertThat(text(answers.next())).isEqualTo("echo");
  }

  @Test
  void shareGroupSplitsTheMessages() throws Exception {
    Collector<ReceivedMessage> messages = new Collector<>();
    for (int i = 0; i < 2; i++) {
      connect(member()).subscribe("$share/desks/" + tree, Qos.AT_LEAST_ONCE, messages);
    }
    PropolisClient writer = connect(member());
    Set<String> received = new HashSet<>();
    for (int i = 0; i < 10; i++) {
      writer.publish(tree, utf8(i));
      received.add(text(messages.next()));
    }
    assertThat(received).hasSize(10);
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void mqtt311ClientsTakePart() throws Exception {
    Collector<ReceivedMessage> messages =
        Collector.subscribe(connect(member().mqtt311(true)), tree);
    connect(member().mqtt311(true))
        .publish(Message.builder(tree).contentType("text/plain").payload(utf8("old")).build());
    assertThat(messages.next().message().contentType()).contains("text/plain");
  }

  @Test
  void clientHelloCarrierMixesWithControlTopics() throws Exception {
    Collector<ReceivedMessage> byHello =
        Collector.subscribe(connect(member().e2eInTlsHello(tree)), tree);
    Collector<ReceivedMessage> byTopic = Collector.subscribe(connect(member()), tree);
    for (PropolisClientBuilder writer : List.of(member().e2eInTlsHello(), member())) {
      connect(writer).publish(tree, utf8("mixed"));
      assertThat(List.of(text(byHello.next()), text(byTopic.next()))).containsOnly("mixed");
    }
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void largeMessageCrossesIntact() throws Exception {
    Collector<ReceivedMessage> messages = Collector.subscribe(connect(member()), tree);
    byte[] image = Entropy.bytes(16 << 20);

    connect(member()).publish(tree, image);

    assertThat(Arrays.equals(messages.next().payload(), image)).isTrue();
  }
}
