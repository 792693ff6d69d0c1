package dev.propolis.client.internal.outgoing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.client.internal.queries.OpenWindows;
import dev.propolis.client.internal.queries.QueryNews;
import dev.propolis.client.internal.queries.Sources;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.QueryNotice;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourceHistory.Past;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What ordinary messages and heartbeats tell a query. The server and the clock are scripted. */
class StreamPositionsTest {
  private static final long NOW = TestCredentials.NOW.toEpochMilli();
  private static final String VITALS = "sealed/+/vitals";
  private static final String BED = "sealed/1/vitals";
  private static final SourcePosition STOP =
      new SourcePosition(Bytes.copyOf(Entropy.bytes(16)), 7, NOW - 900, NOW - 899, false);

  private final TestCredentials keys = new TestCredentials();
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final BlockingQueue<Mqtt5Publish> sent = new LinkedBlockingQueue<>();
  private volatile Supplier<SourceHistory> past = () -> history(Past.NONE);
  private volatile ClientQueries listed = ClientQueries.NONE;
  private volatile PropolisException refusal;
  private volatile SourcePosition recorded;
  private volatile long now = NOW;
  private volatile Executor afterLongestWait = never -> {};

  private final TokenSource server =
      new TokenSource() {
        @Override
        public Credentials fetch(String cnonce) {
          return keys.credentials;
        }

        @Override
        public <T> T call(
            String path,
            Map<String, Object> parameters,
            String refused,
            JsonMembers.Reader<T> reader) {
          calls.add(path + (Boolean.TRUE.equals(parameters.get("patient")) ? " patiently" : ""));
          try {
            if (path.equals(SourceHistory.STOP_PATH)) {
              recorded =
                  SourcePosition.parse(
                      Base64Url.decode((String) parameters.get("position"), "position"));
            }
            return reader.read(
                JsonMembers.of(
                    path.equals(SourceHistory.START_PATH) ? past.get().toJson() : listed.toJson(),
                    "answer"));
          } catch (FormatException e) {
            throw new AssertionError(e);
          }
        }
      };
  private final Sources sources =
      new Sources(server, () -> now, task -> afterLongestWait.execute(task));
  private final QueryNews news = new QueryNews(server, sources, () -> {});
  private final Outbox outbox =
      new Outbox(
          new Composer(false, TestPeers.mqtls(event -> {}).publishing(), sources),
          packet -> {
            sent.add(packet);
            return refusal == null
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.failedFuture(refusal);
          },
          refused ->
              CompletableFuture.failedFuture(
                  new PropolisException(Kind.SERVER_UNAVAILABLE, "down", null)),
          (topic, failure) -> {});

  @AfterEach
  void stop() {
    news.stop();
    var unused = sources.stop(policy());
  }

  private static SourceHistory history(Past past) {
    return new SourceHistory(
        past, past == Past.STOPPED ? Optional.of(STOP) : Optional.empty(), false);
  }

  private static ClientQueries.Input stream(String filter, long size, boolean hasTimeColumn)
      throws FormatException {
    return new ClientQueries.Input(
        "q " + filter, TopicFilter.of(filter), size, size == 0 ? 10_000 : size, 0, hasTimeColumn);
  }

  private Policy policy() {
    return keys.credentials.grant().policy();
  }

  private Credentials credentialsWith(ClientQueries.Input... streams) {
    Credentials all = keys.credentials;
    AccessToken token = all.access();
    return new Credentials(
        new AccessToken(
            token.value(),
            token.key(),
            token.lifetime(),
            null,
            token.limits(),
            new ClientQueries(List.of(streams), List.of()),
            0),
        all.grant(),
        all.time(),
        all.sealing(),
        all.sealingKey(),
        all.peers());
  }

  private void connect(ClientQueries.Input... streams) {
    news.onAuthenticated(credentialsWith(streams));
    outbox.resume(keys.credentials, 10);
  }

  private static Message message(String topic, String payload) {
    return Message.builder(topic).payload(payload.getBytes(UTF_8)).build();
  }

  private Mqtt5Publish send(Message message) throws InterruptedException {
    outbox.add(message).join();
    return sent.take();
  }

  private List<StreamPosition> positionsIn(Mqtt5Publish packet) throws Exception {
    return StreamPosition.parse(
        new EnvelopeOpener(keys.secret)
            .read(packet.getTopic().toString(), Envelope.parse(packet.getPayloadAsBytes(), Leg.UP))
            .positions());
  }

