package dev.propolis.it.delivery;

import static dev.propolis.it.delivery.Readings.HOUR;
import static dev.propolis.it.delivery.Readings.assertAllArrive;
import static dev.propolis.it.delivery.Readings.member;
import static dev.propolis.it.delivery.Readings.send;
import static dev.propolis.it.delivery.Readings.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * The size of the queues on a HiveMQ whose operator has not set it, and what is said when one is
 * full.
 */
@ExtendWith(SharedStack.class)
class QueueLimitIT {
  private static TestStack stack;

  @TempDir Path home;

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  /** {@code limit} is the operator's own, in HiveMQ's configuration. */
  private BrokerCopy brokerWith(String limit) throws IOException {
    BrokerCopy broker = new BrokerCopy(stack, home);
    Path config = home.resolve("conf/config.xml");
    Files.writeString(
        config,
        Files.readString(config).replaceFirst("<max-queue-size>.*</max-queue-size>", limit));
    return broker;
  }

  private static PropolisClientBuilder leave(
      BrokerCopy broker, Principal principal, String filter, Collector<ReceivedMessage> messages) {
    PropolisClientBuilder builder =
        principal.builder().broker("127.0.0.1", broker.port).persistentSession(HOUR, messages);
    try (PropolisClient client = Principal.connect(builder)) {
      client.subscribe(filter, Qos.AT_LEAST_ONCE, messages);
    }
    return builder;
  }

  private static void fill(BrokerCopy broker, String tree, int count) throws Exception {
    try (PropolisClient bed =
        Principal.connect(member(stack, tree).builder().broker("127.0.0.1", broker.port))) {
      send(bed, tree, 0, count).join();
    }
  }

  @Test
  void thousandsWaitForASubscriberAndForAGroup() throws Exception {
    String tree = tree(stack, "plain");
    try (BrokerCopy broker = brokerWith("").start()) {
      Map<Collector<ReceivedMessage>, PropolisClientBuilder> absent = new HashMap<>();
      for (String filter : List.of(tree, "$share/desks/" + tree)) {
        Collector<ReceivedMessage> messages = new Collector<>();
        absent.put(messages, leave(broker, member(stack, tree), filter, messages));
      }
      fill(broker, tree, 5000);

      absent.forEach(
          (messages, builder) -> {
            PropolisClient back = Principal.connect(builder);
            try (back) {
              assertAllArrive(messages, 0, 5000);
            }
          });
    }
  }

  @Test
  void operatorsHigherLimitHoldsAndAnOverflowIsToldOnceEvenAfterARestart() throws Exception {
    String tree = tree(stack, "sealed");
    try (BrokerCopy broker =
        brokerWith("<max-queue-size>10</max-queue-size>")
            .configure("</broker>", "<queue-size>4</queue-size></broker>")
            .start()) {
      Principal desk = member(stack, tree);
      Map<Collector<ReceivedMessage>, PropolisClientBuilder> absent = new HashMap<>();
      for (String filter : List.of(tree, "$share/desks/" + tree)) {
        Collector<ReceivedMessage> messages = new Collector<>();
        absent.put(
            messages,
            leave(broker, absent.isEmpty() ? desk : member(stack, tree), filter, messages));
      }
      fill(broker, tree, 13);
      assertThat(broker.audit(desk.name()))
          .filteredOn("queue_overflow queue_full"::equals)
          .hasSize(3);
      assertThat(broker.audit("$share/desks/" + tree))
          .hasSize(3)
          .containsOnly("queue_overflow queue_full");
      broker.stop();
      broker.start();

      for (var each : absent.entrySet()) {
        Collector<ClientEvent> events = new Collector<>();
        try (PropolisClient back = Principal.connect(each.getValue().onEvent(events))) {
          assertAllArrive(each.getKey(), 0, 10);
          assertThat(events.next())
              .asString()
              .startsWith("queue overflow")
              .contains("dropped 3 messages");
          back.renew();
          assertThat(events.rest()).isEmpty();
        }
      }
    }
  }
}
