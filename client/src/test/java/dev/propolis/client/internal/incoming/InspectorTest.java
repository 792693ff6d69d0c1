package dev.propolis.client.internal.incoming;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.credentials.Renewal;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.client.internal.replay.CatchUp;
import dev.propolis.client.internal.replay.Sharing;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a broker that has turned hostile could hand to a subscriber. */
class InspectorTest {
  private static final String TOPIC = "sealed/a";
  private static final Instant NOW = TestCredentials.NOW;

  private final TestCredentials mine = new TestCredentials();
  private final Renewal renewal = new Renewal(cnonce -> mine.credentials);
  private final Keyring keyring = renewal.keyring();
  private final List<Kind> events = new ArrayList<>();
  private final Inspector inspector = inspector();
  private final Bytes run = Bytes.copyOf(Entropy.bytes(16));

  @BeforeEach
  void addKey() {
    renewal.fetchFirst();
  }

  private Inspector inspector() {
    Events heard = new Events(event -> events.add(event.kind()));
    Acknowledgements acknowledgements = new Acknowledgements(failure -> {});
    ReplayGuard replays =
        new ReplayGuard(
            Duration.ofHours(1),
            null,
            new Subscriptions(true),
            new CatchUp(System::nanoTime),
            heard,
            acknowledgements);
    return new Inspector(
        keyring::opener, TestPeers.mqtls(event -> {}).reading(), replays, heard, acknowledgements);
  }

  private Provenance number(long sequence) {
    return new Provenance(false, false, false, "bed1", run, sequence, NOW, null);
  }

  private byte[] envelope(TestCredentials owner, Leg leg, Provenance provenance)
      throws FormatException {
    MessageProperties properties =
        new MessageProperties(false, null, "sealed/reply", null, List.of());
    return new EnvelopeSealer(owner.keyId(), owner.secret, leg)
        .seal(TOPIC, provenance, Content.of(properties, new byte[] {7}));
  }

  private Mqtt5PublishBuilder.Complete marked(String topic, byte[] payload) {
    return Mqtt5Publish.builder()
        .topic(topic)
        .payload(payload)
        .userProperties()
        .add(SealedMqtt.SEALED_PROPERTY, "1")
        .applyUserProperties();
  }

  private Mqtt5PublishBuilder.Complete honest(Provenance provenance) throws FormatException {
    return marked(TOPIC, envelope(mine, Leg.DOWN, provenance));
  }

  private Optional<ReceivedMessage> inspect(Mqtt5PublishBuilder.Complete packet) {
    return inspector.inspect(packet.build(), mine.credentials, Sharing.NONE, () -> false);
  }

  private void assertDropped(Mqtt5PublishBuilder.Complete packet, Kind kind) {
    events.clear();
    assertThat(inspect(packet)).isEmpty();
    assertThat(events).containsExactly(kind);
  }

  @Test
  void propertiesComeFromInsideTheEnvelope() throws Exception {
    ReceivedMessage received =
        inspect(honest(number(1)).responseTopic("plain/leak").contentType("forged")).orElseThrow();
    assertThat(received.payload()).containsExactly(7);
    assertThat(received.origin()).contains("bed1");
    assertThat(received.message().responseTopic()).contains("sealed/reply");
    assertThat(received.message().contentType()).isEmpty();
    assertThat(events).isEmpty();
  }

  @Test
  void heartbeatIsNoMessageAndOtherPositionsAreIgnored() throws Exception {
    assertThat(inspect(positioned(false)).orElseThrow().payload()).isEmpty();
    assertDropped(positioned(true), Kind.FORGED);
  }

  private Mqtt5PublishBuilder.Complete positioned(boolean heartbeat) {
    StreamPosition position =
        new StreamPosition(TOPIC, run, 1, 0, 0, false, heartbeat, Optional.empty());
    return marked(
        TOPIC,
        new EnvelopeSealer(mine.keyId(), mine.secret, Leg.DOWN)
            .seal(
                TOPIC,
                number(heartbeat ? 2 : 1),
                Content.EMPTY.withPositions(StreamPosition.encode(List.of(position)), 0)));
  }

  @Test
  void plaintextPassesOnlyOnAPlainTopicThatTheGrantCovers() {
    assertThat(inspect(Mqtt5Publish.builder().topic("plain/a"))).isPresent();
    for (String topic : List.of(TOPIC, "e2e/a", "unknown/a")) {
      assertDropped(Mqtt5Publish.builder().topic(topic).payload(new byte[] {1}), Kind.FORGED);
    }
    assertDropped(marked(TOPIC, new byte[] {1}), Kind.UNREADABLE);
  }

  @Test
  void alteredMovedReflectedAndForeignEnvelopesAreDropped() throws Exception {
    byte[] envelope = envelope(mine, Leg.DOWN, number(1));
    assertDropped(marked("sealed/b", envelope), Kind.FORGED);
    assertDropped(marked("e2e/a", envelope), Kind.UNREADABLE);
    assertDropped(marked(TOPIC, envelope(mine, Leg.UP, number(1))), Kind.UNREADABLE);
    assertDropped(
        marked(TOPIC, envelope(new TestCredentials(), Leg.DOWN, number(1))), Kind.UNREADABLE);
    envelope[envelope.length - 20] ^= 1;
    assertDropped(marked(TOPIC, envelope), Kind.FORGED);
    assertThat(inspect(honest(number(1))))
        .as("no forgery has used up the sequence number")
        .isPresent();
  }

  @Test
  void duplicatesAreDroppedAndGapsAndReorderingReported() throws Exception {
    for (long sequence : new long[] {5, 6, 9, 7}) {
      assertThat(inspect(honest(number(sequence)))).isPresent();
    }
    assertThat(events).containsExactly(Kind.GAP, Kind.REORDERED);
    for (long sequence : new long[] {5, 7, 9}) {
      assertDropped(honest(number(sequence)), Kind.DUPLICATE);
    }
  }

  @Test
  void sharedSubscriptionReportsNoGaps() throws Exception {
    for (long sequence : new long[] {1, 4, 2}) {
      assertThat(
              inspector.inspect(
                  honest(number(sequence)).build(), mine.credentials, Sharing.CERTAIN, () -> false))
          .isPresent();
    }
    assertThat(events).isEmpty();
  }

  @Test
  void expiredMessageIsDroppedAndAnOldWillIsTakenOnce() throws Exception {
    assertDropped(
        honest(new Provenance(false, false, false, "bed1", run, 1, NOW.minusSeconds(9), NOW)),
        Kind.TOO_OLD);
    Provenance will =
        new Provenance(false, true, false, "bed1", run, 0, NOW.minus(Duration.ofDays(9)), null);
    assertThat(inspect(honest(will))).isPresent();
    assertDropped(honest(will), Kind.DUPLICATE);
  }
}