  private List<StreamPosition> publish(String topic, String payload) throws Exception {
    return positionsIn(send(message(topic, payload)));
  }

  private StreamPosition publish() throws Exception {
    return publish(BED, "{}").get(0);
  }

  private List<String> dueAt(long time) {
    now = time;
    return sources.takeDueHeartbeats(policy());
  }

  @Test
  void clientThatIsNoSourceAsksNothingAndAddsNothing() throws Exception {
    connect();
    assertThat(publish(BED, "{}")).isEmpty();
    assertThat(dueAt(NOW + 100_000)).isEmpty();
    assertThat(calls).isEmpty();
  }

  @Test
  void eachFilterCountsOverAllItsTopics() throws Exception {
    connect(stream(VITALS, 60_000, false), stream("sealed/2/#", 0, false));

    StreamPosition first = publish();
    assertThat(List.of(first.sequence(), first.horizon())).containsExactly(1L, 0L);
    assertThat(publish("sealed/1/status", "{}")).isEmpty();
    assertThat(publish("sealed/2/vitals", "{}"))
        .extracting(StreamPosition::filter, StreamPosition::sequence, StreamPosition::horizon)
        .containsExactlyInAnyOrder(
            tuple(VITALS, 2L, first.madeAt() + 1), tuple("sealed/2/#", 1L, 0L));
  }

  @Test
  void whatNoQueryGetsToSeeTakesNoNumber() throws Exception {
    connect(stream(VITALS, 60_000, false));
    assertThat(publish(BED, "on")).as("nor does it start a run").isEmpty();
    publish();

    assertThat(positionsIn(send(Message.builder(BED).retain(true).build()))).isEmpty();
    assertThat(publish(BED, "{" + " ".repeat(Content.MAX_QUERIED_PAYLOAD_SIZE))).isEmpty();
    assertThat(outbox.add(Message.builder(BED).userProperty("a", "b".repeat(20_000)).build()))
        .failsWithin(Duration.ofSeconds(30));

    assertThat(publish(BED, "off").get(0).sequence()).isEqualTo(2);
  }

  @Test
  void numberThatTheBrokerHasSeenIsNeverUsedAgain() throws Exception {
    connect(stream(VITALS, 60_000, false));
    refusal = new PropolisException(Kind.REFUSED, "", 0x87, "revoked");
    assertThat(outbox.add(message(BED, "{}"))).failsWithin(Duration.ofSeconds(30));
    refusal = null;
    sent.clear();

    assertThat(publish().sequence()).isEqualTo(2);
  }

  @Test
  void messageThatIsSentAgainKeepsItsPosition() throws Exception {
    connect(stream(VITALS, 60_000, false));
    refusal = new PropolisException(Kind.CONNECTION, "lost", null);
    CompletableFuture<Void> done = outbox.add(message(BED, "{}"));
    List<StreamPosition> first = positionsIn(sent.take());
    synchronized (outbox) {
      refusal = null;
      outbox.resume(keys.credentials, 10);
    }
    done.join();

    assertThat(positionsIn(sent.take())).isEqualTo(first).hasSize(1);
  }

  @Test
  void runFollowsOnFromOneThatIsJustStoppingAndSaysWhereItStops() throws Exception {
    past = () -> history(calls.size() == 1 ? Past.UNFINISHED : Past.STOPPED);
    connect(stream(VITALS, 60_000, false));

    StreamPosition first = publish();
    assertThat(first.follows()).contains(new StreamPosition.Previous(STOP.run(), 7));
    assertThat(first.horizon()).isEqualTo(STOP.horizon());
    outbox.sendLastHeartbeats(sources.stop(policy())).join();
    sources.recordStops().join();

    StreamPosition last = positionsIn(sent.take()).get(0);
    assertThat(last.stops() && last.heartbeat() && last.follows().isEmpty()).isTrue();
    assertThat(recorded)
        .isEqualTo(new SourcePosition(first.run(), 2, last.madeAt(), last.madeAt() + 1, false));
    assertThat(sources.openWindows().orElseThrow().firstEnd()).isEqualTo(NOW + 60_000);
  }

  @Test
  void runFollowsOnFromAStandInHoweverSlow() throws Exception {
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    past = () -> history(stopped.isDone() ? Past.STOPPED : Past.UNFINISHED);
    sources.waitFor(() -> stopped);
    connect(stream(VITALS, 60_000, false));

    // Longer than it waits for any other run.
    var unused = stopped.completeOnTimeout(null, 1, TimeUnit.SECONDS);

    assertThat(publish().follows()).contains(new StreamPosition.Previous(STOP.run(), 7));
  }

