package dev.propolis.it.e2e;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.PUBACK;
import static dev.propolis.it.support.Packets.SUBACK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Peers with grants, on a broker with the extension. */
@ExtendWith(SharedStack.class)
class ThroughTheExtensionIT extends ExchangeChecks {

  private static final byte[] NONE = new byte[0];

  private static TestStack stack;

  @BeforeAll
  static void protect(TestStack shared) throws Exception {
    stack = shared;
    stack.admin("topic", "protect", "exchange/#", "e2e").succeeded();
  }

  @Override
  PropolisClientBuilder member(String name) throws Exception {
    return stack.add(name, tree + "/#").builder();
  }

  private Principal principal() throws Exception {
    return stack.add("peer-" + UUID.randomUUID(), tree + "/#");
  }

  private static byte[] offer(Principal signer, String clientId, String filter) throws Exception {
    return new Insider(
            signer.credentials().peers().signer(), clientId, filter, Duration.ofMinutes(10))
        .offer.toByteArray();
  }

  /** Asks for the offers, and returns the topics of those that come before the mark. */
  private static List<String> offersFor(Principal publisher) throws Exception {
    try (RawClient raw = publisher.connectRaw()) {
      raw.send(
          Packets.publish(
              0,
              ControlTopics.SYNC + publisher.name() + ":raw",
              NONE,
              new SyncMark(1, 0, 0).toByteArray()));
      List<String> topics = new ArrayList<>();
      for (String body = raw.read().body();
          !body.contains(ControlTopics.SYNC);
          body = raw.read().body()) {
        topics.add(body.substring(2, 2 + body.charAt(1)));
      }
      return topics;
    }
  }

  @Test
  void revocationChangesTheKeyAtOnce() throws Exception {
    Principal leaver = principal();
    Collector.subscribe(
        connect(leaver.builder().automaticReconnect(false).onEvent(event -> {})), tree);
    Collector<ReceivedMessage> messages = Collector.subscribe(connect(member()), tree);
    PropolisClient writer = connect(member());
    writer.publish(tree, utf8("before"));
    Bytes known = E2eRecord.parse(messages.next().payloadAtBroker()).chain();
    leaver.revoke();
    await()
        .atMost(Program.PATIENCE)
        .until(
            () -> {
              writer.publish(tree, utf8("after"));
              return !E2eRecord.parse(messages.next().payloadAtBroker()).chain().equals(known);
            });
    assertThat(events.rest()).isEmpty();
  }

  @Test
  void newDenyRuleChangesThatKeyAndLeavesTheOtherTopicsReadable() throws Exception {
    Principal narrowed = principal();
    Collector<ClientEvent> itsEvents = new Collector<>();
    Collector<ReceivedMessage> its =
        Collector.subscribe(connect(narrowed.builder().onEvent(itsEvents)), tree + "/#");
    Collector<ReceivedMessage> notes = Collector.subscribe(connect(member()), tree + "/notes");
    PropolisClient writer = connect(member().onEvent(event -> {}));
    writer.publish(tree + "/notes", utf8("before"));
    its.next();
    Bytes known = E2eRecord.parse(notes.next().payloadAtBroker()).chain();
    narrowed.rule("deny", "sub", tree + "/notes");
    stack.awaitFeed();
    writer.publish(tree + "/pulse", utf8("still read"));
    assertThat(text(its.next())).isEqualTo("still read");
    assertThat(itsEvents.rest()).isEmpty();
    writer.publish(tree + "/notes", utf8("after"));
    assertThat(E2eRecord.parse(notes.next().payloadAtBroker()).chain()).isNotEqualTo(known);
  }

  @Test
  void runningClientsFollowTheirTopicToE2eAndItsUnsignedForm() throws Exception {
    String topic = "becomes-e2e/a";
    Collector<ReceivedMessage> messages =
        Collector.subscribe(
            connect(stack.add("becomes-reader", topic).builder().onEvent(events)), topic);
    PropolisClient writer = connect(stack.add("becomes-writer", topic).builder());
    writer.publish(topic, utf8("plain"));
    assertThat(messages.next().protection()).isEqualTo(ProtectionLevel.PLAIN);
    for (boolean unsigned : List.of(true, false)) {
      stack.api("PUT", "/protections", "filter", topic, "level", "e2e", "unsigned", unsigned);
      events.next(event -> event.kind() == ClientEvent.Kind.RECONNECTED);
      publishUntilRead(writer, topic, messages);
      writer.publish(topic, utf8("protected"));
      assertThat(E2eRecord.parse(messages.next().payloadAtBroker()).isSigned())
          .isEqualTo(!unsigned);
    }
    assertThat(stack.admin("topic", "protect", topic, "e2e", "--unsigned").succeeded().stderr())
        .contains("forge");
    assertThat(stack.admin("topic", "list").stdout())
        .contains("protect becomes-e2e/a e2e --unsigned\n");
    stack.admin("topic", "protect", topic, "sealed", "--unsigned").failedWith("unsigned");
  }

