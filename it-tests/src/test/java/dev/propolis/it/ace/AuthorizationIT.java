package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.AUTH;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static dev.propolis.it.support.Packets.PUBCOMP;
import static dev.propolis.it.support.Packets.PUBREC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.Scope;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class AuthorizationIT {
  private static final byte[] NONE = new byte[0];

  private static TestStack stack;
  private static Principal cat;
  private static Principal watcher;

  @BeforeAll
  static void addClients(TestStack shared) throws Exception {
    stack = shared;
    cat = stack.add("cat", "zoo/cat/+");
    watcher = stack.add("watcher", "zoo/#");
  }

  private static String onlyPublish(String filter) throws FormatException {
    return "scope=" + Scope.encode(List.of(new Rule(Action.PUBLISH, TopicFilter.of(filter))));
  }

  @Test
  void clientThatReadsItsAnswersHasThemAllThoughThousandsAreRefusedAtOnce() throws Exception {
    try (RawClient raw = cat.connectRaw()) {
      raw.send(
          Packets.concat(Collections.nCopies(1500, Packets.subscribe("d")).toArray(byte[][]::new)));

      for (int i = 0; i < 1500; i++) {
        assertThat(raw.read().type()).isEqualTo(Packets.SUBACK);
      }
    }
  }

  @Test
  void publishOutsideTheScopeIsRefusedAtEveryQosAndReachesNobody() throws Exception {
    try (PropolisClient watching = watcher.connect();
        RawClient raw = cat.connectRaw()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(watching, "zoo/#");
      raw.publish("zoo/dog/x", utf8("no")).is(PUBACK, NOT_AUTHORIZED);
      raw.exchange(Packets.publish(4, "zoo/dog/x", NONE, utf8("no"))).is(PUBREC, NOT_AUTHORIZED);
      // The refused packet's id is free again.
      raw.exchange(Packets.publish(4, "zoo/cat/x", NONE, utf8("yes"))).is(PUBREC, 0);
      raw.exchange(Packets.packet(0x62, new WireWriter().u16(1))).is(PUBCOMP, 0);
      raw.exchange(
              Packets.concat(
                  Packets.publish(0, "zoo/dog/x", NONE, utf8("no")),
                  Packets.publish(0, "zoo/cat/x", NONE, utf8("too late"))))
          .is(DISCONNECT, NOT_AUTHORIZED);
      watching.publish("zoo/end", utf8("end"));
      assertThat(List.of(text(messages.next()), text(messages.next())))
          .containsExactly("yes", "end");
    }
  }

  @Test
  void refusingASecondCopyAtQos2FreesItsPacketId() throws Exception {
    try (PropolisClient watching = watcher.connect();
        RawClient raw = cat.connectRaw()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(watching, "zoo/#");
      raw.exchange(Packets.publish(4, "zoo/cat/a", NONE, utf8("first"))).is(PUBREC, 0);
      raw.reauthenticate(cat.token(onlyPublish("zoo/cat/b"))).is(AUTH, 0);
      raw.exchange(Packets.publish(8 | 4, "zoo/cat/a", NONE, utf8("first")))
          .is(PUBREC, NOT_AUTHORIZED);
      raw.exchange(Packets.publish(4, "zoo/cat/b", NONE, utf8("second"))).is(PUBREC, 0);
      watching.publish("zoo/end", utf8("end"));
      assertThat(List.of(text(messages.next()), text(messages.next())))
          .containsExactly("first", "second");
    }
  }

  @Test
  void eachFilterIsJudgedByItself() throws Exception {
    try (RawClient raw = cat.connectRaw()) {
      byte no = (byte) NOT_AUTHORIZED;
      assertThat(
              raw.exchange(
                      Packets.subscribe(
                          "zoo/cat/#",
                          "zoo/cat/+",
                          "#",
                          "$share/g/zoo/cat/a",
                          "$share/g/zoo/+/a",
                          "$propolis/hello"))
                  .tail(6))
          .containsExactly(no, 1, no, 1, no, no);
      assertThat(raw.exchange(Packets.subscribe("zoo/#")).tail(1)).containsExactly(no);
    }
  }

  @Test
  void subscriptionThatOutlivesItsRightDeliversNothing() throws Exception {
    try (PropolisClient publisher = watcher.connect();
        RawClient raw = cat.connectRaw()) {
      assertThat(raw.exchange(Packets.subscribe("zoo/cat/old")).tail(1)).containsExactly(1);
      raw.reauthenticate(cat.token(onlyPublish("zoo/cat/old"))).is(AUTH, 0);
      publisher.publish("zoo/cat/old", utf8("secret"));
      raw.read().is(DISCONNECT, NOT_AUTHORIZED);
    }
  }

  @Test
  void memberThatLosesItsRightLeavesTheShareGroupAndCostsItNothing() throws Exception {
    try (PropolisClient other = watcher.connect();
        RawClient raw = cat.connectRaw()) {
      Collector<ReceivedMessage> messages =
          Collector.subscribe(other, "$share/keepers/zoo/cat/food");
      assertThat(raw.exchange(Packets.subscribe("$share/keepers/zoo/cat/food")).tail(1))
          .containsExactly(1);
      raw.reauthenticate(cat.token(onlyPublish("zoo/cat/food"))).is(AUTH, 0);
      for (int i = 0; i < 20; i++) {
        other.publish("zoo/cat/food", utf8(i));
        assertThat(text(messages.next())).isEqualTo(String.valueOf(i));
      }
      raw.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void willNeedsTheRightToPublish() throws Exception {
    try (RawClient raw = new RawClient(stack)) {
      raw.connect("cat", cat.token(), NONE, new Packets.Will("zoo/dog/will", NONE, NONE))
          .is(CONNACK, NOT_AUTHORIZED, "Will Topic");
    }
  }

  @Test
  void clientCannotMarkItsOwnMessageOrWillAsSealed() throws Exception {
    byte[] properties =
        Packets.concat(
            Packets.userProperty(SealedMqtt.SEALED_PROPERTY, "1"),
            Packets.userProperty("kept", "yes"));
    try (PropolisClient watching = watcher.connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(watching, "zoo/cat/mark");
      try (RawClient raw = new RawClient(stack)) {
        raw.connect(
                "cat",
                cat.token(),
                NONE,
                new Packets.Will("zoo/cat/mark", utf8("will"), properties))
            .is(CONNACK, 0);
        raw.exchange(Packets.publish(2, "zoo/cat/mark", properties, utf8("message"))).is(PUBACK, 0);
      }
      for (String expected : List.of("message", "will")) {
        ReceivedMessage message = messages.next();
        assertThat(text(message)).isEqualTo(expected);
        assertThat(message.message().userProperties()).containsExactly(Map.entry("kept", "yes"));
      }
    }
  }

  @Test
  void libraryReportsRefusalsWithTheirReasonCodeAndCarriesOn() {
    try (PropolisClient client = cat.connect()) {
      assertThat(
              catchThrowableOfType(PropolisException.class, () -> client.publish("zoo/dog/x", NONE))
                  .reasonCode())
          .hasValue(NOT_AUTHORIZED);
      assertThat(
              catchThrowableOfType(
                      PropolisException.class, () -> Collector.subscribe(client, "zoo/#"))
                  .reasonCode())
          .hasValue(NOT_AUTHORIZED);
      client.publish("zoo/cat/x", NONE);
    }
  }
}
