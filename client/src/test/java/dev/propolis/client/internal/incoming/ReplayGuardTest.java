package dev.propolis.client.internal.incoming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.client.internal.replay.CatchUp;
import dev.propolis.client.internal.replay.Sharing;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A hostile broker has authentic messages, and chooses when they come, how often and with which
 * flag.
 */
class ReplayGuardTest {

  private static final Instant NOW = TestCredentials.NOW;
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Bytes FIRST_RUN = Bytes.copyOf(Entropy.bytes(16));
  private static final Bytes SECOND_RUN = Bytes.copyOf(Entropy.bytes(16));

  @TempDir Path dir;
  private final Credentials credentials = new TestCredentials().credentials;
  private final List<Kind> events = new CopyOnWriteArrayList<>();
  private final AtomicLong nanos = new AtomicLong();
  private final CatchUp catchUp = new CatchUp(nanos::get);
  private String topic = "plant/valve";
  private Acknowledgements acknowledgements;
  private Subscriptions subscriptions;
  private ReplayGuard guard;

  private void start(boolean resumed, Path marks) {
    subscriptions = new Subscriptions(resumed);
    acknowledgements = new Acknowledgements(failure -> {});
    guard =
        new ReplayGuard(
            Duration.ofDays(1),
            marks,
            subscriptions,
            catchUp,
            new Events(event -> events.add(event.kind())),
            acknowledgements);
    subscriptions.onConnected(NOW.minus(HOUR));
  }

  @BeforeEach
  void startClean() {
    start(false, null);
  }

  private void subscribe(String text, Instant when) throws FormatException {
    subscriptions.onSubscribing(
        Mqtt5Subscription.builder().topicFilter(text).build(),
        TopicFilter.ofSubscription(text),
        when);
  }

  private void subscribe() throws FormatException {
    subscribe("plant/#", NOW.minus(HOUR));
  }

  private static Provenance retained(Bytes run, long sequence, long secondsAgo) {
    return new Provenance(
        true, false, false, "plc", run, sequence, NOW.minusSeconds(secondsAgo), null);
  }

  private static Provenance message(Bytes run, long sequence, long secondsAgo) {
    return new Provenance(
        false, false, false, "plc", run, sequence, NOW.minusSeconds(secondsAgo), null);
  }

  private static Provenance will(Bytes run, long sequence, long secondsAgo) {
    return new Provenance(
        true, true, false, "plc", run, sequence, NOW.minusSeconds(secondsAgo), null);
  }

  private String live(Provenance message) {
    return outcome(message, false, null, Sharing.NONE, () -> {});
  }

  private String copy(Provenance message) {
    return outcome(message, true, null, Sharing.NONE, () -> {});
  }

  private String outcome(
      Provenance message, boolean copy, Peer publisher, Sharing sharing, Runnable handler) {
    events.clear();
    List<String> outcome = new ArrayList<>();
    acknowledgements.handle(
        0,
        () -> {
          try {
            guard.check(
                Mqtt5Publish.builder().topic(topic).qos(MqttQos.AT_LEAST_ONCE).retain(copy).build(),
                TestPeers.opened(message, publisher),
                credentials,
                sharing);
            outcome.add("delivered");
            events.forEach(kind -> outcome.add(kind.name()));
            handler.run();
          } catch (Dropped e) {
            outcome.add(e.kind.name());
          }
        },
        () -> {});
    return String.join(" ", outcome);
  }

  @Test
  void olderRetainedCopyNeverFollowsANewerMessageOfAnyRun() throws Exception {
    subscribe();
    assertThat(live(retained(SECOND_RUN, 2, 10))).isEqualTo("delivered");

    for (Provenance older :
        List.of(retained(SECOND_RUN, 1, 10), retained(FIRST_RUN, 9, 20), will(FIRST_RUN, 1, 30))) {
      subscribe("plant/#", NOW);
      assertThat(copy(older)).isEqualTo("TOO_OLD");
    }
    subscribe("plant/#", NOW);
    assertThat(copy(retained(SECOND_RUN, 2, 10))).isEqualTo("delivered");
  }

  @Test
  void olderMessageBehindARetainedCopyIsReported() throws Exception {
    subscribe();
    copy(retained(FIRST_RUN, 2, 10));

    assertThat(live(retained(FIRST_RUN, 1, 20))).isEqualTo("delivered REORDERED");
  }

