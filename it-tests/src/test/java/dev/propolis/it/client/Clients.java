package dev.propolis.it.client;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** What the client's tests have in common. */
final class Clients {
  private Clients() {}

  static ClientEvent next(Collector<ClientEvent> events, ClientEvent.Kind kind)
      throws InterruptedException {
    return events.next(event -> event.kind() == kind);
  }

  static PropolisException nextCause(Collector<ClientEvent> events, ClientEvent.Kind kind)
      throws InterruptedException {
    return next(events, kind).cause().orElseThrow();
  }

  static PropolisException failureOf(Runnable call) {
    PropolisException failure = catchThrowableOfType(PropolisException.class, call::run);
    assertThat(failure).as("the failure").isNotNull();
    return failure;
  }

  /** Adds lines to a principal's properties file. */
  static Principal with(Principal principal, String... lines) throws IOException {
    Files.write(principal.config(), List.of(lines), StandardOpenOption.APPEND);
    return principal;
  }

  /**
   * Renews both clients while numbered QoS 1 messages flow between them, and checks that each
   * arrives, in order. Returns them with any second copies.
   */
  static List<ReceivedMessage> renewUnderTraffic(
      PropolisClient publisher, PropolisClient subscriber, String topic, int renewals)
      throws InterruptedException {
    Collector<ReceivedMessage> messages = new Collector<>();
    subscriber.subscribe(topic, Qos.AT_LEAST_ONCE, messages);
    List<ReceivedMessage> received = new ArrayList<>();
    int sent = 0;
    for (int round = 0; round < renewals; round++) {
      // One after the other, so that messages flow while the subscriber changes over.
      for (PropolisClient client : List.of(subscriber, publisher)) {
        CompletableFuture<Void> renewal = client.async().renew();
        do {
          int first = sent;
          sent += 5;
          IntStream.range(first, sent)
              .mapToObj(
                  number ->
                      publisher
                          .async()
                          .publish(Message.builder(topic).payload(utf8(number)).build()))
              .toList()
              .forEach(each -> assertThat(each).succeedsWithin(Program.PATIENCE));
          // The broker keeps only so many for a subscriber that is away.
          if (sent - nextExpected(received) > 500) {
            break;
          }
        } while (!renewal.isDone());
        assertThat(renewal).succeedsWithin(Program.PATIENCE);
        receiveUpTo(sent, messages, received);
      }
    }
    return received;
  }

  private static int nextExpected(List<ReceivedMessage> received) {
    return received.stream()
        .mapToInt(message -> Integer.parseInt(text(message)) + 1)
        .max()
        .orElse(0);
  }

  private static void receiveUpTo(
      int count, Collector<ReceivedMessage> messages, List<ReceivedMessage> received)
      throws InterruptedException {
    for (int expected = nextExpected(received); expected < count; ) {
      ReceivedMessage message = messages.next();
      received.add(message);
      int number = Integer.parseInt(text(message));
      assertThat(number).as("no gap").isLessThanOrEqualTo(expected);
      expected = Math.max(expected, number + 1);
    }
  }
}
