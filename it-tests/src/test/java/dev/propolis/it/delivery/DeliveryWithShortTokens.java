package dev.propolis.it.delivery;

import static dev.propolis.it.delivery.Readings.HOUR;
import static dev.propolis.it.delivery.Readings.assertAllArrive;
import static dev.propolis.it.delivery.Readings.away;
import static dev.propolis.it.delivery.Readings.member;
import static dev.propolis.it.delivery.Readings.send;
import static dev.propolis.it.delivery.Readings.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.stream.StreamSource;
import dev.propolis.it.client.Forwarder;
import dev.propolis.it.client.ShortTokenStack;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Subscribers that are away for longer than a grant, and an authorization server that is. */
@ExtendWith(ShortTokenStack.class)
class DeliveryWithShortTokens {
  private static TestStack stack;

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  private static void letPass(Duration time) throws InterruptedException {
    Thread.sleep(time.toMillis());
  }

  @Test
  void absentE2eSubscriberReadsItsQueueFromPublishersThatHaveLeft() throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> messages = new Collector<>();
    Collector<ClientEvent> events = new Collector<>();
    Principal desk = member(stack, tree);

    PropolisClientBuilder absent = away(desk, tree + "/#", messages).onEvent(events);

    try (PropolisClient early = member(stack, tree).connect()) {
      send(early, tree + "/pulse", 0, 10).join();
      letPass(ShortTokenStack.LIFETIME.plusSeconds(1));
      send(early, tree + "/pulse", 10, 50).join();
      // It must cost only its own topic.
      desk.rule("deny", "sub", tree + "/notes");
      stack.awaitFeed();
      send(early, tree + "/pulse", 50, 60).join();
    }
    try (PropolisClient late = member(stack, tree).connect()) {
      send(late, tree + "/pulse", 60, 100).join();
    }

    PropolisClient back = Principal.connect(absent);
    try (back) {
      assertAllArrive(messages, 0, 100);
    }
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void publishesOutwaitTheServerAndReachASubscriberThatComesBackLater() throws Exception {
    Map<String, Collector<ReceivedMessage>> topics = new HashMap<>();
    List<String> filters = new ArrayList<>();
    for (String level : List.of("plain", "sealed", "e2e")) {
      String tree = tree(stack, level);
      topics.put(tree, new Collector<>());
      filters.add(tree + "/#");
    }
    String stream = filters.get(1).replace("#", "stream");
    Collector<ReceivedMessage> batches = new Collector<>();
    Collector<ClientEvent> events = new Collector<>();
    try (Forwarder bedsWay = new Forwarder(stack.get("as_url"));
        Forwarder desksWay = new Forwarder(stack.get("as_url"));
        PropolisClient bed =
            Principal.connect(
                stack
                    .add("outwaits-bed", filters.toArray(String[]::new))
                    .builder()
                    .authorizationServer(bedsWay.url())
                    .onEvent(events));
        PropolisClient desk =
            Principal.connect(
                stack
                    .add("outwaits-desk", filters.toArray(String[]::new))
                    .builder()
                    .authorizationServer(desksWay.url())
                    .persistentSession(HOUR, message -> {})
                    .onEvent(event -> {}))) {
      topics.forEach((topic, messages) -> desk.subscribe(topic, Qos.AT_LEAST_ONCE, messages));
      desk.subscribe(stream, Qos.AT_LEAST_ONCE, batches);
      topics.keySet().forEach(topic -> send(bed, topic, 0, 1).join());
      StreamSource source = StreamSource.builder(bed, stream).timeColumn("at").build();

      bedsWay.shut();
      desksWay.shut();
      List<CompletableFuture<Void>> sent = new ArrayList<>();
      int count = 1;
      for (Instant end = Instant.now().plus(ShortTokenStack.LIFETIME.multipliedBy(2));
          Instant.now().isBefore(end);
          count++) {
        for (String topic : topics.keySet()) {
          sent.add(send(bed, topic, count, count + 1));
        }
        source.advanceTo(Instant.now());
        letPass(ShortTokenStack.LIFETIME.dividedBy(70));
      }
      assertThat(sent)
          .noneMatch(CompletableFuture::isCompletedExceptionally)
          .anyMatch(each -> !each.isDone());
      bedsWay.open();
      sent.forEach(each -> assertThat(each).succeedsWithin(Program.PATIENCE));
      source.close();
      desksWay.open();

      for (Collector<ReceivedMessage> messages : topics.values()) {
        assertAllArrive(messages, 0, count);
      }
      assertThat(batches.next().protection()).isEqualTo(ProtectionLevel.SEALED);
    }
  }

  @Test
  void hostThatGoesBackToAnEarlierOfferGetsNoKeyForItAndCostsTheSubscriberNothing(
      @TempDir Path home) throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> messages = new Collector<>();
    try (BrokerCopy broker = new BrokerCopy(stack, home.resolve("broker")).start()) {
      PropolisClientBuilder desk =
          member(stack, tree)
              .builder()
              .broker("127.0.0.1", broker.port)
              .persistentSession(HOUR, messages);
      Path offers = broker.extension.resolve("state/offers-with-grants.txt");
      List<String> saved = new ArrayList<>();
      for (String keys : List.of("stolen", "latest")) {
        try (PropolisClient client = Principal.connect(desk.e2eKeyFile(home.resolve(keys)))) {
          client.subscribe(tree, Qos.AT_LEAST_ONCE, messages);
        }
        saved.add(Files.readString(offers));
      }
      broker.stop();
      Files.writeString(offers, saved.get(0));
      broker.start();
      try (PropolisClient bed =
          Principal.connect(member(stack, tree).builder().broker("127.0.0.1", broker.port))) {
        letPass(ShortTokenStack.LIFETIME);
        send(bed, tree, 0, 10).join();
      }
      PropolisClient back = Principal.connect(desk);
      try (back) {
        assertAllArrive(messages, 0, 10);
      }
    }
  }
}
