package dev.propolis.it.sealed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hellos and envelopes that the broker must not take. */
@ExtendWith(SharedStack.class)
class SealedRefusalsIT {
  private static final byte[] NONE = new byte[0];
  private static final int PAYLOAD_FORMAT_INVALID = 0x99;
  private static final String TOPIC = "sealed/refusals/a";

  private static TestStack stack;
  private static Principal eve;
  private static Principal victim;

  @BeforeAll
  static void addClients(TestStack shared) throws Exception {
    stack = shared;
    victim = stack.add("victim", "sealed/refusals/#");
    eve = stack.add("eve", "sealed/refusals/#");
  }

  private static byte[] hello(Credentials credentials) {
    return credentials.sealingKey().hello().toByteArray();
  }

  private static byte[] envelope(Credentials credentials, String origin, String text)
      throws FormatException {
    Provenance provenance =
        new Provenance(
            false, false, false, origin, Bytes.copyOf(Entropy.bytes(16)), 1, Instant.now(), null);
    return credentials
        .sealingKey()
        .sealer()
        .seal(TOPIC, provenance, Content.of(MessageProperties.NONE, utf8(text)));
  }

  private static byte[] withLastBitFlipped(byte[] bytes) {
    bytes[bytes.length - 1] ^= 1;
    return bytes;
  }

  private static Packets.Packet connect(Credentials credentials, String hello, Packets.Will will)
      throws Exception {
    try (RawClient raw = new RawClient(stack)) {
      return raw.connect(credentials, hello, will);
    }
  }

  @Test
  void badHelloAdmitsNoOne() throws Exception {
    Credentials mine = eve.credentials();
    connect(mine, "!", null).is(CONNACK, NOT_AUTHORIZED, "malformed hello");
    connect(mine, Base64Url.encode(Arrays.copyOf(hello(mine), 100)), null)
        .is(CONNACK, NOT_AUTHORIZED, "malformed hello");
    connect(mine, Base64Url.encode(withLastBitFlipped(hello(mine))), null)
        .is(CONNACK, NOT_AUTHORIZED, "not signed by its grant's holder");
    connect(mine, Base64Url.encode(hello(victim.credentials())), null)
        .is(CONNACK, NOT_AUTHORIZED, "another principal's");
    connect(mine, Base64Url.encode(hello(mine)), new Packets.Will(TOPIC, utf8("plaintext"), NONE))
        .is(CONNACK, PAYLOAD_FORMAT_INVALID, "malformed envelope");
    connect(
            mine,
            Base64Url.encode(hello(mine)),
            new Packets.Will(TOPIC, envelope(mine, "eve", "no Will"), NONE))
        .is(CONNACK, PAYLOAD_FORMAT_INVALID, "Will flag");
  }

  @Test
  void badEnvelopeIsRefusedWithItsCauseAndReachesNobody() throws Exception {
    Credentials mine = eve.credentials();
    try (PropolisClient subscriber = victim.connect();
        RawClient raw = new RawClient(stack)) {
      Collector<ReceivedMessage> messages = Collector.subscribe(subscriber, "sealed/refusals/#");
      raw.connect(mine, Base64Url.encode(hello(mine)), null).is(CONNACK, 0);
      raw.publish(TOPIC, utf8("plaintext"))
          .is(PUBACK, PAYLOAD_FORMAT_INVALID, "malformed envelope");
      raw.exchange(Packets.publish(3, TOPIC, NONE, NONE))
          .is(PUBACK, PAYLOAD_FORMAT_INVALID, "malformed envelope");
      raw.exchange(Packets.publish(3, TOPIC, NONE, envelope(mine, "eve", "not retained")))
          .is(PUBACK, PAYLOAD_FORMAT_INVALID, "retain");
      raw.publish(TOPIC, withLastBitFlipped(envelope(mine, "eve", "altered")))
          .is(PUBACK, PAYLOAD_FORMAT_INVALID, "altered");
      raw.publish("sealed/refusals/b", envelope(mine, "eve", "moved"))
          .is(PUBACK, PAYLOAD_FORMAT_INVALID, "another topic");
      raw.publish(TOPIC, envelope(mine, "victim", "forged origin"))
          .is(PUBACK, PAYLOAD_FORMAT_INVALID, "origin");
      raw.publish(TOPIC, envelope(victim.credentials(), "victim", "another's key"))
          .is(PUBACK, 0x83, "no hello");
      raw.publish(TOPIC, envelope(mine, "eve", "honest")).is(PUBACK, 0);
      assertThat(text(messages.next())).isEqualTo("honest");
    }
  }

