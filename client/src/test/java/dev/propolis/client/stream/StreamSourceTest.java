package dev.propolis.client.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisException;
import dev.propolis.client.stream.StreamSource.Claim;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourceHistory.Past;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamSourceTest {
  private static final long NOW = 1_700_000_000_000L;
  private static final int STOPS = 1;
  private static final int FOLLOWS = 2;

  private final BlockingQueue<byte[]> batches = new LinkedBlockingQueue<>();
  private CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);
  private CompletableFuture<SourceHistory> history = told(Past.NONE, null, true);
  private long now = NOW;
  private boolean queriesAreLive;

  /** A broker, and a server that remembers where the last run has stopped. */
  private final class Peers implements Outlet {
    @Override
    public long now() {
      return now;
    }

    @Override
    public boolean isClosed() {
      return false;
    }

    @Override
    public CompletableFuture<Void> publish(byte[] batch) {
      batches.add(batch);
      return answer;
    }

    @Override
    public CompletableFuture<SourceHistory> start() {
      return history;
    }

    @Override
    public CompletableFuture<?> stop(SourcePosition position) {
      history = told(Past.STOPPED, position, false);
      return history;
    }

    @Override
    public CompletableFuture<Boolean> areQueriesLive() {
      return CompletableFuture.completedFuture(queriesAreLive);
    }
  }

  @Test
  void fullBatchesGoAtOnceAndTheRestWithTheClose() {
    try (StreamSource source = source()) {
      IntStream.range(0, 100_000).forEach(source::add);
      assertThat(batches).hasSize(3);
    }
    assertThat(batches.stream().mapToInt(StreamSourceTest::eventsIn).sum()).isEqualTo(100_000);
  }

  @Test
  void loneEventGoesWithoutAnotherCall() throws Exception {
    source(Duration.ofMillis(1), Claim.NOTHING).add(Instant.EPOCH);

    assertThat(eventsIn(batches.poll(1, TimeUnit.MINUTES))).isEqualTo(1);
  }

  @Test
  void lostBatchIsReportedOnceAndLeavesAGapInTheSequence() {
    StreamSource source = source();
    answer =
        CompletableFuture.failedFuture(
            new PropolisException(PropolisException.Kind.REFUSED, "refused", null));
    source.add(1);
    assertThatThrownBy(source::flush).isInstanceOf(PropolisException.class).hasMessage("refused");

    batches.clear();
    answer = CompletableFuture.completedFuture(null);
    source.add(2);
    source.flush();

    assertThat(ByteBuffer.wrap(batches.remove()).getLong(20)).isEqualTo(2);
  }

  @Test
  void nothingFollowsTheFinish() {
    StreamSource source = source();
    source.finish();
    source.close();

    assertThatThrownBy(() -> source.add(1)).hasMessage("the source is closed");
    assertThat(source.beat()).isFalse();
    assertThat(batches).map(StreamSourceTest::watermarkOf).containsExactly(BatchWriter.END);
  }

  @ParameterizedTest
  @CsvSource({
    "NONE, true, NOTHING, 0",
    "NONE, true, SOME_PAST, 101",
    "UNRECORDED, true, NOTHING, 101",
    "UNRECORDED, true, NO_PAST, 0",
    "UNFINISHED, true, NOTHING, 101",
    "UNFINISHED, true, NO_PAST, 0",
    "UNFINISHED, false, NO_PAST, 101"
  })
  void claimsToHaveNoPastOnlyWhereThatIsKnown(
      Past past, boolean unread, Claim claim, long horizon) {
    history = told(past, null, unread);
    StreamSource source = source(Duration.ofDays(1), claim);

    source.add(100);
    source.flush();

    assertThat(ByteBuffer.wrap(batches.remove()).getLong(36)).isEqualTo(horizon);
  }

  @Test
  void nextSourceFollowsOnFromTheLastThatSentAnything() {
    try (StreamSource first = source()) {
      first.add(100);
    }
    byte[] last = List.copyOf(batches).get(batches.size() - 1);
    batches.clear();
    source().close();

    try (StreamSource next = source()) {
      next.add(200);
    }

    assertThat(last[60]).isEqualTo((byte) STOPS);
    assertThat(batches.element()[60]).isEqualTo((byte) FOLLOWS);
    assertThat(Arrays.copyOfRange(batches.element(), 61, 85))
        .isEqualTo(Arrays.copyOfRange(last, 4, 28));
  }

  @Test
  void eventsWaitUntilTheServerHasRecordedTheRun() throws Exception {
    history = new CompletableFuture<>();
    StreamSource source = source(Duration.ZERO, Claim.NOTHING);
    source.add(NOW);
    source.beat();
    assertThat(batches).isEmpty();

    history.complete(new SourceHistory(Past.NONE, Optional.empty(), true));

    assertThat(eventsIn(batches.poll(1, TimeUnit.MINUTES))).isEqualTo(1);
  }

  @Test
  void liveSourceThatIsIdleSendsItsWatermark() {
    StreamSource source = source();
    source.add(NOW - 1000);
    source.flush();
    batches.clear();

    now += 60_000;
    source.beat();

    assertThat(batches).map(StreamSourceTest::watermarkOf).containsExactly(now - 1000 - 5000);
    assertThat(eventsIn(batches.element())).isZero();
  }

  @Test
  void sourceOfOldDataSendsNoHeartbeatThatWouldMakeItsNextEventsLate() {
    queriesAreLive = true;
    StreamSource source = source();
    source.add(NOW - 3_600_000);
    source.flush();
    batches.clear();

    source.beat();

    assertThat(batches).isEmpty();
  }

  @Test
  void sourceWithoutAnyEventSendsHeartbeatsOnceTheQueriesAreAtThePresent() {
    source().beat();
    assertThat(batches).isEmpty();

    queriesAreLive = true;
    source().beat();

    assertThat(batches).map(StreamSourceTest::watermarkOf).containsExactly(NOW - 5000);
  }

  @Test
  void senderFromCronHasAMinuteToLoadItsEventsBeforeAHeartbeatPassesThem() {
    try (StreamSource earlier = source()) {
      earlier.add(NOW);
    }
    batches.clear();
    queriesAreLive = true;
    now += 300_000;
    StreamSource source = source();

    source.beat();
    assertThat(batches).isEmpty();
    now += 60_000;
    source.beat();

    assertThat(batches).hasSize(1);
  }

  @Test
  void heartbeatsResumeWithTheFirstLiveEventAfterABacklog() {
    StreamSource source = source();
    for (long age : new long[] {3_600_000, -6000}) {
      now = Math.max(now, NOW - age);
      source.add(NOW - age);
      source.flush();
      batches.clear();
      now += 6000;
      source.beat();
      assertThat(batches).hasSize(age < 3_600_000 ? 1 : 0);
    }
  }

  @Test
  void heartbeatDoesNotOvertakeTheEventsOfAnApplicationThatWasKeptWaiting() {
    StreamSource source = source();
    answer =
        new CompletableFuture<>() {
          @Override
          public Void get() {
            now += 60_000;
            complete(null);
            return null;
          }
        };
    source.add(NOW);
    source.flush();
    batches.clear();

    source.beat();

    assertThat(batches).isEmpty();
  }

  @Test
  void heartbeatsDoNotPileUpWhileTheBrokerIsAway() {
    queriesAreLive = true;
    answer = new CompletableFuture<>();
    StreamSource source = source();

    for (int beat = 0; beat < 5; beat++, now += 2000) {
      source.beat();
    }

    assertThat(batches).hasSize(1);
  }

  private StreamSource source() {
    return source(Duration.ofDays(1), Claim.NOTHING);
  }

  private StreamSource source(Duration linger, Claim claim) {
    return new StreamSource(
        new Peers(),
        new BatchWriter(
            List.of(new Column("ts", ColumnType.TIMESTAMP)),
            "ts",
            Duration.ZERO,
            BatchWriter.Past.UNKNOWN),
        Duration.ZERO,
        linger,
        claim);
  }

  private static CompletableFuture<SourceHistory> told(
      Past past, SourcePosition position, boolean unread) {
    return CompletableFuture.completedFuture(
        new SourceHistory(past, Optional.ofNullable(position), unread));
  }

  private static int eventsIn(byte[] batch) {
    return ByteBuffer.wrap(batch).getChar((batch[60] & FOLLOWS) == 0 ? 61 : 85);
  }

  private static long watermarkOf(byte[] batch) {
    return ByteBuffer.wrap(batch).getLong(28);
  }
}
