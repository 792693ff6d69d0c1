package dev.propolis.it.ta;

import static dev.propolis.it.ta.Readings.END;
import static dev.propolis.it.ta.Readings.SUM;
import static dev.propolis.it.ta.Readings.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A host that holds a query's snapshots and batches can cost results, and can change none. */
@ExtendWith(TeeExtension.class)
class KeptStateContract {
  private static final long SECRET = 0x1122_3344_5566_7788L;

  @Test
  void aSnapshotThatIsRolledBackOrForkedGivesTheOneValueOrNone(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    List<byte[]> snapshot;
    List<byte[]> messages = new ArrayList<>();
    try (ManualWorker first = new ManualWorker(tee, query)) {
      first.feed(0, batch(1, 0, 10, 1));
      snapshot = first.save();
      first.feed(0, batch(2, 0, 20, 2));
      first.feed(0, batch(3, 1000, 30, 4));
      first.release(END);
      messages.addAll(first.sent);
    }

    try (ManualWorker fork = new ManualWorker(tee, query)) {
      fork.load(snapshot);
      fork.feed(0, batch(3, 1000, 30, 4).after(21));
      fork.release(END);
      assertThat(fork.verified()).containsExactly("0: INCOMPLETE without [a]");
    }
    try (ManualWorker again = new ManualWorker(tee, query)) {
      again.load(snapshot);
      again.refuses(Status.REPEATED, again.ingest(0, batch(1, 0, 10, 1)));
      again.feed(0, batch(2, 0, 20, 2));
      again.feed(0, batch(3, 1000, 30, 4));
      again.feed(0, batch(4, 2000, 1010, 8));
      again.release(END);
      again.release(END);
      assertThat(again.verified()).containsExactly("0: COMPLETE [[7]]", "1: COMPLETE [[8]]");
      messages.addAll(again.sent);
    }

    assertThat(ManualWorker.verify(query.verifier(), messages))
        .containsExactly("0: COMPLETE [[7]]", "1: COMPLETE [[8]]");
  }

  @Test
  void aSnapshotIsSealedAndLoadsOnlyUnchangedIntoANewWorkerOfItsQuery(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    byte[] chunk;
    try (ManualWorker host = new ManualWorker(tee, query)) {
      long uncut = host.accepted(host.ingest(0, batch(1, 0, 10, SECRET))).reference();
      host.refuses(Status.UNFINISHED, Operation.save());
      host.fold(host.cut(uncut));
      chunk = host.save().get(0);
      // Its events would count twice.
      host.refuses(Status.OUT_OF_ORDER, Operation.load(chunk));
    }
    assertThat(HexFormat.of().formatHex(chunk))
        .doesNotContain(Long.toHexString(SECRET), Long.toHexString(Long.reverseBytes(SECRET)));

    try (ManualWorker ofAnotherQuery =
        new ManualWorker(tee, new SignedQuery(tee, SUM + " ", "a"))) {
      ofAnotherQuery.refuses(Status.NOT_AUTHENTIC, Operation.load(chunk));
    }
    try (ManualWorker host = new ManualWorker(tee, query)) {
      chunk[chunk.length - 20] ^= 1;
      host.refuses(Status.NOT_AUTHENTIC, Operation.load(chunk));
      host.refuses(Status.OUT_OF_ORDER, host.ingest(0, batch(2, 1000)));
    }
  }

  @Test
  void aSourceIsGivenUpOnlyAfterTheBoundAndGivesNoSubsetsSum(Tee tee) throws Exception {
    long window = Instant.now().getEpochSecond();
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    try (ManualWorker host = new ManualWorker(tee, query)) {
      host.feed(0, batch(1, 1000 * window + 1000, 1000 * window, 5));
      host.finish(host.accepted(Operation.giveUp(END)).closed());
      host.refuses(Status.TOO_EARLY, Operation.close(END));

      host.relay =
          SignedQuery.ROOT.accept(
              host.accepted(Operation.hello(query.grantAt(Instant.ofEpochSecond(window + 31))))
                  .hello());
      host.finish(host.accepted(Operation.giveUp(END)).closed());
      host.finish(host.accepted(Operation.giveUp(window)).closed());

      assertThat(host.verified()).hasSize(3).endsWith(window + ": INCOMPLETE without [b]");
    }
  }

  @Test
  void aWindowThatHasNotWaitedOutTheBoundIsNotGivenUp(Tee tee) throws Exception {
    String yearly = SUM.replace("(ss, 1)", "(dd, 366)");
    long bound = System.currentTimeMillis() % Duration.ofDays(366).toMillis() + 3_600_000;
    try (ManualWorker host =
        new ManualWorker(tee, new SignedQuery(tee, yearly, 0, Duration.ofMillis(bound), "a"))) {
      // The last window that has ended must wait another hour, and all before it need not.
      assertThat(host.accepted(Operation.giveUp(END)).closed().lastWindow())
          .isEqualTo(System.currentTimeMillis() / Duration.ofDays(366).toMillis() - 2);
      host.flush();

      host.refuses(Status.TOO_EARLY, Operation.giveUp(END));
    }
  }

  @Test
  void anOldEndHidesNoLaterRun(Tee tee) throws Exception {
    Instant ended = Instant.ofEpochSecond(100);
    long later = 100_000 + BatchWriter.MAX_LEAD + 2000;
    String sql = Readings.STREAM + "SELECT v FROM s GROUP BY TUMBLINGWINDOW(ss, 1);";
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, sql, "a"))) {
      host.feed(host.ingest(0, batch(1, END).encode(), ended));
      host.release(END);

      host.refuses(Status.TOO_EARLY, Operation.close(END));
      host.feed(
          host.ingest(
              0, batch(1, later, later - 1, 7).inRun(1).encode(), Instant.ofEpochMilli(later)));
      host.refuses(Status.REPEATED, host.ingest(0, batch(1, END).encode(), ended));
      host.release(END);

      // Nothing says that no run lay between the two.
      assertThat(host.verified())
          .containsExactly("0 and 220 more: COMPLETE", "221: INCOMPLETE without [a]");
    }
  }

  @Test
  void aRunFollowsOnOnlyFromTheVeryBatchThatItNames(Tee tee) throws Exception {
    List<Column> columns =
        List.of(new Column("ts", ColumnType.TIMESTAMP), new Column("v", ColumnType.BIGINT));
    List<byte[]> runs = new ArrayList<>();
    BatchWriter previous = null;
    for (long time : new long[] {10, 1000, 1010, 1020, 2000}) {
      BatchWriter writer = new BatchWriter(columns, "ts", Duration.ZERO, BatchWriter.Past.NONE);
      if (previous != null) {
        writer.startAfter(previous.position());
      }
      writer.add(time, 1L);
      runs.add(writer.stop(END));
      previous = writer;
    }
    Instant now = Instant.now();

    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      for (int run : new int[] {0, 1, 3, 4}) {
        host.feed(host.ingest(0, runs.get(run), now.plusMillis(run)));
      }
      host.refuses(Status.REPEATED, host.ingest(0, runs.get(2), now.plusMillis(2)));
      host.release(END);
      host.release(END);

      assertThat(host.verified()).containsExactly("0: COMPLETE [[1]]", "1: INCOMPLETE without [a]");
    }
  }
}
