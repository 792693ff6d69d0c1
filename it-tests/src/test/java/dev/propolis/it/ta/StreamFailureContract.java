package dev.propolis.it.ta;

import static dev.propolis.it.ta.Readings.END;
import static dev.propolis.it.ta.Readings.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A window that cannot be computed names its cause, and the next one is whole. */
@ExtendWith(TeeExtension.class)
class StreamFailureContract {
  @Test
  void badNumbersAndUnusableBatchesCostOnlyTheirWindowsAndTheMovingAverage(Tee tee)
      throws Exception {
    String sql =
        Readings.STREAM
            + "SELECT EWMA(SUM(v % v + v), 0.5) AS smooth FROM s GROUP BY TUMBLINGWINDOW(ss, 1);";
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      long most = Long.MAX_VALUE;
      host.feed(0, batch(1, 1000, 10, 100, 1010, most, 2010, 2, 3010, 0, 4010, most, 4020, 1));
      host.feed(0, batch(2, 5000, 1020, most, 3020, 1));
      host.feed(0, batch(3, 6000, 5010, 1, 6010, 1).withWrongType());
      host.feed(0, batch(4, 7000, -1, 1).after(6011));
      host.feed(0, batch(5, 9000, 7010, 4, 8010, 8).after(6011));
      for (long next = 0; next < 9; ) {
        Answer.Closed closed = host.accepted(Operation.close(next)).closed();
        host.finish(closed);
        next = closed.lastWindow() + 1;
      }
      assertThat(host.verified())
          .containsExactly(
              "0: COMPLETE [[100.000000]]",
              "1: OVERFLOW",
              "2: COMPLETE [[2.000000]]",
              "3: DIVISION_BY_ZERO",
              "4: OVERFLOW",
              "5: INCOMPLETE without [a]",
              "6: INCOMPLETE without [a]",
              "7: COMPLETE [[4.000000]]",
              "8: COMPLETE [[6.000000]]");
    }
  }

  @Test
  void aSumIsExactIfItFitsInTheEndWhateverItPassesThrough(Tee tee) throws Exception {
    String sql =
        Readings.STREAM
            + "SELECT SUM(v) AS total FROM s GROUP BY v % 2 * (v % 2), TUMBLINGWINDOW(ss, 1) ORDER BY total;";
    SignedQuery query = new SignedQuery(tee, sql, "a");
    long odd = Long.MAX_VALUE;
    long even = odd - 1;
    List<byte[]> snapshot;
    try (ManualWorker host = new ManualWorker(tee, query)) {
      host.feed(0, batch(1, 0, 10, odd, 10, odd, 1010, odd, 1010, -even));
      host.feed(0, batch(2, 0, 20, odd, 20, 4, 1020, odd, 1020, -even));
      snapshot = host.save();
    }
    try (ManualWorker host = new ManualWorker(tee, query)) {
      host.load(snapshot);
      host.feed(0, batch(3, 2000, 30, -odd, 30, -odd, 30, -odd, 30, 7));
      host.release(END);
      host.release(END);

      // In the second window one sum is too high and the other too low.
      assertThat(host.verified()).containsExactly("0: COMPLETE [[4], [7]]", "1: OVERFLOW");
    }
  }

  @Test
  void anEventOutsideItsDeclaredTypesIsCountedAndStopsNothing(Tee tee) throws Exception {
    String sql =
        "CREATE STREAM s (ts TIMESTAMP, n INT, d DECIMAL(3,1)) WITH (topic = 'ward/+', time = 'ts');"
            + "SELECT n, d FROM s GROUP BY TUMBLINGWINDOW(ss, 1) ORDER BY n;";
    long[][] events = {
      {Integer.MAX_VALUE, 999},
      {Integer.MIN_VALUE, -999},
      {1L << 31, 0},
      {Integer.MIN_VALUE - 1L, 0},
      {0, 1000},
      {0, -1000},
      {Long.MAX_VALUE, Long.MIN_VALUE}
    };
    // No honest writer sends these: each column has its name, type, scale and width, and a base of
    // 0.
    WireWriter batch =
        new WireWriter()
            .bytes(Readings.VERSION_1)
            .bytes(new byte[16])
            .u64(1)
            .u64(1000)
            .u64(0)
            .u16(events.length)
            .u8(3);
    batch
        .text8("ts")
        .u8(4)
        .u8(0)
        .u8(Integer.BYTES)
        .i64(10)
        .bytes(new byte[Integer.BYTES * events.length]);
    batch.text8("n").u8(1).u8(0).u8(Long.BYTES).i64(0);
    Arrays.stream(events).forEach(event -> batch.i64(Long.reverseBytes(event[0])));
    batch.text8("d").u8(3).u8(1).u8(Long.BYTES).i64(0);
    Arrays.stream(events).forEach(event -> batch.i64(Long.reverseBytes(event[1])));
    SignedQuery query = new SignedQuery(tee, sql, "a");
    List<byte[]> snapshot;
    try (ManualWorker host = new ManualWorker(tee, query)) {
      Answer.Ingested ingested =
          host.accepted(host.ingest(0, batch.toByteArray(), Instant.now())).ingested();
      assertThat(ingested.hadOutOfRange()).isTrue();
      assertThat(ingested.hadFuture()).isFalse();
      host.fold(host.cut(ingested.reference()));
      snapshot = host.save();
      host.release(END);
      assertThat(host.verified())
          .containsExactly(
              "0: COMPLETE [[-2147483648, -99.9], [2147483647, 99.9]], a: 5 events with values out of range");
    }
    try (ManualWorker resumed = new ManualWorker(tee, query)) {
      resumed.load(snapshot);
      resumed.release(END);
      assertThat(resumed.verified())
          .singleElement()
          .asString()
          .endsWith("5 events with values out of range");
    }
  }

  @Test
  void anOverfullWindowIsGivenUpAndFreesItsMemory(Tee tee) throws Exception {
    String sql = Readings.STREAM + "SELECT v FROM s GROUP BY TUMBLINGWINDOW(ss, 1);";
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      host.feed(0, batch(1, 1000, 10, 5));
      host.release(END);
      int idle = host.ta.freeBytes();
      long[] small = eventsOfWindow1(2000);
      long[] large = eventsOfWindow1(8000);
      long sequence = 2;
      // A batch within one window is held without its times, so an event takes one word.
      while (host.ta.freeBytes() >= 8000 * Long.BYTES) {
        host.feed(0, batch(sequence++, 1000, small));
      }
      host.refuses(Status.NO_MEMORY, host.ingest(0, batch(sequence, 1000, large)));

      host.accepted(Operation.abandon(1));
      assertThat(host.ta.freeBytes()).isEqualTo(idle);
      long batch = host.accepted(host.ingest(0, batch(sequence, 1000, large))).reference();
      assertThat(host.accepted(Operation.segment(batch, Hint.NONE)).reference()).isZero();
      host.feed(0, batch(sequence + 1, 3000, 2010, 7));
      host.release(END);
      host.release(END);
      assertThat(host.verified())
          .containsExactly("0: COMPLETE [[5]]", "1: TOO_LARGE", "2: COMPLETE [[7]]");
    }
  }

  @Test
  void proceedSkipsTheRestOfItsCallBehindABatchThatMustComeAgain(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, Readings.SUM, "a"))) {
      // With their times, these are more than the arena holds, which stays empty.
      long[] tooMany = LongStream.range(0, 2 * 16_000).map(i -> i % 2000).toArray();
      Operation next = host.ingest(0, batch(2, 1000, 20, 2));

      assertThat(host.statuses(host.ingest(0, batch(1, 0, tooMany)), Operation.proceed(), next))
          .containsExactly(Status.NO_MEMORY, Status.SKIPPED, Status.SKIPPED);

      host.feed(0, batch(1, 0, 10, 1));
      host.accepted(Operation.proceed());
      host.feed(next);
      host.release(END);
      assertThat(host.verified()).containsExactly("0: COMPLETE [[3]]");
    }
  }

  @Test
  void proceedWaitsForEarlierBatchesAndLeavesRoomToCloseAWindow(Tee tee) throws Exception {
    String sql = Readings.STREAM + "SELECT v FROM s GROUP BY TUMBLINGWINDOW(ss, 1);";
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      long batch = host.accepted(host.ingest(0, batch(1, 0, 10, 5))).reference();
      assertThat(host.statuses(Operation.proceed(), Operation.usage()))
          .containsExactly(Status.SKIPPED, Status.SKIPPED);
      host.fold(host.cut(batch));

      for (long sequence = 2;
          host.ta.freeBytes() >= ManualWorker.ARENA_BYTES / 16 * 15;
          sequence++) {
        assertThat(host.statuses(Operation.proceed(), Operation.usage()))
            .containsExactly(Status.OK, Status.OK);
        host.feed(0, batch(sequence, 0, eventsOfWindow1(200)));
      }
      assertThat(host.statuses(Operation.proceed(), Operation.usage()))
          .containsExactly(Status.SKIPPED, Status.SKIPPED);
    }
  }

  @Test
  void proceedStopsBehindABatchThatPassesAWindow(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, Readings.SUM, "a"))) {
      assertThat(
              host.statuses(
                  host.ingest(0, batch(1, 999)),
                  Operation.proceed(),
                  host.ingest(0, batch(2, 1000)),
                  Operation.proceed(),
                  host.ingest(0, batch(3, 2000))))
          .containsExactly(Status.OK, Status.OK, Status.OK, Status.SKIPPED, Status.SKIPPED);
    }
  }

  /** Returns times and values in turn. */
  private static long[] eventsOfWindow1(int count) {
    return LongStream.range(0, 2L * count).map(i -> 1000 + i % 1000).toArray();
  }
}