  @Test
  void eachRequestGetsOneCopyOfAnyAge() throws Exception {
    Provenance state = retained(FIRST_RUN, 1, Duration.ofDays(9).toSeconds());
    subscribe("$share/group/plant/#", NOW);
    subscribe("office/#", NOW);
    assertThat(copy(state)).isEqualTo("DUPLICATE");

    subscribe();
    subscribe("+/valve", NOW);
    assertThat(List.of(copy(state), copy(state), copy(state)))
        .containsExactly("delivered", "delivered", "DUPLICATE");

    subscriptions.onUnsubscribed("+/valve");
    subscriptions.onConnected(NOW);
    assertThat(List.of(copy(state), copy(state))).containsExactly("delivered", "DUPLICATE");
    assertThat(live(state)).isEqualTo("TOO_OLD");
    assertThat(copy(message(FIRST_RUN, 2, 0))).isEqualTo("FORGED");
  }

  @Test
  void requestThatHasHadItsCopyGetsNoneOfAnotherPublisher() throws Exception {
    subscribe();
    copy(retained(FIRST_RUN, 1, 10));

    assertThat(
            copy(new Provenance(true, false, false, "other", SECOND_RUN, 1, NOW.minus(HOUR), null)))
        .isEqualTo("DUPLICATE");
  }

  @Test
  void messageThatHasComeLiveIsNotTakenAgainAsACopyUnlessItRacedTheRequest() throws Exception {
    subscribe();
    live(retained(FIRST_RUN, 1, 60));
    assertThat(copy(retained(FIRST_RUN, 1, 60))).isEqualTo("DUPLICATE");

    subscribe("plant/#", NOW.minusSeconds(1));
    live(retained(FIRST_RUN, 2, 0));
    assertThat(copy(retained(FIRST_RUN, 2, 0))).isEqualTo("delivered");
  }

  private void subscribeAsPublished(Mqtt5RetainHandling handling) throws FormatException {
    subscriptions.onSubscribing(
        Mqtt5Subscription.builder()
            .topicFilter("plant/#")
            .retainAsPublished(true)
            .retainHandling(handling)
            .build(),
        TopicFilter.of("plant/#"),
        NOW.minus(HOUR));
  }

  @ParameterizedTest
  @EnumSource
  void liveMessagesThatKeepTheirFlagPassAndLeaveNoGap(Mqtt5RetainHandling handling)
      throws Exception {
    subscribeAsPublished(handling);

    assertThat(
            List.of(
                live(message(FIRST_RUN, 1, 9)),
                copy(retained(FIRST_RUN, 2, 8)),
                copy(retained(FIRST_RUN, 3, 7)),
                live(message(FIRST_RUN, 4, 6))))
        .containsOnly("delivered");
    assertThat(copy(retained(FIRST_RUN, 6, 5))).isEqualTo("delivered GAP");
  }

  @Test
  void retainAsPublishedLetsNoReplayedOrSupersededMessagePass() throws Exception {
    subscribeAsPublished(Mqtt5RetainHandling.DO_NOT_SEND);
    assertThat(copy(retained(FIRST_RUN, 1, Duration.ofDays(9).toSeconds())))
        .as("a copy, which was not asked for")
        .isEqualTo("TOO_OLD");
    assertThat(List.of(copy(retained(SECOND_RUN, 1, 9)), copy(retained(SECOND_RUN, 3, 7))))
        .containsExactly("delivered", "delivered GAP");

    assertThat(
            List.of(
                copy(retained(SECOND_RUN, 3, 7)),
                live(retained(SECOND_RUN, 3, 7)),
                copy(retained(SECOND_RUN, 1, 9)),
                copy(retained(SECOND_RUN, 2, 8)),
                copy(retained(FIRST_RUN, 9, 20))))
        .containsOnly("DUPLICATE");
    assertThat(copy(message(SECOND_RUN, 4, 6))).isEqualTo("FORGED");
  }

  @Test
  void flaggedLiveMessageNeedsASubscriptionThatRetainsAsPublished() throws Exception {
    subscribeAsPublished(Mqtt5RetainHandling.DO_NOT_SEND);
    subscriptions.onUnsubscribed("plant/#");
    subscribe();

    assertThat(List.of(copy(retained(FIRST_RUN, 1, 9)), copy(retained(FIRST_RUN, 2, 8))))
        .containsExactly("delivered", "DUPLICATE");
  }

