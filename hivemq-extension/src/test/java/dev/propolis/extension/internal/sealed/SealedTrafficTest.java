package dev.propolis.extension.internal.sealed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.SetClock;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.FakeConnection;
import dev.propolis.extension.internal.broker.FakeMessage;
import dev.propolis.extension.internal.broker.FakeQueues;
import dev.propolis.extension.internal.queues.ShareGroups;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each answer of the relay does to a message and its connection. The relay is scripted. */
class SealedTrafficTest {
  private static final String TOPIC = "sealed/a";
  private static final int IN = 5;
  private static final int OUT = 6;

  private final SetClock clock = new SetClock();
  private final SigningKey root = SigningKey.generate();
  private final Bytes relayKey = Bytes.copyOf(Entropy.bytes(32));
  private final FakeConnection connection = new FakeConnection("desk");
  private final FakeQueues queues = new FakeQueues();
  private volatile RelayStatus answer = RelayStatus.OK;
  private RelayInstance instance;
  private Relay relay;
  private SealedTraffic traffic;
  private Hello hello;

  private final class ScriptedChannel implements RelayChannel {
    @Override
    @SuppressWarnings("EnumOrdinal") // The statuses are in the order of their codes.
    public List<RelayAnswer> call(List<RelayOperation> operations) throws IOException {
      WireWriter response = new WireWriter().u16(operations.size());
      for (RelayOperation operation : operations) {
        int code = Requests.toRelay(List.of(operation))[3];
        response.u8(code == IN || code == OUT ? answer.ordinal() : 0).bytes32(new byte[0]);
      }
      try {
        return RelayBatch.parseResponse(response.toByteArray(), operations.size());
      } catch (FormatException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void connect(@TempDir Path dir) throws Exception {
    MetricRegistry metrics = new MetricRegistry();
    Decisions decisions = new Decisions(metrics, clock);
    instance =
        new RelayInstance(
            "test",
            new ScriptedChannel(),
            ScriptedChannel::new,
            nonce -> CompletableFuture.completedFuture(new byte[0]),
            new InstanceKeys(0, 0, 1),
            RelayMetrics.in(metrics));
    relay = new Relay(null, root.verifyingKey(), relayKey, List.of(instance));
    traffic =
        new SealedTraffic(
            connection,
            "desk",
            relay,
            new ShareGroups(queues, new StateFile(dir.resolve("groups")), decisions, clock),
            decisions,
            clock);
    hello = hello("desk", relayKey);
    assertThat(traffic.onConnect(Base64Url.encode(hello.toByteArray()), null).join()).isEmpty();
  }

  @AfterEach
  void stop() {
    instance.close();
  }

  private Hello hello(String name, Bytes relay) throws FormatException {
    SigningKey holder = SigningKey.generate();
    Instant end = clock.instant().plusSeconds(3600);
    Grant grant =
        new Grant(
            name,
            "broker",
            holder.verifyingKey(),
            clock.instant(),
            end,
            new EnrolledRelay(TeeKind.SIMULATOR, relay),
            new Policy(List.of(), List.of(), List.of()));
    return Hello.create(
        SignedGrant.sign(CertifiedSigner.certify(root, root, end), grant),
        holder,
        relay,
        Secret.generate());
  }

  private FakeMessage message(Bytes keyId, Leg leg) {
    FakeMessage message =
        new FakeMessage(
            TOPIC,
            new EnvelopeSealer(keyId, Secret.generate(), leg)
                .seal(
                    TOPIC,
                    new Provenance(
                        false,
                        false,
                        false,
                        "desk",
                        Bytes.copyOf(new byte[16]),
                        1,
                        clock.instant(),
                        null),
                    new byte[3]));
    message.sealedProperty = SealedMqtt.SEALED_VERSION;
    return message;
  }

  @ParameterizedTest
  @CsvSource({
    "OK, sent sealed, false, true",
    "BEFORE_RIGHT, skipped, true, true",
    "NOT_AUTHORIZED, skipped, true, true",
    "MESSAGE_EXPIRED, skipped, false, true",
    "NOT_AUTHENTIC, skipped, false, true",
    "WRONG_RELAY, skipped, false, true",
    "GRANT_EXPIRED, kept queued, false, false",
    "INTERNAL, kept queued, false, false"
  })
  void deliveryIsLostOnlyThroughAFaultOfItsOwn(
      RelayStatus status, String outcome, boolean goesToAnotherMember, boolean staysOpen) {
    answer = status;
    FakeMessage message = message(hello.keyId(), Leg.STORED).inGroup("desks/sealed/#");
    traffic.onDelivery(message, clock.instant());
    connection.runUntil(() -> message.outcome != null);

    assertThat(List.of(message.outcome, !queues.setAside.isEmpty(), connection.isOpen()))
        .containsExactly(outcome, goesToAnotherMember, staysOpen);
  }

  @Test
  void heartbeatGoesToTheQueriesAndNotToTheBroker() throws Exception {
    List<String> tapped = new ArrayList<>();
    relay.setTap(
        (publisher, origin, topic, envelope) -> {
          tapped.add(origin + " " + topic);
          return List.of();
        });
    FakeMessage message = message(hello.keyId(), Leg.UP);
    message.heartbeat = true;

    traffic.onPublish(message);
    connection.runUntil(() -> message.outcome != null);

    assertThat(message.outcome).isEqualTo("consumed");
    assertThat(tapped).containsExactly("desk " + TOPIC);
  }

  @Test
  void refusalUnderAGrantThatIsOlderThanTheTokenKeepsTheMessageForTheNextHello() {
    answer = RelayStatus.NOT_AUTHORIZED;
    FakeMessage message = message(hello.keyId(), Leg.STORED);
    traffic.onDelivery(message, clock.instant().plusSeconds(1));
    connection.runUntil(() -> message.outcome != null);

    assertThat(message.outcome).isEqualTo("kept queued");
  }

  @ParameterizedTest
  @CsvSource({
    "OK, accepted sealed",
    "GRANT_EXPIRED, refused stale_key",
    "NOT_AUTHORIZED, refused out_of_scope",
    "NOT_AUTHENTIC, refused bad_envelope",
    "INTERNAL,"
  })
  void publishIsAcknowledgedOnlyOnceTheRelayHasConvertedIt(RelayStatus status, String outcome)
      throws Exception {
    answer = status;
    FakeMessage message = message(hello.keyId(), Leg.UP);
    traffic.onPublish(message);
    connection.runUntil(() -> message.outcome != null || !connection.isOpen());

    assertThat(message.outcome).isEqualTo(outcome);
    assertThat(connection.isOpen()).isEqualTo(outcome != null);
  }

  @Test
  void envelopeMustFitItsPacketAndItsConnection() throws Exception {
    FakeMessage retained = message(hello.keyId(), Leg.UP);
    retained.retain = true;
    FakeMessage foreign = message(hello("desk", relayKey).keyId(), Leg.UP);

    assertThatThrownBy(() -> traffic.onPublish(retained))
        .hasMessageContaining("retain or Will flag");
    assertThatThrownBy(() -> traffic.onPublish(foreign)).hasMessageContaining("no hello");
    assertThatThrownBy(() -> traffic.onPublish(message(hello.keyId(), Leg.DOWN)))
        .hasMessageContaining("leg");
  }

  @Test
  void helloMustBeThePrincipalsOwnAndForThisRelay() throws Exception {
    FakeMessage others =
        new FakeMessage(SealedMqtt.HELLO_TOPIC, hello("other", relayKey).toByteArray());
    FakeMessage elsewhere =
        new FakeMessage(
            SealedMqtt.HELLO_TOPIC, hello("desk", Bytes.copyOf(Entropy.bytes(32))).toByteArray());

    assertThatThrownBy(() -> traffic.onHello(others)).hasMessageContaining("another principal");
    assertThatThrownBy(() -> traffic.onHello(elsewhere)).hasMessageContaining("another relay");
  }

  @Test
  void floodPausesReadingAndAGoodbyeWaitsForIt() throws Exception {
    List<FakeMessage> flood =
        Stream.generate(() -> message(hello.keyId(), Leg.UP)).limit(128).toList();
    for (FakeMessage message : flood) {
      traffic.onPublish(message);
    }
    assertThat(connection.readingIsPaused).isTrue();

    List<String> atGoodbye = new ArrayList<>();
    traffic.afterHeldPublishes(() -> flood.forEach(message -> atGoodbye.add(message.outcome)));
    connection.runUntil(() -> !atGoodbye.isEmpty());
    assertThat(atGoodbye).containsOnly("accepted sealed");
  }
}