  @Test
  void brokerRefusesWhatIsNoRecordOfThePublisher() throws Exception {
    Principal device = principal();
    E2eRecord.Sealer signed = new E2eRecord.Sealer(PayloadKey.generate(), SigningKey.generate());
    Function<String, Provenance> from =
        name ->
            new Provenance(
                false, false, false, name, Bytes.copyOf(new byte[16]), 1, Instant.now(), null);
    byte[] record = signed.seal(tree, from.apply(device.name()), Content.EMPTY);
    try (RawClient raw = device.connectRaw();
        RawClient withWill = new RawClient(stack);
        RawClient controlWill = new RawClient(stack)) {
      assertThat(raw.publish(tree, record).reasonCode()).isLessThan(0x80);
      raw.publish(tree, utf8("plaintext")).is(PUBACK, 0x99, "e2e");
      raw.publish(tree, signed.seal(tree, from.apply("other"), Content.EMPTY))
          .refuses(PUBACK, RefusalReason.BAD_ENVELOPE);
      raw.publish(
              tree,
              new E2eRecord.Sealer(PayloadKey.generate(), null)
                  .seal(tree, from.apply(device.name()), Content.EMPTY))
          .refuses(PUBACK, RefusalReason.POLICY_CHANGED);
      raw.exchange(Packets.publish(3, tree, NONE, record))
          .is(PUBACK, Packets.NOT_AUTHORIZED, "use a sealed topic");
      withWill
          .connect(device.name(), device.token(), NONE, new Packets.Will(tree, record, NONE))
          .is(CONNACK, Packets.NOT_AUTHORIZED, "use a sealed topic");
      Principal wide = stack.add("control-will", ControlTopics.PREFIX + "#");
      controlWill
          .connect(
              wide.name(),
              wide.token(),
              NONE,
              new Packets.Will(ControlTopics.KEYS + "x", NONE, NONE))
          .refuses(CONNACK, RefusalReason.OUT_OF_SCOPE);
    }
  }

  @Test
  void brokerQueuesOnlyAClientsOwnOfferWithinItsRights() throws Exception {
    Principal desk = principal();
    Principal other = principal();
    String id = desk.name() + ":raw";
    String own = ControlTopics.OFFERS + id;
    byte[] beforeDeny = offer(desk, id, tree + "/#");
    desk.rule("deny", "sub", tree + "/notes");
    try (RawClient raw = desk.connectRaw()) {
      raw.publish(own, utf8("junk")).is(PUBACK, 0x99);
      raw.publish(own, offer(other, id, tree)).refuses(PUBACK, RefusalReason.BAD_OFFER);
      raw.publish(own, offer(desk, desk.name() + ":else", tree))
          .refuses(PUBACK, RefusalReason.BAD_OFFER);
      raw.publish(
              own,
              new Insider(desk.credentials().peers().signer(), id, tree, Duration.ZERO)
                  .offer.toByteArray())
          .refuses(PUBACK, RefusalReason.BAD_OFFER);
      raw.publish(own, offer(desk, id, "exchange/#")).refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
      raw.publish(own, beforeDeny).refuses(PUBACK, RefusalReason.POLICY_CHANGED);
      raw.publish(ControlTopics.OFFERS + other.name(), NONE)
          .refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
      assertThat(offersFor(other)).isEmpty();
      raw.publish(own, offer(desk, id, tree + "/#")).is(PUBACK, 0);
      assertThat(offersFor(other)).containsExactly(own);
      assertThat(offersFor(stack.add("elsewhere-e2e", "exchange/elsewhere"))).isEmpty();
      for (String filter :
          List.of(
              ControlTopics.KEYS + other.name(),
              ControlTopics.PREFIX + "#",
              "$share/g/" + ControlTopics.KEYS + id)) {
        raw.exchange(Packets.subscribe(filter)).refuses(SUBACK, RefusalReason.OUT_OF_SCOPE);
      }
      int refused = 0;
      for (int i = 0; i < 2000 && refused == 0; i++) {
        refused = raw.publish(own, NONE).reasonCode();
      }
      assertThat(refused).isEqualTo(0x97);
    }
  }

  @Test
  void brokerForwardsOnlyKeysThatWereAskedForFromThoseWhoMayPublish() throws Exception {
    Principal desk = principal();
    Principal device = principal();
    String id = desk.name() + ":raw";
    String keys = ControlTopics.KEYS + id;
    Offer offer = Offer.parse(offer(desk, id, tree + "/a"));
    Signer signer = device.credentials().peers().signer();
    KeyDelivery.Contents contents =
        new KeyDelivery.Contents(PayloadKey.generate(), Bytes.copyOf(new byte[16]), 1, null);
    try (RawClient reader = desk.connectRaw().subscribed(keys);
        RawClient writer = device.connectRaw();
        RawClient wide = stack.add("wide-e2e", "+/keys/#").connectRaw().subscribed("+/keys/#")) {
      reader.publish(ControlTopics.OFFERS + id, offer.toByteArray()).is(PUBACK, 0);
      byte[] asked = KeyDelivery.create(signer, Insider.believe(offer), tree + "/a", contents);
      writer
          .publish(
              keys,
              KeyDelivery.create(signer, Insider.believe(offer), "exchange/foreign", contents))
          .refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
      writer
          .publish(ControlTopics.KEYS + "someone", asked)
          .refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
      writer
          .exchange(Packets.publish(3, keys, NONE, asked))
          .refuses(PUBACK, RefusalReason.OUT_OF_SCOPE);
      writer
          .publish(keys, KeyDelivery.create(signer, Insider.believe(offer), tree + "/b", contents))
          .is(PUBACK, 0);
      writer.publish(keys, asked).is(PUBACK, 0);
      assertThat(reader.receive()).isEqualTo(new String(asked, ISO_8859_1));
      wide.send(Packets.publish(0, "end/keys/x", NONE, NONE));
      assertThat(wide.read().body()).contains("end/keys/x");
    }
  }
}