  @Test
  void willStandsBehindTheMessagesOfItsConnectionThoughItWasSealedBeforeThem() throws Exception {
    subscribe("plant/#", NOW.minusSeconds(25));
    assertThat(
            List.of(
                live(retained(FIRST_RUN, 1, 20)),
                live(will(FIRST_RUN, 1, 900)),
                copy(will(FIRST_RUN, 1, 900)),
                live(retained(FIRST_RUN, 2, 5)),
                live(will(FIRST_RUN, 7, 10))))
        .containsOnly("delivered");

    for (Provenance older : List.of(will(FIRST_RUN, 1, 900), retained(FIRST_RUN, 1, 20))) {
      subscribe();
      assertThat(copy(older)).isEqualTo("TOO_OLD");
    }
  }

  @Test
  void cleanSessionTakesNothingFromBeforeItSubscribedButAShareGroupsBacklog() throws Exception {
    subscribe("plant/#", NOW);
    subscribe("office/#", NOW.minus(HOUR));
    assertThat(List.of(live(message(FIRST_RUN, 1, 31)), live(message(FIRST_RUN, 2, 29))))
        .containsExactly("TOO_OLD", "delivered");

    subscriptions.onConnected(NOW.plus(HOUR));
    subscribe("plant/#", NOW.plus(HOUR));
    assertThat(live(message(FIRST_RUN, 3, 0)))
        .as("sent while it reconnected")
        .isEqualTo("delivered");

    subscribe("$share/group/plant/#", NOW);
    assertThat(outcome(message(SECOND_RUN, 1, 7200), false, null, Sharing.CERTAIN, () -> {}))
        .isEqualTo("delivered");
  }

  @Test
  void messageOfAnEarlierRunIsReportedButRunsMayOverlap() throws Exception {
    subscribe();

    assertThat(
            List.of(
                live(message(FIRST_RUN, 1, 50)),
                live(message(SECOND_RUN, 1, 30)),
                live(message(FIRST_RUN, 2, 40)),
                live(message(FIRST_RUN, 3, 10)),
                live(message(SECOND_RUN, 2, 20))))
        .containsExactly("delivered", "delivered", "delivered REORDERED", "delivered", "delivered");
  }

