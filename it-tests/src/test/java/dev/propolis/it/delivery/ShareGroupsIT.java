package dev.propolis.it.delivery;

import static dev.propolis.it.delivery.Readings.HOUR;
import static dev.propolis.it.delivery.Readings.assertAllArrive;
import static dev.propolis.it.delivery.Readings.away;
import static dev.propolis.it.delivery.Readings.member;
import static dev.propolis.it.delivery.Readings.numbersIn;
import static dev.propolis.it.delivery.Readings.send;
import static dev.propolis.it.delivery.Readings.tree;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.RecordReturn;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A group's message that one member may not have, or cannot read. */
@ExtendWith(SharedStack.class)
class ShareGroupsIT {
  private static final byte[] RECEIVE_ONE_AT_A_TIME = {0x21, 0, 1};
  private static final int UNSUBACK = 11;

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
      broker.stop();
      broker.start();

      PropolisClient back = Principal.connect(absent);
      try (back) {
        assertAllArrive(old, 0, 20);
      }
    }
  }

  /** Has a member without keys set a backlog aside, and returns what resumes the one with keys. */
  private static PropolisClientBuilder setAside(
      String tree, Collector<ReceivedMessage> messages, Consumer<PropolisClient> publishing)
      throws Exception {
    PropolisClientBuilder absent = away(member(stack, tree), groupOf(tree), messages);
    Collector<ReceivedMessage> young = new Collector<>();
    try (PropolisClient bed = member(stack, tree).connect();
        PropolisClient newcomer = member(stack, tree).connect()) {
      publishing.accept(bed);
      newcomer.subscribe(groupOf(tree), Qos.AT_LEAST_ONCE, young);
      bed.renew();
      send(bed, tree, 1000, 1001).join();
      assertAllArrive(young, 1000, 1001);
    }
    return absent;
  }

  private static String groupOf(String tree) {
    return "$share/desks/" + tree;
  }

  /** Joins, and returns once it has left its first message unacknowledged. */
  private static RawClient joinAndHang(String tree) throws Exception {
    Principal principal = member(stack, tree);
    RawClient raw = new RawClient(stack);
    raw.connect(principal.name(), principal.token(), RECEIVE_ONE_AT_A_TIME, null)
        .is(Packets.CONNACK, 0);
    join(raw, tree);
    return raw;
  }

  /** A waiting record is offered to a connected member again at any moment. */
  private static Packets.Packet unlessTheRecord(Packets.Packet packet, RawClient raw)
      throws IOException {
    return packet.body().contains("PRE\2") ? raw.read() : packet;
  }

  /** Returns the group's first message, which can come before the SUBACK. */
  private static Packets.Packet join(RawClient raw, String tree) throws IOException {
    List<Packets.Packet> both = List.of(raw.exchange(Packets.subscribe(groupOf(tree))), raw.read());
    assertThat(both).map(Packets.Packet::type).containsOnly(Packets.PUBLISH, Packets.SUBACK);
    return both.get(both.get(0).type() == Packets.PUBLISH ? 0 : 1);
  }

  private static byte[] pubAck(int id) {
    return Packets.packet(0x40, new WireWriter().u16(id));
  }

  @Test
  void memberThatHangsNeitherBlocksWaitingMessagesNorDeletesThoseThatItWasNotSent()
      throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> old = new Collector<>();
    PropolisClientBuilder absent = setAside(tree, old, bed -> send(bed, tree, 0, 120).join());
    try (RawClient hanging = joinAndHang(tree)) {
      for (int id = 2; id <= 50; id++) {
        hanging.send(pubAck(id));
      }
      hanging.ping().is(Packets.PINGRESP, 0);
      PropolisClient back = Principal.connect(absent);
      try (back) {
        await().atMost(Program.PATIENCE).until(() -> numbersIn(old).size() >= 70);
        hanging.disconnect();
        assertAllArrive(old, 0, 120);
      }
    }
  }

  @Test
  void waitingMessageThatExpiresHoldsNoOtherUp() throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> old = new Collector<>();
    Duration expiry = Duration.ofSeconds(4);
    PropolisClientBuilder absent =
        setAside(
            tree,
            old,
            bed -> {
              bed.publish(Message.builder(tree).payload(Collector.utf8(-1)).expiry(expiry).build());
              send(bed, tree, 0, 20).join();
            });
    try (RawClient hanging = joinAndHang(tree)) {
      Thread.sleep(expiry.toMillis());
      hanging.disconnect();
    }
    PropolisClient back = Principal.connect(absent);
    try (back) {
      assertAllArrive(old, 0, 20);
    }
  }

  @Test
  void memberThatLeavesTheGroupIsSentNoMoreOfItsBacklog() throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> old = new Collector<>();
    PropolisClientBuilder absent = setAside(tree, old, bed -> send(bed, tree, 0, 120).join());
    try (RawClient leaving = joinAndHang(tree)) {
      assertThat(
              leaving
                  .exchange(
                      Packets.packet(0xA2, new WireWriter().u16(1).u8(0).text16(groupOf(tree))))
                  .type())
          .isEqualTo(UNSUBACK);
      leaving.send(pubAck(1));
      int taken = 1;
      while (leaving.ping().type() == Packets.PUBLISH) {
        leaving.read().is(Packets.PINGRESP, 0);
        leaving.send(pubAck(++taken));
      }
      assertThat(taken).as("the batch that was on its way").isLessThanOrEqualTo(50);
      int left = 120 - taken;
      PropolisClient back = Principal.connect(absent);
      try (back) {
        await().atMost(Program.PATIENCE).until(() -> numbersIn(old).size() == left);
      }
      leaving.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void recordThatIsHandedBackAndNeverAcknowledgedWaitsOnlyOnce() throws Exception {
    String tree = tree(stack, "e2e");
    Collector<ReceivedMessage> old = new Collector<>();
    Collector<ClientEvent> events = new Collector<>();
    PropolisClientBuilder absent = away(member(stack, tree), groupOf(tree), old).onEvent(events);
    Principal keyless = member(stack, tree);
    try (PropolisClient bed = member(stack, tree).connect()) {
      send(bed, tree, 0, 1).join();
      for (int round = 0; round < 2; round++) {
        try (RawClient raw = new RawClient(stack).admitted(keyless.name(), keyless.token())) {
          String packet = join(raw, tree).body();
          byte[] record = packet.substring(packet.indexOf("PRE\2")).getBytes(ISO_8859_1);
          RecordReturn given = new RecordReturn(RecordReturn.idOf(record), false);
          assertThat(
                  unlessTheRecord(
                          raw.publish(ControlTopics.SYNC + keyless.name(), given.toByteArray()),
                          raw)
                      .tail(1))
              .as("taken back")
              .containsExactly(1);
          unlessTheRecord(raw.read(), raw).is(Packets.PUBACK, 0);
          raw.disconnect();
        }
      }
      PropolisClient back = Principal.connect(absent);
      try (back) {
        assertAllArrive(old, 0, 1);
        send(bed, tree, 1, 2).join();
        assertAllArrive(old, 0, 2);
      }
    }
    assertThat(events.rest()).isEmpty();
  }
}
