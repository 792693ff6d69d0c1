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
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A group's message that one member may not have, or cannot read. */
@ExtendWith(SharedStack.class)
class ShareGroupsIT {
  private static TestStack stack;

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  @ParameterizedTest
  @CsvSource({"sealed, false", "e2e, false", "e2e, true"})
  void backlogWaitsForItsMemberAndANewOneGetsWhatComesLater(String level, boolean mqtt311)
      throws Exception {
    String tree = tree(stack, level);
    String group = "$share/desks/" + tree + "/#";
    Collector<ReceivedMessage> old = new Collector<>();
    Collector<ReceivedMessage> young = new Collector<>();
    Collector<ClientEvent> events = new Collector<>();
    PropolisClientBuilder absent = away(member(stack, tree), group, old);
    try (PropolisClient bed = member(stack, tree).connect()) {
      send(bed, tree, 0, 120).join();
      try (PropolisClient newcomer =
          Principal.connect(member(stack, tree).builder().mqtt311(mqtt311).onEvent(events))) {
        newcomer.subscribe(group, Qos.AT_LEAST_ONCE, young);
        bed.renew();
        send(bed, tree, 120, 125).join();
        assertAllArrive(young, 120, 125);

        PropolisClient back = Principal.connect(absent);
        try (back) {
          assertAllArrive(old, 0, 120);
        }
        assertAllArrive(young, 120, 125);
        assertThat(events.rest()).isEmpty();
      }
    }
  }

  @Test
  void membersThatJoinUnderTrafficCostTheGroupNothing() throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> messages = new Collector<>();
    Principal desks = member(stack, tree);
    List<PropolisClient> members = new ArrayList<>();
    try (PropolisClient bed = member(stack, tree).connect()) {
      int sent = 0;
      for (int joined = 0; joined < 5; joined++) {
        PropolisClient desk = desks.connect();
        members.add(desk);
        CompletableFuture<Void> joining =
            desk.async().subscribe("$share/desks/" + tree, Qos.AT_LEAST_ONCE, messages);
        for (; joined > 0 && !joining.isDone(); sent += 20) {
          send(bed, tree, sent, sent + 20).join();
        }
        joining.join();
        // These are still on their way, and in the group's queue, when the next one joins.
        var unused = send(bed, tree, sent, sent + 300);
        sent += 300;
      }
      assertAllArrive(messages, 0, sent);
    } finally {
      members.forEach(PropolisClient::close);
    }
  }

  @Test
  void waitingMessagesOutlastTheBroker(@TempDir Path home) throws Exception {
    String tree = tree(stack, "sealed");
    String group = "$share/desks/" + tree;
    Collector<ReceivedMessage> old = new Collector<>();
    Collector<ReceivedMessage> young = new Collector<>();
    try (BrokerCopy broker = new BrokerCopy(stack, home).start()) {
      PropolisClientBuilder absent =
          member(stack, tree)
              .builder()
              .broker("127.0.0.1", broker.port)
              .persistentSession(HOUR, old);
      try (PropolisClient desk = Principal.connect(absent)) {
        desk.subscribe(group, Qos.AT_LEAST_ONCE, old);
      }
      try (PropolisClient bed =
          Principal.connect(member(stack, tree).builder().broker("127.0.0.1", broker.port))) {
        send(bed, tree, 0, 20).join();
        try (PropolisClient newcomer =
            Principal.connect(member(stack, tree).builder().broker("127.0.0.1", broker.port))) {
          newcomer.subscribe(group, Qos.AT_LEAST_ONCE, young);
          bed.renew();
          send(bed, tree, 20, 21).join();
          assertAllArrive(young, 20, 21);
        }
      }
      broker.close();
      broker.start();

      PropolisClient back = Principal.connect(absent);
      try (back) {
        assertAllArrive(old, 0, 20);
      }
    }
  }
}
