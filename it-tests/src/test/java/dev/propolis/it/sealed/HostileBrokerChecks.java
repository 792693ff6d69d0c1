package dev.propolis.it.sealed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.HostileProxy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What a broker that holds real envelopes from a real relay can do to our client. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HostileBrokerChecks {
  private static final String TOPIC = "sealed/hostile/ecg";
  private static final byte[] NONE = new byte[0];

  TestStack stack;
  private Principal nurse;
  private Principal device;
  private PropolisClient bed;
  private HostileProxy proxy;
  private PropolisClient victim;
  private Collector<ReceivedMessage> messages;
  private Collector<ClientEvent> events;

  /** Call it once {@code stack} runs, with {@code sealed/#} sealed. */
  final void addClients() throws Exception {
    nurse = stack.add("hostile-nurse", "sealed/hostile/#", "open/hostile/#");
    device = stack.add("hostile-bed", "sealed/hostile/#");
    bed = device.connect();
  }

  final void removeClients() {
    bed.close();
  }

  @BeforeEach
  final void connectThroughTheProxy() throws Exception {
    messages = new Collector<>();
    events = new Collector<>();
    proxy = new HostileProxy(stack);
    victim = proxy.connect(nurse.builder().onEvent(events));
    victim.subscribe("sealed/hostile/#", Qos.AT_MOST_ONCE, messages);
    victim.subscribe("open/hostile/#", Qos.AT_MOST_ONCE, messages);
  }

  @AfterEach
  final void disconnect() throws IOException {
    victim.close();
    proxy.close();
  }

  private HostileProxy.Delivery intercept(String text) throws InterruptedException {
    bed.publish(
        Message.builder(TOPIC).payload(utf8(text)).responseTopic("sealed/hostile/reply").build());
    return proxy.withheld.next();
  }

  private void assertOnlyTheRealOneArrives(HostileProxy.Delivery real, String text)
      throws Exception {
    proxy.deliver(real);
    assertThat(text(messages.next())).isEqualTo(text);
    assertThat(messages.rest()).isEmpty();
  }

  @Test
  void noAlteredByteReachesTheApplicationWhetherOfOriginFlagsOrContent() throws Exception {
    HostileProxy.Delivery real = intercept("72 bpm");
    for (int at = 0; at < real.payload().length(); at++) {
      byte[] altered = real.payload().toByteArray();
      altered[at] ^= 1;
      proxy.deliver(TOPIC, real.properties().toByteArray(), altered, false);
      assertThat(events.next().kind()).isIn(ClientEvent.Kind.FORGED, ClientEvent.Kind.UNREADABLE);
    }

    assertOnlyTheRealOneArrives(real, "72 bpm");
  }

  @Test
  void movedRelabelledAndPlaintextMessagesAreForgeries() throws Exception {
    HostileProxy.Delivery real = intercept("72 bpm");
    byte[] properties = real.properties().toByteArray();
    byte[] envelope = real.payload().toByteArray();

    proxy.deliver("sealed/hostile/other", properties, envelope, false);
    proxy.deliver("open/hostile/ecg", properties, envelope, false);
    proxy.deliver("sealed/elsewhere", NONE, utf8("0 bpm"), false);
    proxy.deliver(TOPIC, properties, envelope, true);
    proxy.deliver(TOPIC, NONE, envelope, false);
    proxy.deliver(TOPIC, NONE, utf8("0 bpm"), false);
    for (int i = 0; i < 6; i++) {
      assertThat(events.next().kind()).isEqualTo(ClientEvent.Kind.FORGED);
    }
    proxy.deliver(TOPIC, properties, utf8("0 bpm"), false);
    assertThat(events.next().kind()).isEqualTo(ClientEvent.Kind.UNREADABLE);

    assertOnlyTheRealOneArrives(real, "72 bpm");
  }

  @Test
  void propertiesThatTheBrokerAddsAreIgnored() throws Exception {
    HostileProxy.Delivery real = intercept("72 bpm");
    byte[] steering =
        Packets.concat(
            real.properties().toByteArray(),
            new WireWriter().u8(0x08).text16("open/hostile/reply").toByteArray(),
            Packets.userProperty("dose", "10x"));
    proxy.deliver(TOPIC, steering, real.payload().toByteArray(), false);

    Message message = messages.next().message();
    assertThat(message.responseTopic()).contains("sealed/hostile/reply");
    assertThat(message.userProperties()).isEmpty();
  }

  @Test
  void replayIsDroppedAndReorderingIsReported() throws Exception {
    List<HostileProxy.Delivery> sent =
        List.of(intercept("1"), intercept("2"), intercept("3"), intercept("4"));
    for (int index : new int[] {0, 0, 2, 1, 2, 3}) {
      proxy.deliver(sent.get(index));
    }

    for (String expected : List.of("1", "3", "2", "4")) {
      assertThat(text(messages.next())).isEqualTo(expected);
    }
    assertThat(List.of(events.next(), events.next(), events.next(), events.next()))
        .extracting(ClientEvent::kind)
        .containsExactly(
            ClientEvent.Kind.DUPLICATE,
            ClientEvent.Kind.GAP,
            ClientEvent.Kind.REORDERED,
            ClientEvent.Kind.DUPLICATE);
  }

  @Test
  void brokerOverhearsNothingAndCannotReflectWhatItHears() throws Exception {
    victim.publish(
        Message.builder(TOPIC)
            .payload(utf8("the diagnosis"))
            .userProperty("patient", "the name")
            .build());
    HostileProxy.Delivery real = proxy.withheld.next();
    String overheard = proxy.overheard();
    assertThat(overheard + new String(real.payload().toByteArray(), ISO_8859_1))
        .contains(TOPIC)
        .doesNotContain("the diagnosis", "the name");

    int start = overheard.lastIndexOf("PRE\2\1\1");
    proxy.deliver(
        TOPIC,
        real.properties().toByteArray(),
        overheard.substring(start, start + real.payload().length()).getBytes(ISO_8859_1),
        false);
    assertThat(events.next().kind()).isEqualTo(ClientEvent.Kind.UNREADABLE);
    assertOnlyTheRealOneArrives(real, "the diagnosis");
  }

  private HostileProxy.Delivery interceptRetained(String topic, String text)
      throws InterruptedException {
    bed.publish(Message.builder(topic).payload(utf8(text)).retain(true).build());
    return proxy.withheld.next();
  }

  private void deliverAsRetained(HostileProxy.Delivery real) throws IOException {
    proxy.deliver(
        real.topic(), real.properties().toByteArray(), real.payload().toByteArray(), true);
  }

  @Test
  void retainBitBringsNoOlderMessageBackAndRepeatsNone() throws Exception {
    String valve = "sealed/hostile/valve";
    HostileProxy.Delivery open = interceptRetained(valve, "open");
    HostileProxy.Delivery shut = interceptRetained(valve, "shut");

    proxy.deliver(shut);
    assertThat(text(messages.next())).isEqualTo("shut");

    deliverAsRetained(open);
    deliverAsRetained(shut);

    assertThat(List.of(events.next().kind(), events.next().kind()))
        .containsExactly(ClientEvent.Kind.TOO_OLD, ClientEvent.Kind.DUPLICATE);
    assertOnlyTheRealOneArrives(intercept("72 bpm"), "72 bpm");
  }

  @Test
  void messageOfAnEarlierRunIsReported() throws Exception {
    HostileProxy.Delivery earlier = intercept("earlier");
    // Each start learns the time anew, and can lag the last one by a slow answer.
    try (PropolisClient restarted = device.connect()) {
      Instant after =
          Envelope.parse(earlier.payload().toByteArray(), Leg.DOWN).provenance().sentAt();
      HostileProxy.Delivery later;
      do {
        restarted.publish(TOPIC, utf8("later"));
        later = proxy.withheld.next();
      } while (!Envelope.parse(later.payload().toByteArray(), Leg.DOWN)
          .provenance()
          .sentAt()
          .isAfter(after));
      proxy.deliver(later);
    }
    proxy.deliver(earlier);

    assertThat(List.of(text(messages.next()), text(messages.next())))
        .containsExactly("later", "earlier");
    assertThat(events.rest()).map(ClientEvent::kind).containsExactly(ClientEvent.Kind.REORDERED);
  }

  @Test
  void cleanSessionTakesNothingFromBeforeItSubscribed() throws Exception {
    // The relay lets this much age through, and exempts what is retained from the reader's start.
    String topic = "sealed/hostile/earlier";
    Credentials credentials = device.credentials();
    Provenance earlier =
        new Provenance(
            true,
            false,
            false,
            device.name(),
            Bytes.copyOf(new byte[16]),
            1,
            credentials.grant().issuedAt().minusSeconds(59),
            null);
    try (RawClient raw = new RawClient(stack)) {
      raw.connect(
              credentials, Base64Url.encode(credentials.sealingKey().hello().toByteArray()), null)
          .is(Packets.CONNACK, 0);
      raw.exchange(
              Packets.publish(
                  3,
                  topic,
                  NONE,
                  credentials
                      .sealingKey()
                      .sealer()
                      .seal(topic, earlier, Packets.content(utf8("old")))))
          .is(Packets.PUBACK, 0);
    }
    HostileProxy.Delivery old = proxy.withheld.next();

    proxy.deliver(old);

    assertThat(events.next().toString()).contains("too old", "before we subscribed");
    assertOnlyTheRealOneArrives(intercept("72 bpm"), "72 bpm");
  }

  @Test
  void smallPayloadsLookAlike() throws Exception {
    assertThat(List.of(intercept(""), intercept("ON"), intercept("OFF"), intercept("x".repeat(64))))
        .map(each -> each.payload().length())
        .containsOnly(intercept("72 bpm").payload().length());
  }

  @Test
  void largeMessageCrossesIntactAndNoReaderCanAlterItForAnother() throws Exception {
    // The relay sees only a large message's key, so in the guest more would only emulate more TLS.
    byte[] image = Entropy.bytes(stack.get("tee").equals("qemu") ? 1 << 20 : 16 << 20);
    Credentials fellow = nurse.credentials();
    byte[] fellowsCopy;
    try (RawClient raw = new RawClient(stack)) {
      raw.connect(fellow, Base64Url.encode(fellow.sealingKey().hello().toByteArray()), null)
          .is(Packets.CONNACK, 0);
      raw.exchange(Packets.subscribe(0, TOPIC));
      bed.publish(TOPIC, image);
      WireReader packet = new WireReader(raw.read().body().getBytes(ISO_8859_1), "PUBLISH");
      packet.text16();
      packet.skip(packet.u8());
      fellowsCopy = packet.rest();
    }
    HostileProxy.Delivery real = proxy.withheld.next();
    Envelope victims = Envelope.parse(real.payload().toByteArray(), Leg.DOWN);
    byte[] ticket = fellow.sealingKey().opener().open(TOPIC, Envelope.parse(fellowsCopy, Leg.DOWN));

    proxy.deliver(
        TOPIC,
        real.properties().toByteArray(),
        Packets.concat(victims.head(), Packets.body(ticket, new byte[image.length])),
        false);
    assertThat(events.next().toString()).contains("forged", "not the one that its envelope names");

    proxy.deliver(real);
    assertThat(Arrays.equals(messages.next().payload(), image)).isTrue();
  }
}
