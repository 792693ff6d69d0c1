package dev.propolis.it.e2e;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.e2e.MisbehavingBroker.Sent;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a broker can try against a publisher and a subscriber, however they know each other. */
@ExtendWith(SharedStack.class)
abstract class MisbehavingBrokerChecks {
  static final String ALL = "hostile-e2e/#";
  static final String TOPIC = "hostile-e2e/a";
  static final Duration HOUR = Duration.ofHours(1);

  @TempDir Path dir;
  TestStack stack;
  MisbehavingBroker broker;

  final Collector<ClientEvent> readerEvents = new Collector<>();
  final Collector<ClientEvent> writerEvents = new Collector<>();
  String readerId;
  String writerName;
  PropolisClient reader;
  PropolisClient writer;
  Collector<ReceivedMessage> messages;

  /** Returns a builder for a new peer that may use all topics. */
  abstract PropolisClientBuilder member(String name) throws Exception;

  /** Returns what signs for a new peer that may use all topics. */
  abstract Signer signerOfMember(String name) throws Exception;

  /** Returns what signs under this name with a credential of the broker's own making. */
  abstract Signer signerOfImpostor(String name) throws Exception;

  /** Returns the options that tell the Python reader whom to trust. */
  abstract List<String> trustOptions() throws Exception;

  static String unique(String role) {
    return role + "-" + UUID.randomUUID();
  }

  PropolisClient connect(PropolisClientBuilder builder) {
    return Principal.connect(
        builder
            .broker("127.0.0.1", broker.port())
            .caFile(Path.of(stack.get("ca_file")))
            .automaticReconnect(false));
  }

  @BeforeEach
  void connect(TestStack shared) throws Exception {
    stack = shared;
    broker = new MisbehavingBroker(stack.brokerTls());
    String readerName = unique("reader");
    readerId = readerName + ":1";
    writerName = unique("writer");
    reader = connect(member(readerName).clientIdSuffix("1").onEvent(readerEvents));
    writer = connect(member(writerName).onEvent(writerEvents));
    messages = Collector.subscribe(reader, ALL);
  }

  @AfterEach
  void disconnect() throws IOException {
    writer.close();
    reader.close();
    broker.close();
  }

  /** Publishes a message that the broker keeps to itself. */
  Sent intercept(String text) throws InterruptedException {
    broker.withhold(TOPIC);
    writer.publish(TOPIC, utf8(text));
    broker.withhold(null);
    return broker.withheld.next();
  }

  /** Asserts that the subscriber has reported just this, been handed nothing, and carries on. */
  void assertReportedOnly(Kind... kinds) throws InterruptedException {
    writer.publish("hostile-e2e/other", utf8("still here"));
    assertThat(text(messages.next())).isEqualTo("still here");
    assertThat(readerEvents.rest())
        .map(ClientEvent::kind)
        .as("%s", readerEvents.rest())
        .containsExactly(kinds);
  }

  @Test
  void readsNeitherPayloadNorProperties() throws Exception {
    writer.publish(
        Message.builder(TOPIC)
            .payload(utf8("secret-pulse"))
            .userProperty("patient", "secret-name")
            .responseTopic("secret/reply")
            .build());
    ReceivedMessage received = messages.next();
    assertThat(text(received)).isEqualTo("secret-pulse");
    assertThat(received.message().userProperties())
        .containsExactly(Map.entry("patient", "secret-name"));
    assertThat(received.protection()).isEqualTo(ProtectionLevel.E2E);
    assertThat(received.origin()).contains(writerName);
    assertThat(broker.overheard()).contains(TOPIC).doesNotContain("secret");
    assertReportedOnly();
  }