  @ParameterizedTest
  @EnumSource(names = {"UNFINISHED", "UNRECORDED"})
  void unknownPastIsNotHidden(Past told) throws Exception {
    past = () -> history(told);
    connect(stream(VITALS, 60_000, false));

    StreamPosition first = publish();
    assertThat(first.horizon()).isEqualTo(first.madeAt() + 1);
  }

  @Test
  void outageOfTheServerHoldsNoMessageAndTheStartIsRecordedLater() throws Exception {
    past =
        () -> {
          throw new PropolisException(Kind.SERVER_UNAVAILABLE, "down", null);
        };
    connect(stream(VITALS, 60_000, false));

    StreamPosition first = publish();
    assertThat(first.horizon()).isEqualTo(first.madeAt() + 1);
    past = () -> history(Past.STOPPED);
    sources.recordStops().join();
    assertThat(recorded.run()).isEqualTo(first.run());
  }

  @Test
  void serverThatDoesNotAnswerHoldsTheFirstMessageOnlyBriefly() throws Exception {
    CompletableFuture<SourceHistory> never = new CompletableFuture<>();
    past = never::join;
    afterLongestWait = Runnable::run;
    connect(stream(VITALS, 60_000, false));

    assertThat(publish().horizon()).isGreaterThan(NOW);
    never.complete(history(Past.NONE));
  }

  @Test
  void usualTimerEndsTheWaitForAServerThatDoesNotAnswer() throws Exception {
    CompletableFuture<SourceHistory> never = new CompletableFuture<>();
    past = never::join;
    Sources usual = new Sources(server, () -> now);
    QueryNews usualNews = new QueryNews(server, usual, () -> {});
    usualNews.onAuthenticated(credentialsWith(stream(VITALS, 60_000, false)));
    Message message = message(BED, "{}");

    assertThat(usual.prepare(message, message.payload())).succeedsWithin(Duration.ofSeconds(30));
    usualNews.stop();
    never.complete(history(Past.NONE));
  }

  @Test
  void queryThatIsDeployedLaterHearsOfWhatWentWithoutANumber() throws Exception {
    connect();
    publish(BED, "{}");
    listed =
        new ClientQueries(
            List.of(stream(VITALS, 60_000, false), stream("sealed/+/other", 60_000, false)),
            List.of());

    news.onNotice(new QueryNotice(Set.of("q " + VITALS), Set.of(), false));
    await().until(() -> !publish(BED, "{}").isEmpty());

    assertThat(publish("sealed/1/other", "{}").get(0).horizon()).isZero();
    assertThat(calls).containsOnlyOnce(ClientQueries.PATH);
  }

  @Test
  void horizonCoversMessagesFromBeforeTheClientKnew() throws Exception {
    connect();
    publish(BED, "{}");
    connect(stream(VITALS, 60_000, false));

    assertThat(publish().horizon()).isGreaterThan(NOW);
  }

  @Test
  void brokerCannotHaveTheServerAskedWithoutLimit() throws Exception {
    connect();
    for (int i = 0; i < 50; i++) {
      news.onNotice(new QueryNotice(Set.of("q" + i), Set.of(), false));
      Thread.sleep(5);
    }
    await().until(() -> !calls.isEmpty());
    assertThat(calls).hasSizeBetween(1, 10);
  }

  @Test
  void sizeDoesNotShowTheDigits() throws Exception {
    connect(stream(VITALS, 60_000, false));
    for (int filler : new int[] {0, 230, 246, 1000}) {
      String rest = ",\"a\":\"" + "x".repeat(filler) + "\"}";
      Set<Integer> sizes = new HashSet<>();
      for (String hr : List.of("72", "130", "9", "97.30000305175781")) {
        sizes.add(
            send(message("sealed/" + filler + "/vitals", "{\"hr\":" + hr + rest))
                .getPayloadAsBytes()
                .length);
      }
      assertThat(sizes).hasSize(1);
    }
    int grown =
        send(message("sealed/1000/vitals", "{" + " ".repeat(1000))).getPayloadAsBytes().length;
    assertThat(send(message("sealed/1000/vitals", "{}")).getPayloadAsBytes()).hasSize(grown);
  }