  @Test
  void willThatOnlyClaimsToBeEmptyIsRefused() throws Exception {
    Credentials mine = eve.credentials();
    Provenance empty =
        new Provenance(
            false, true, true, "eve", Bytes.copyOf(new byte[16]), 0, Instant.now(), null);
    byte[] will = mine.sealingKey().sealer().seal(TOPIC, empty, new byte[60_000]);
    connect(mine, Base64Url.encode(hello(mine)), new Packets.Will(TOPIC, will, NONE))
        .is(CONNACK, PAYLOAD_FORMAT_INVALID, "empty payload");
  }

  @Test
  void floodOfHellosEndsTheConnection() throws Exception {
    try (RawClient raw = eve.connectRaw()) {
      byte[] hello = Packets.publish(0, SealedMqtt.HELLO_TOPIC, NONE, hello(eve.credentials()));
      raw.exchange(Packets.concat(Collections.nCopies(20, hello).toArray(byte[][]::new)))
          .is(Packets.DISCONNECT, 0x96, "hello");
    }
  }

  @Test
  void clientWithoutAHelloCannotJoinAShareGroupOfSealedTopics() throws Exception {
    try (RawClient raw = stack.add("keyless", "+/keyless").connectRaw()) {
      assertThat(raw.exchange(Packets.subscribe("+/keyless", "$share/g/+/keyless")).tail(2))
          .containsExactly(1, NOT_AUTHORIZED);
    }
  }

  @Test
  void laterHelloIsAnsweredByItsAcknowledgement() throws Exception {
    Credentials mine = eve.credentials();
    try (RawClient raw = eve.connectRaw()) {
      assertThat(raw.exchange(Packets.subscribe(TOPIC)).body()).contains("sent no hello");
      raw.publish(SealedMqtt.HELLO_TOPIC, utf8("nonsense"))
          .is(PUBACK, NOT_AUTHORIZED, "malformed hello");
      raw.publish(SealedMqtt.HELLO_TOPIC, hello(victim.credentials()))
          .is(PUBACK, NOT_AUTHORIZED, "another principal's");
      raw.publish(SealedMqtt.HELLO_TOPIC, hello(mine)).is(PUBACK, 0);
      assertThat(raw.exchange(Packets.subscribe(TOPIC)).tail(1)).containsExactly(1);
    }
  }

  @Test
  void aroundAChangeOfLevelNeitherSideGetsTheOthersForm() throws Exception {
    Principal changing = stack.add("changing", "change/#");
    Principal.Token older = changing.token();
    try (RawClient before = new RawClient(stack).admitted("changing:before", older)) {
      before.publishes("change/out/sealed", "plaintext", true);
      stack.seal("change/+/sealed");
      stack.awaitFeed();
      before.subscribed("change/in/+");
      Collector<ClientEvent> events = new Collector<>();
      try (PropolisClient after = Principal.connect(changing.builder().onEvent(events))) {
        Collector<ReceivedMessage> messages = Collector.subscribe(after, "change/out/+");
        await()
            .atMost(Program.PATIENCE)
            .until(() -> stack.brokerLog().contains("change/out/sealed"));
        before.publishes("change/out/end", "end", false);
        assertThat(text(messages.next())).isEqualTo("end");
        assertThat(events.rest())
            .as("the broker withheld it, so the client had nothing to drop")
            .isEmpty();

        after.publish("change/in/sealed", utf8("secret"));
        after.publish("change/in/end", utf8("end"));
        assertThat(before.receive()).isEqualTo("end");
      }
    }
    assertThat(stack.brokerLog())
        .contains(
            "it is plaintext on a protected topic",
            "it is sealed, and the connection has sent no hello");
  }
}