  @Test
  void insertsNothing() throws Exception {
    Sent genuine = intercept("genuine");
    broker.send(TOPIC, utf8("plaintext"));
    E2eRecord model = E2eRecord.parse(genuine.payload());
    PayloadKey guessed = new PayloadKey(model.chain(), model.step(), Secret.generate());
    broker.send(
        TOPIC,
        new E2eRecord.Sealer(guessed, SigningKey.generate())
            .seal(TOPIC, model.provenance(), Content.EMPTY));
    assertReportedOnly(Kind.FORGED, Kind.FORGED);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void deletionIsReportedEvenOfTheFirstMessage(int passed) throws Exception {
    for (int i = 0; i < passed; i++) {
      broker.send(intercept("passed"));
      messages.next();
    }
    intercept("deleted");
    broker.send(intercept("next"));
    assertThat(text(messages.next())).isEqualTo("next");
    assertReportedOnly(Kind.GAP);
    assertThat(readerEvents.next().toString()).contains("1 missing");
  }

  @Test
  void altersNoBitUnnoticed() throws Exception {
    byte[] genuine = intercept("genuine").payload();
    for (int i = 0; i < genuine.length; i++) {
      byte[] altered = genuine.clone();
      altered[i] ^= (byte) (1 << (i % 8));
      broker.send(TOPIC, altered);
      assertThat(readerEvents.next().kind()).isIn(Kind.FORGED, Kind.UNREADABLE);
    }
    assertReportedOnly();
  }

  @Test
  void reorderingIsReported() throws Exception {
    Sent first = intercept("first");
    broker.send(intercept("second"));
    broker.send(first);
    assertThat(List.of(text(messages.next()), text(messages.next())))
        .containsExactly("second", "first");
    assertReportedOnly(Kind.GAP, Kind.REORDERED);
  }

  @Test
  void replayIsDroppedEvenBehindItsKeyOrAsRetained() throws Exception {
    writer.publish(TOPIC, utf8("once"));
    messages.next();
    List.copyOf(broker.published).stream()
        .filter(sent -> sent.topic().equals(TOPIC) || sent.topic().startsWith(ControlTopics.KEYS))
        .forEach(broker::send);
    assertThat(readerEvents.next().kind()).isEqualTo(Kind.DUPLICATE);
    broker.retain(
        TOPIC,
        broker.published.stream()
            .filter(sent -> sent.topic().equals(TOPIC))
            .findFirst()
            .orElseThrow()
            .payload());
    reader.subscribe(ALL, Qos.AT_LEAST_ONCE, messages);
    assertReportedOnly(Kind.DUPLICATE, Kind.FORGED);
  }

  @Test
  void movesNoMessageToAnotherTopic() throws Exception {
    writer.publish("hostile-e2e/b", utf8("has a key too"));
    messages.next();
    broker.send("hostile-e2e/b", intercept("for a").payload());
    assertReportedOnly(Kind.UNREADABLE);
  }

  @Test
  void substitutedOfferGetsNoKey() throws Exception {
    Insider impostor =
        new Insider(signerOfImpostor(Names.principalOf(readerId)), readerId, ALL, HOUR)
            .offersAt(broker);
    writer.publish(TOPIC, utf8("secret"));
    assertThat(writerEvents.next().kind()).isEqualTo(Kind.FORGED);
    assertThat(impostor.keysAt(broker)).isEmpty();
    assertThat(readerEvents.next().kind()).isEqualTo(Kind.UNREADABLE);
  }

  @Test
  void substitutedDeliveryIsRefused() throws Exception {
    String name = unique("fellow");
    Insider fellow = new Insider(signerOfMember(name), name, ALL, HOUR).offersAt(broker);
    broker.withhold(ControlTopics.KEYS + name);
    writer.publish(TOPIC, utf8("genuine"));
    messages.next();
    Offer offer = Offer.parse(broker.published.get(0).payload());
    PayloadKey key = PayloadKey.generate();
    SigningKey signing = SigningKey.generate();
    Bytes run = fellow.keysAt(broker).get(0).run();
    broker.send(
        ControlTopics.KEYS + readerId,
        KeyDelivery.create(
            signerOfImpostor(writerName),
            Insider.believe(offer),
            TOPIC,
            new KeyDelivery.Contents(key, run, 2, signing.verifyingKey())));
    broker.send(
        TOPIC,
        new E2eRecord.Sealer(key, signing)
            .seal(
                TOPIC,
                new Provenance(false, false, false, writerName, run, 2, Instant.now(), null),
                Content.EMPTY));
    broker.send(ControlTopics.KEYS + readerId, broker.withheld.next().payload());
    assertReportedOnly(Kind.FORGED, Kind.UNREADABLE, Kind.UNREADABLE);
  }

  @Test
  void fellowSubscriberForgesNothingThoughItHasTheKey() throws Exception {
    String name = unique("fellow");
    Signer signer = signerOfMember(name);
    Insider fellow = new Insider(signer, name, ALL, HOUR).offersAt(broker);
    Sent genuine = intercept("genuine");
    assertThat(fellow.canRead(broker, genuine)).isTrue();
    KeyDelivery.Contents held = fellow.keysAt(broker).get(0);
    Provenance asWriter = E2eRecord.parse(genuine.payload()).provenance();
    SigningKey own = SigningKey.generate();
    // It may publish too, so the reader takes this key, but for the fellow's own messages alone.
    broker.send(
        ControlTopics.KEYS + readerId,
        KeyDelivery.create(
            signer,
            Insider.believe(Offer.parse(broker.published.get(0).payload())),
            TOPIC,
            new KeyDelivery.Contents(held.key(), held.run(), 1, own.verifyingKey())));
    broker.send(TOPIC, new E2eRecord.Sealer(held.key(), own).seal(TOPIC, asWriter, Content.EMPTY));
    broker.send(TOPIC, new E2eRecord.Sealer(held.key(), null).seal(TOPIC, asWriter, Content.EMPTY));
    broker.send(genuine);
    assertThat(text(messages.next())).isEqualTo("genuine");
    assertReportedOnly(Kind.FORGED, Kind.FORGED);
  }

  @Test
  void newSubscriberReadsNothingEarlierAndExpiredOneNothingLater() throws Exception {
    String name = unique("visitor");
    Signer signer = signerOfMember(name);
    Sent before = intercept("before");
    Insider visitor = new Insider(signer, name, ALL, Duration.ofSeconds(10)).offersAt(broker);
    await()
        .atMost(Program.PATIENCE)
        .until(
            () -> {
              writer.publish(TOPIC, utf8("welcome"));
              return !visitor.keysAt(broker).isEmpty();
            });
    Sent during = intercept("during");
    await()
        .atMost(Program.PATIENCE)
        .until(() -> Instant.now().isAfter(visitor.offer.expiresAt().plusMillis(100)));
    visitor.offersAt(broker);
    Sent after = intercept("after");
    assertThat(
            List.of(
                visitor.canRead(broker, before),
                visitor.canRead(broker, during),
                visitor.canRead(broker, after)))
        .containsExactly(false, true, false);
    broker.send(after);
    messages.next(message -> text(message).equals("after"));
  }

  @Test
  void pythonReadsTheExchangeWithTheSubscribersOfferKeys() throws Exception {
    String python = System.getProperty("propolis.python", "");
    assumeTrue(
        !python.isEmpty(), "-Dpropolis.python names no interpreter; scripts/test provides one");
    Path keys = dir.resolve("desk.keys");
    try (PropolisClient desk =
        connect(member(unique("desk")).persistentSession(HOUR, message -> {}).e2eKeyFile(keys))) {
      Collector<ReceivedMessage> read = Collector.subscribe(desk, TOPIC);
      writer.publish(
          Message.builder(TOPIC).payload(utf8("72")).userProperty("unit", "bpm").build());
      String name = unique("joiner");
      Insider joiner = new Insider(signerOfMember(name), name, ALL, HOUR).offersAt(broker);
      await()
          .atMost(Program.PATIENCE)
          .until(
              () -> {
                writer.publish("hostile-e2e/other", new byte[0]);
                return !joiner.keysAt(broker).isEmpty();
              });
      writer.publish(TOPIC, utf8("73"));
      writer.renew();
      writer.publish(TOPIC, utf8("74"));
      read.next(message -> text(message).equals("74"));
    }
    Path capture =
        Files.write(
            dir.resolve("capture.txt"),
            broker.published.stream()
                .map(sent -> HexFormat.of().formatHex(sent.payload()) + " " + sent.topic())
                .toList());
    List<String> command =
        new ArrayList<>(
            List.of(
                python,
                Program.ROOT.resolve("it-tests/python/read_e2e.py").toString(),
                keys.toString(),
                capture.toString()));
    command.addAll(trustOptions());
    try (Program program = new Program(new ProcessBuilder(command))) {
      assertThat(program.finish(Program.PATIENCE).succeeded().stdout())
          .isEqualTo(
              "%1$s %2$s 1 72\n%1$s %2$s 2 73\n%1$s %2$s 3 74\n".formatted(TOPIC, writerName));
    }
  }

  @Test
  void malformedControlMessagesAreReportedAndTheConnectionsCarryOn() throws Exception {
    writer.publish(TOPIC, utf8("first"));
    messages.next();
    Random random = new Random(5);
    for (Sent genuine : List.copyOf(broker.published)) {
      boolean forReader =
          genuine.topic().equals(TOPIC) || genuine.topic().startsWith(ControlTopics.KEYS);
      for (int i = 0; i < 10; i++) {
        broker.send(
            genuine.topic(),
            Arrays.copyOf(genuine.payload(), 1 + random.nextInt(genuine.payload().length - 1)));
        // A publisher looks at offers when it publishes.
        await()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(5))
            .atMost(Program.PATIENCE)
            .until(
                () -> {
                  writer.publish("hostile-e2e/tick", new byte[0]);
                  messages.next();
                  return !(forReader ? readerEvents : writerEvents).rest().isEmpty();
                });
        assertThat((forReader ? readerEvents : writerEvents).next().kind())
            .isIn(Kind.UNREADABLE, Kind.FORGED);
      }
    }
    assertReportedOnly();
    assertThat(broker.connections()).isEqualTo(2);
  }