  @Test
  void lastingSessionKeepsItsMarksOverRestartsAndADamagedEnd() throws Exception {
    Path file = dir.resolve("marks");
    start(true, file);
    live(retained(FIRST_RUN, 1, 7200));
    live(retained(FIRST_RUN, 3, 7000));
    start(true, file);
    live(retained(FIRST_RUN, 4, 6000));
    live(retained(SECOND_RUN, 1, 5000));
    Files.write(
        file, new byte[] {0, 0, 0, 1, 7, 0, 0, 0, 0, 0, 0, 0, 0, 9}, StandardOpenOption.APPEND);

    start(true, file);

    assertThat(
            List.of(
                live(retained(FIRST_RUN, 1, 7200)),
                live(retained(FIRST_RUN, 3, 7000)),
                live(retained(SECOND_RUN, 1, 5000))))
        .containsOnly("DUPLICATE");
    assertThat(copy(retained(FIRST_RUN, 4, 6000))).isEqualTo("TOO_OLD");
    assertThat(live(retained(FIRST_RUN, 2, 7100))).isEqualTo("delivered REORDERED");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void messageThatWasNeverAcknowledgedIsTakenAgainAfterARestart() {
    Path file = dir.resolve("marks");
    start(true, file);
    CompletableFuture<Void> first = new CompletableFuture<>();
    outcome(
        message(FIRST_RUN, 1, 9), false, null, Sharing.NONE, () -> acknowledgements.waitFor(first));
    outcome(
        message(FIRST_RUN, 2, 8),
        false,
        null,
        Sharing.NONE,
        () -> acknowledgements.waitFor(new CompletableFuture<>()));
    first.complete(null);

    start(true, file);

    assertThat(List.of(live(message(FIRST_RUN, 1, 9)), live(message(FIRST_RUN, 2, 8))))
        .containsExactly("DUPLICATE", "delivered");
  }

  @Test
  void eachShareGroupMayBringOneCopyBesideThatOfTheOwnSubscriptions() throws Exception {
    for (String filter : List.of("plant/#", "plant/+", "$share/a/plant/#", "$share/b/other")) {
      subscribe(filter, NOW.minus(HOUR));
    }
    Provenance message = message(FIRST_RUN, 1, 0);

    assertThat(
            Stream.generate(
                    () -> outcome(message, false, null, subscriptions.sharingOf(topic), () -> {}))
                .limit(3))
        .containsExactly("delivered", "delivered", "DUPLICATE");
  }

  @Test
  void marksFileStaysSmall() throws Exception {
    Path file = dir.resolve("marks");
    start(true, file);
    for (int i = 0; i < 100; i++) {
      topic = "plant/" + "x".repeat(60_000) + i;
      assertThat(live(message(FIRST_RUN, 1, 0))).isEqualTo("delivered");
    }
    start(true, file);
    assertThat(live(message(FIRST_RUN, 1, 0))).isEqualTo("DUPLICATE");
    topic = "plant/valve";
    IntStream.rangeClosed(1, 20_000).forEach(sequence -> live(message(FIRST_RUN, sequence, 0)));
    start(true, file);

    assertThat(Files.size(file)).isLessThan(1_100_000);
    assertThat(List.of(live(message(FIRST_RUN, 1, 0)), live(message(FIRST_RUN, 20_000, 0))))
        .containsOnly("DUPLICATE");
  }

  @Test
  void marksThatCannotBeWrittenAreReportedAndThoseThatCannotBeReadStopTheStart() throws Exception {
    start(true, dir.resolve("missing/marks"));
    assertThat(live(message(FIRST_RUN, 1, 0))).isEqualTo("delivered");
    await().until(() -> events.contains(Kind.MARKS_NOT_SAVED));

    Path damaged = Files.writeString(dir.resolve("marks"), "PRM\1...");
    assertThatThrownBy(() -> start(true, damaged))
        .hasMessageContainingAll(damaged.toString(), "cut short");
  }

  /** Its grant ended ten minutes ago, and it dates its messages before that. */
  private String fromFormerPublisher(long sequence, Sharing sharing) {
    Peer former =
        new Peer(
            "plc", (message, signature) -> true, NOW.minusSeconds(600), (action, topic) -> true);
    return outcome(message(FIRST_RUN, sequence, 601), false, former, sharing, () -> {});
  }

  private void pass(long seconds) {
    nanos.addAndGet(TimeUnit.SECONDS.toNanos(seconds));
  }

  @Test
  void publisherWhoseGrantHasEndedIsHeardOnlyUntilALaterMessageShowsThatTheQueueIsPastIt() {
    start(true, null);
    assertThat(fromFormerPublisher(1, Sharing.NONE)).isEqualTo("delivered");

    live(new Provenance(false, false, false, "other", SECOND_RUN, 1, NOW, null));

    assertThat(fromFormerPublisher(2, Sharing.NONE)).isEqualTo("TOO_OLD");
    assertThat(fromFormerPublisher(2, Sharing.CERTAIN)).isEqualTo("delivered");
  }

  @Test
  void e2ePublisherCannotDateAheadToHaveABacklogDropped() {
    start(true, null);
    Grant mine = credentials.grant();
    Grant old =
        new Grant(
            "other",
            "broker",
            mine.publicKey(),
            NOW.minusSeconds(900),
            NOW.plus(HOUR),
            null,
            mine.policy());
    Provenance now = new Provenance(false, false, false, "other", SECOND_RUN, 1, NOW, null);

    outcome(
        now,
        false,
        new Peer(
            "other", (message, signature) -> true, old.expiresAt(), (action, topic) -> true, old),
        Sharing.NONE,
        () -> {});

    assertThat(fromFormerPublisher(1, Sharing.NONE)).isEqualTo("delivered");
  }

  @Test
  void renewalShowsThatTheQueueIsEmptyOnlyIfNothingComesAroundIt() {
    start(true, null);
    catchUp.onConnected();
    catchUp.onAnswered(NOW);
    pass(60);
    assertThat(fromFormerPublisher(1, Sharing.NONE)).as("on connecting").isEqualTo("delivered");

    catchUp.onAnswered(NOW);
    catchUp.onArrived(true);
    pass(60);
    assertThat(fromFormerPublisher(2, Sharing.NONE))
        .as("with a packet right behind")
        .isEqualTo("delivered");

    catchUp.onAnswered(NOW);
    pass(60);
    assertThat(fromFormerPublisher(3, Sharing.NONE))
        .as("with a slow handler")
        .isEqualTo("delivered");

    catchUp.onAcknowledged(true);
    catchUp.onArrived(false);
    pass(60);
    catchUp.onAnswered(NOW);
    pass(60);
    assertThat(fromFormerPublisher(4, Sharing.NONE))
        .as("with QoS 0 waiting")
        .isEqualTo("delivered");

    catchUp.onAcknowledged(false);
    pass(60);
    catchUp.onAnswered(NOW);
    pass(60);
    catchUp.onConnected();
    assertThat(fromFormerPublisher(5, Sharing.NONE)).isEqualTo("TOO_OLD");
  }
}
