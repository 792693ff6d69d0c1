package dev.propolis.it.delivery;

import static dev.propolis.it.delivery.Readings.HOUR;
import static dev.propolis.it.delivery.Readings.assertAllArrive;
import static dev.propolis.it.delivery.Readings.away;
import static dev.propolis.it.delivery.Readings.member;
import static dev.propolis.it.delivery.Readings.send;
import static dev.propolis.it.delivery.Readings.tree;
import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reaches the handlers, and what a session keeps when they fail. */
@ExtendWith(SharedStack.class)
class HandlersIT {
  private static TestStack stack;

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  @Test
  void secondSubscribeAddsAHandlerAndLowersNoQos() throws Exception {
    String tree = tree(stack, "sealed");
    Collector<ReceivedMessage> first = new Collector<>();
    Collector<ReceivedMessage> second = new Collector<>();
    try (PropolisClient client = member(stack, tree).connect()) {
      client.subscribe(tree, Qos.AT_LEAST_ONCE, first);
      client.subscribe(tree, Qos.AT_LEAST_ONCE, first);
      client.subscribe(tree, Qos.AT_MOST_ONCE, second);
      send(client, tree, 0, 2).join();

      assertAllArrive(second, 0, 2);
      assertThat(first.rest())
          .extracting(each -> each.message().qos())
          .containsExactly(Qos.AT_LEAST_ONCE, Qos.AT_LEAST_ONCE);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void lastingSessionKeepsTheMessageWhoseHandlerThrewAndThoseBehindIt(String level)
      throws Exception {
    String tree = tree(stack, level);
    Principal desk = member(stack, tree);
    Collector<ClientEvent> events = new Collector<>();
    Consumer<ReceivedMessage> failing =
        message -> {
          if (text(message).equals("1")) {
            throw new IllegalStateException("patient data");
          }
        };
    try (PropolisClient bed = member(stack, tree).connect();
        PropolisClient client =
            Principal.connect(desk.builder().persistentSession(HOUR, failing).onEvent(events))) {
      client.subscribe(tree, Qos.AT_LEAST_ONCE, failing);
      send(bed, tree, 0, 3).join();
      assertThat(events.next().kind()).isEqualTo(ClientEvent.Kind.HANDLER_FAILED);
      assertThat(events.next().toString()).startsWith("stopped").doesNotContain("patient data");
    }

    Collector<ReceivedMessage> kept = new Collector<>();
    PropolisClient back = Principal.connect(desk.builder().persistentSession(HOUR, kept));
    try (back) {
      assertAllArrive(kept, 1, 3);
    }
  }

  @Test
  void handlerThatThrowsInACleanSessionStopsNothing() throws Exception {
    String tree = tree(stack, "plain");
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient client =
        Principal.connect(member(stack, tree).builder().onEvent(event -> {}))) {
      client.subscribe(
          tree,
          Qos.AT_LEAST_ONCE,
          messages.andThen(
              message -> {
                throw new IllegalStateException();
              }));
      send(client, tree, 0, 3).join();
      assertAllArrive(messages, 0, 3);
    }
  }

  @Test
  void e2eMessageAtQos0WaitsForItsKeyBehindALongQueue() throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> messages = new Collector<>();
    Semaphore gate = new Semaphore(0);
    Consumer<ReceivedMessage> held =
        message -> {
          gate.acquireUninterruptibly();
          messages.accept(message);
        };
    PropolisClientBuilder absent = away(member(stack, tree), tree + "/#", held);
    try (PropolisClient bed = member(stack, tree).connect()) {
      send(bed, tree + "/queued", 0, 400).join();
      PropolisClient back = Principal.connect(absent);
      try (back) {
        bed.publish(
            Message.builder(tree + "/live").qos(Qos.AT_MOST_ONCE).payload(utf8(400)).build());
        send(bed, tree + "/queued", 401, 402).join();
        gate.release(1000);
        assertAllArrive(messages, 0, 402);
      }
    }
  }

  @Test
  void thousandsOfRetainedSealedMessagesArriveAtQos0() throws Exception {
    String tree = tree(stack, "sealed");
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient client = member(stack, tree).connect()) {
      IntStream.range(0, 3000)
          .mapToObj(
              number ->
                  client
                      .async()
                      .publish(
                          Message.builder(tree + "/" + number)
                              .retain(true)
                              .payload(utf8(number))
                              .build()))
          .toList()
          .forEach(CompletableFuture::join);
      client.subscribe(tree + "/#", Qos.AT_MOST_ONCE, messages);
      assertAllArrive(messages, 0, 3000);
    }
  }
}