  @Test
  void smallPayloadsLookAlike() throws Exception {
    assertThat(List.of(intercept(""), intercept("ON"), intercept("OFF"), intercept("x".repeat(64))))
        .map(each -> each.bytes().length())
        .containsOnly(intercept("72 bpm").bytes().length());
  }

  @Test
  void fellowSubscriberAltersNoLargeMessageThoughItHasItsKey() throws Exception {
    String name = unique("fellow");
    Insider fellow = new Insider(signerOfMember(name), name, ALL, HOUR).offersAt(broker);
    Sent genuine = intercept("x".repeat(5000));
    byte[] forged = genuine.payload();
    Envelope envelope = Insider.envelopeOf(forged);
    byte[] ticket =
        new EnvelopeOpener(fellow.keysAt(broker).get(0).key().secret()).open(TOPIC, envelope);
    System.arraycopy(
        Packets.body(ticket, new byte[5000]),
        0,
        forged,
        envelope.head().length,
        envelope.bodySize());

    broker.send(TOPIC, forged);
    broker.send(genuine);

    assertThat(text(messages.next())).isEqualTo("x".repeat(5000));
    assertReportedOnly(Kind.FORGED);
  }

  @Test
  void lastingSubscriberTakesNoReplayAfterItsRestart() throws Exception {
    Collector<ReceivedMessage> read = new Collector<>();
    Collector<ClientEvent> events = new Collector<>();
    PropolisClientBuilder desk =
        member(unique("desk"))
            .persistentSession(HOUR, read)
            .e2eKeyFile(dir.resolve("desk.keys"))
            .onEvent(events);
    Sent once;
    try (PropolisClient first = connect(desk)) {
      first.subscribe(TOPIC, Qos.AT_LEAST_ONCE, read);
      once = intercept("once");
      broker.send(once);
      broker.send(intercept("handled behind it"));
      read.next(message -> !text(message).equals("once"));
    }

    try (PropolisClient second = connect(desk)) {
      second.subscribe(TOPIC, Qos.AT_LEAST_ONCE, read);
      broker.send(once);

      assertThat(events.next().kind()).isEqualTo(Kind.DUPLICATE);
      assertThat(read.rest()).isEmpty();
    }
  }
}