  @Test
  void heartbeatIsDueJustAfterEachWindowAndTakesNoNumberOfItsTopic() throws Exception {
    connect(stream(VITALS, 60_000, false));
    publish();

    assertThat(dueAt(NOW + 59_999)).isEmpty();
    assertThat(dueAt(NOW + 60_250)).containsExactly(BED);
    outbox.addHeartbeat(message(BED, "")).join();
    Mqtt5Publish heartbeat = sent.take();

    assertThat(MqttMessages.property(heartbeat.getUserProperties(), SealedMqtt.HEARTBEAT_PROPERTY))
        .isPresent();
    assertThat(positionsIn(heartbeat))
        .extracting(StreamPosition::sequence, StreamPosition::heartbeat)
        .containsExactly(tuple(2L, true));
    assertThat(
            Envelope.parse(send(message(BED, "{}")).getPayloadAsBytes(), Leg.UP)
                .provenance()
                .sequence())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"60000, false, 10", "0, false, 60", "60000, true, 50"})
  void idleSourceSendsFewHeartbeats(long size, boolean hasTimeColumn, int inTenMinutes)
      throws Exception {
    connect(stream(VITALS, size, hasTimeColumn));
    publish();

    // The first minute is left out, since the message's own time comes from the real clock.
    int count = 0;
    for (long time = NOW; time < NOW + 661_000; time += 100) {
      for (String topic : dueAt(time)) {
        count += sources.placeHeartbeat(topic, time, false) != null && time >= NOW + 61_000 ? 1 : 0;
      }
    }
    assertThat(count).isCloseTo(inTenMinutes, within(1));
  }

  @Test
  void connectionThatHasNotPublishedSpeaksUntilItHasARival() throws Exception {
    connect(stream(VITALS, 60_000, false), stream("sealed/timed", 60_000, true));
    assertThat(dueAt(NOW + 1000)).isEmpty();
    await().until(() -> dueAt(now + 1000), List.of("sealed/_/vitals")::equals);
    outbox.addHeartbeat(message("sealed/_/vitals", "")).join();

    news.onNotice(new QueryNotice(Set.of("q " + VITALS, "q sealed/timed"), Set.of(), true));

    await().until(() -> recorded != null);
    assertThat(recorded.sequence()).isEqualTo(1);
    assertThat(dueAt(NOW + 600_000)).isEmpty();
  }

  @Test
  void subscriberSpeaksForItsClientOnlyOnceItHasPublished() throws Exception {
    connect(stream(VITALS, 60_000, false));

    sources.onSubscribing();

    assertThat(dueAt(NOW + 600_000)).isEmpty();
    assertThat(calls).isEmpty();
    publish();
    assertThat(dueAt(now + 600_000)).containsExactly(BED);
  }

  @Test
  void newsOfARivalTakesNoPositionFromAMessageThatIsLeaving() throws Exception {
    connect(stream(VITALS, 60_000, false));
    Message first = message(BED, "{}");
    await().until(() -> sources.prepare(first, first.payload()) == null);

    sources.onShared();

    assertThat(sources.place(first, Content.EMPTY, NOW)).isNotNull();
  }

  @Test
  void batchesTakeTheFilterOver() throws Exception {
    connect(stream(VITALS, 60_000, true));
    publish();

    assertThat(publish("sealed/2/vitals", "PRB\2")).isEmpty();

    await().until(() -> recorded != null);
    assertThat(publish(BED, "{}")).isEmpty();
    assertThat(dueAt(NOW + 600_000)).isEmpty();
  }

  @Test
  void sourceThatHasLeftItsRoleSeesItsWindowsOut() throws Exception {
    connect(stream(VITALS, 60_000, false));
    publish();
    connect();

    assertThat(dueAt(NOW + 121_000)).containsExactly(BED);
    assertThat(dueAt(NOW + 200_000)).isEmpty();
    assertThat(publish(BED, "{}")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"STOPPED, 1", "UNFINISHED, 0"})
  void standInSpeaksOnlyAfterAStop(Past told, int heartbeats) throws Exception {
    past = () -> history(told);
    sources.standIn();
    connect(stream(VITALS, 60_000, false));

    sources.standInFor(new OpenWindows(Set.of(TopicFilter.of(VITALS)), NOW, NOW - 900)).join();
    outbox.sendLastHeartbeats(sources.stop(policy())).join();

    assertThat(sent).hasSize(heartbeats);
    assertThat(sources.openWindows()).isEmpty();
    assertThat(calls).containsExactly(SourceHistory.START_PATH + " patiently");
  }
}
