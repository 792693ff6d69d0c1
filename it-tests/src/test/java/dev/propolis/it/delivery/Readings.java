package dev.propolis.it.delivery;

import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Numbered messages, for the tests that count what arrives. */
final class Readings {
  static final Duration HOUR = Duration.ofHours(1);

  private Readings() {}

  /** Protects a new subtree at this level, and returns its name. */
  static String tree(TestStack stack, String level) throws Exception {
    String tree = "delivery-" + level + "/" + UUID.randomUUID();
    stack.api("PUT", "/protections", "filter", "delivery-" + level + "/#", "level", level);
    return tree;
  }

  static Principal member(TestStack stack, String tree) throws Exception {
    return stack.add("delivery-" + UUID.randomUUID(), tree + "/#");
  }

  static CompletableFuture<Void> send(PropolisClient client, String topic, int from, int until) {
    return CompletableFuture.allOf(
        IntStream.range(from, until)
            .mapToObj(
                number ->
                    client.async().publish(Message.builder(topic).payload(utf8(number)).build()))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Leaves a lasting session with this subscription behind, and returns what resumes it. */
  static PropolisClientBuilder away(
      Principal principal, String filter, Consumer<ReceivedMessage> messages) {
    PropolisClientBuilder builder = principal.builder().persistentSession(HOUR, messages);
    try (PropolisClient client = Principal.connect(builder)) {
      client.subscribe(filter, Qos.AT_LEAST_ONCE, messages);
    }
    return builder;
  }

  static List<Integer> numbersIn(Collector<ReceivedMessage> messages) {
    return messages.rest().stream()
        .map(Collector::text)
        .map(Integer::valueOf)
        .distinct()
        .sorted()
        .toList();
  }

  static void assertAllArrive(Collector<ReceivedMessage> messages, int from, int until) {
    List<Integer> all = IntStream.range(from, until).boxed().toList();
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Program.PATIENCE)
        .untilAsserted(
            () -> assertThat(numbersIn(messages).size()).as("arrived").isEqualTo(all.size()));
    assertThat(numbersIn(messages)).isEqualTo(all);
  }
}
