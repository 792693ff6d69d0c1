package dev.propolis.it.ta;

import static dev.propolis.it.ta.HostileControlPlaneContract.assertNamed;
import static dev.propolis.it.ta.Readings.END;
import static dev.propolis.it.ta.Readings.SUM;
import static dev.propolis.it.ta.Readings.batch;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.ViolationException.Kind;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.tee.TeeContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A hostile control plane with several workers, and at the TA's limits. It runs on the sanitized
 * simulator, since OP-TEE in QEMU has memory for one worker.
 */
class StreamWorkersIT {
  private final Tee tee = new Tee(Backend.SANITIZED_SIMULATOR);
  private final TeeContext device = tee.newContext(8 << 20);

  StreamWorkersIT() throws Exception {}

  @AfterEach
  void expectNoSanitizerReport() throws Exception {
    device.close();
    try (tee) {
      tee.endTest();
    }
  }

  @Test
  void eachWorkersPartialsCountOnceInOrderAndFromOneInstance() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    ManualWorker merger = merger(query, 2);
    ManualWorker other = new ManualWorker(device, query, 1, 2, merger.run);
    ManualWorker twin = new ManualWorker(device, query, 1, 2, merger.run);
    ManualWorker ofAnotherRun = new ManualWorker(device, query, 1, 2, new byte[16]);
    ManualWorker ofThree = new ManualWorker(device, query, 1, 3, merger.run);
    merger.refuses(Status.NOT_A_SOURCE, merger.ingest(1, batch(1, 2000, 10, 2)));
    merger.feed(0, batch(1, 2000, 10, 1, 1010, 10));
    other.refuses(Status.TOO_EARLY, Operation.close(0));
    for (ManualWorker worker : List.of(other, twin, ofAnotherRun, ofThree)) {
      worker.feed(1, batch(1, 2000, 10, 2, 1010, 20));
      worker.release(END);
      worker.release(END);
    }
    byte[] edited = other.sent.get(0).clone();
    edited[edited.length - 17] ^= 1;

    merger.refuses(Status.TOO_EARLY, Operation.close(END));
    merger.refuses(Status.OUT_OF_ORDER, Operation.importPartial(other.sent.get(1)));
    merger.refuses(Status.NOT_AUTHENTIC, Operation.importPartial(edited));
    merger.refuses(Status.NOT_AUTHENTIC, Operation.importPartial(ofAnotherRun.sent.get(0)));
    merger.refuses(Status.NOT_AUTHENTIC, Operation.importPartial(ofThree.sent.get(0)));
    twin.refuses(Status.OUT_OF_ORDER, Operation.importPartial(other.sent.get(0)));
    merger.accepted(Operation.importPartial(other.sent.get(0)));
    merger.refuses(Status.OUT_OF_ORDER, Operation.importPartial(other.sent.get(0)));
    merger.refuses(Status.OUT_OF_ORDER, Operation.importPartial(other.sent.get(1)));
    merger.release(END);
    merger.refuses(Status.TOO_EARLY, Operation.close(END));
    merger.refuses(Status.NOT_AUTHENTIC, Operation.importPartial(twin.sent.get(1)));
    merger.accepted(Operation.importPartial(other.sent.get(1)));
    merger.release(END);

    assertThat(merger.verified()).containsExactly("0: COMPLETE [[3]]", "1: COMPLETE [[30]]");
  }

  @Test
  void anotherWorkersFailureEventsAndStaleMembershipShowInTheResult() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    ManualWorker merger = merger(query, 2);
    ManualWorker other = new ManualWorker(device, query, 1, 2, merger.run);
    merger.accepted(Operation.membership(query.changeSources(60_000, "a", "b", "c")));
    merger.feed(0, batch(1, 4000));
    other.feed(1, batch(1, 4000, 2010, 2, 3010, Long.MAX_VALUE, 3020, 1));
    for (int result = 0; result < 3; result++) {
      other.release(END);
      merger.accepted(Operation.importPartial(other.sent.get(result)));
      merger.release(END);
    }

    assertThat(merger.verified())
        .containsExactly(
            "0: COMPLETE [[null]]", "1: COMPLETE [[null]]", "2: COMPLETE [[2]]", "3: OVERFLOW");
    OutputMessage first = OutputMessage.verify(merger.sent.get(0), query.identity.publicKey());
    assertThat(requireNonNull(first.part()).heading().membershipVersion()).isEqualTo(1);
  }

  @Test
  void aPartialWaitsUntilTheOneBeforeItIsUsedUpAndItsLogHasRoom() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    ManualWorker merger = merger(query, 2);
    ManualWorker other = new ManualWorker(device, query, 1, 2, merger.run);
    Operation flushed;
    do {
      flushed = Operation.importPartial(other.accepted(Operation.output()).message());
    } while (merger.ta.call(flushed).isOk());
    merger.refuses(Status.LOG_FULL, flushed);
    merger.flush();
    merger.accepted(flushed);

    merger.feed(0, batch(1, 3000, 10, 1));
    other.feed(1, batch(1, 3000, 2010, 2));
    other.release(END);
    other.release(END);
    merger.accepted(Operation.importPartial(other.sent.get(0)));
    for (int window = 0; window < 2; window++) {
      merger.refuses(Status.OUT_OF_ORDER, Operation.importPartial(other.sent.get(1)));
      merger.release(END);
    }
    merger.accepted(Operation.importPartial(other.sent.get(1)));
    merger.release(END);
    assertThat(merger.verified())
        .containsExactly("0: COMPLETE [[1]]", "1: COMPLETE [[null]]", "2: COMPLETE [[2]]");
  }

  @Test
  void aWorkerThatStartsAtALaterWindowCoversNoEarlierOne() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    ManualWorker merger = merger(query, 2);
    query.memberships.set(0, query.changeSources(1000, "a", "b"));
    ManualWorker later = new ManualWorker(device, query, 1, 2, merger.run);
    later.feed(1, batch(1, 2000, 10, 2));
    later.release(END);
    merger.refuses(Status.OUT_OF_ORDER, Operation.importPartial(later.sent.get(0)));
  }

  @Test
  void noWindowClosesWithoutAWatermarkAndADroppedIdDoesNotReturn() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    ManualWorker host = merger(query, 1);
    host.accepted(Operation.membership(query.changeSources(5000)));
    host.refuses(Status.TOO_EARLY, Operation.close(END));

    Membership first = Membership.read(query.memberships.get(0));
    Membership again =
        new Membership(
            first.manifestHash(), first.issuedAt(), 3, 5000, 1, first.sources(), first.table());
    host.refuses(Status.MALFORMED, Operation.membership(again.sign(SignedQuery.ROOT.signer())));
  }

  @Test
  void aNewRunSpoilsEveryWindowThatTheOldOneHadReached() throws Exception {
    ManualWorker host = merger(new SignedQuery(tee, SUM, "a"), 1);
    host.feed(0, batch(1, 0, 1010, 1));
    host.feed(0, batch(1, 2000, 10, 2).inRun(1));
    host.release(END);
    host.release(END);
    assertThat(host.verified())
        .containsExactly("0: INCOMPLETE without [a]", "1: INCOMPLETE without [a]");
  }

  @Test
  void aWorkerThatClosesEarlyCannotLeaveItsSourceOutBeforeTheSilence() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, 1, Duration.ofSeconds(5), "a", "b");
    ManualWorker merger = merger(query, 2);
    ManualWorker other = new ManualWorker(device, query, 1, 2, merger.run);
    merger.feed(0, batch(1, 1000, 10, 1));
    other.feed(1, batch(1, 0, 10, 2));
    other.release(END);
    merger.accepted(Operation.importPartial(other.sent.get(0)));

    merger.refuses(Status.TOO_EARLY, Operation.close(END));
    merger.feed(0, batch(2, 6000));
    merger.release(END);
    assertThat(merger.verified()).containsExactly("0: COMPLETE [[1]] without [b]");
  }

  @Test
  void aSourceThatLeavesAndReturnsIsNotCountedTwice() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    ManualWorker host = merger(query, 1);
    host.feed(0, batch(1, 1000, 10, 1));
    host.accepted(Operation.membership(query.changeSources(0)));
    host.accepted(Operation.membership(query.changeSources(0, "a")));
    host.feed(1, batch(1, 1000, 10, 1));
    host.release(END);

    assertNamed(Kind.WRONG_INPUT, query.verifier(), host.sent);
  }

  @Test
  void aSecondGapDoesNotTakeBackEventsThatAreAlreadyMerged() throws Exception {
    ManualWorker host = merger(new SignedQuery(tee, SUM, 1, Duration.ZERO, "a", "b"), 1);
    host.feed(0, batch(1, 3000, 10, 1, 1010, 1, 2010, 1));
    host.feed(1, batch(2, 2000, 1010, 100).after(500));
    host.feed(1, batch(4, 3000).after(2500));
    for (int window = 0; window < 3; window++) {
      host.release(END);
    }
    assertThat(host.verified())
        .containsExactly(
            "0: COMPLETE [[1]] without [b]",
            "1: COMPLETE [[1]] without [b]",
            "2: COMPLETE [[1]] without [b]");
  }

  @Test
  void aSourceFarAheadCannotTakeTheNextWindowsPlace() throws Exception {
    ManualWorker host = merger(new SignedQuery(tee, SUM, "a", "b"), 1);
    long[] events =
        LongStream.rangeClosed(1, 1024).flatMap(w -> LongStream.of(w * 1000, 1)).toArray();
    long batch = host.accepted(host.ingest(0, batch(1, END, events))).reference();
    for (int window = 1; window < 1024; window++) {
      host.fold(host.cut(batch));
      if (window % 100 == 0) {
        host.flush();
      }
    }
    host.refuses(Status.NO_MEMORY, Operation.segment(batch, Hint.NONE));
    host.feed(1, batch(1, 1000, 10, 7));
    host.release(END);
    host.fold(host.cut(batch));
    assertThat(host.verified()).containsExactly("0: COMPLETE [[7]]");
  }

  @Test
  void referencesAndTheLogAreBoundedAndNoRecordIsLost() throws Exception {
    ManualWorker host = merger(new SignedQuery(tee, SUM, "a"), 1);
    long sequence = 1;
    while (host.ta.call(host.ingest(0, batch(sequence, 0))).isOk()) {
      sequence++;
    }
    host.refuses(Status.LOG_FULL, host.ingest(0, batch(sequence, 0)));
    assertThat(host.statuses(host.ingest(0, batch(sequence, 0)), Operation.proceed()))
        .containsExactly(Status.LOG_FULL, Status.SKIPPED);
    host.flush();
    for (int references = 0; references < 512; references++) {
      host.accepted(host.ingest(0, batch(sequence++, 0, 10, 1)));
    }
    host.refuses(Status.NO_MEMORY, host.ingest(0, batch(sequence, 0, 10, 1)));
    host.flush();
    assertThat(host.verified()).isEmpty();
  }

  @Test
  void aConsumerJoinsAtACheckpointOfTheMostSources() throws Exception {
    String[] names = IntStream.range(0, 4096).mapToObj(i -> "bed-" + i).toArray(String[]::new);
    SignedQuery query = new SignedQuery(tee, SUM, 1, Duration.ZERO, names);
    ManualWorker host = merger(query, 1);
    host.feed(0, batch(1, 0, 10, 1));
    host.flush();
    host.sent.clear();
    host.accepted(Operation.checkpoint());
    host.refuses(Status.OUT_OF_ORDER, host.ingest(0, batch(2, 1000, 20, 2)));
    host.flush();
    assertThat(host.sent).hasSizeGreaterThan(1);
    host.feed(0, batch(2, 1000, 20, 2));
    host.release(END);

    assertThat(host.verified())
        .singleElement()
        .asString()
        .startsWith("0: COMPLETE [[3]] without [");
  }

  @Test
  void aSnapshotLoadsOnlyWholeInOrderAndIntoTheWorkerThatSavedIt() throws Exception {
    String[] names = IntStream.range(0, 4096).mapToObj(i -> "bed-" + i).toArray(String[]::new);
    SignedQuery query = new SignedQuery(tee, SUM, 1, Duration.ZERO, names);
    ManualWorker host = merger(query, 1);
    host.feed(0, batch(1, 0, 10, 1));
    List<byte[]> chunks = host.save();
    List<byte[]> ofAnother = host.save();
    assertThat(chunks).hasSizeGreaterThan(2);

    merger(query, 1).refuses(Status.NOT_AUTHENTIC, Operation.load(chunks.get(1)));
    merger(query, 2).refuses(Status.NOT_AUTHENTIC, Operation.load(chunks.get(0)));
    new ManualWorker(device, query, 1, 2, host.run)
        .refuses(Status.NOT_AUTHENTIC, Operation.load(merger(query, 2).save().get(0)));
    for (byte[] second : List.of(chunks.get(0), chunks.get(2), ofAnother.get(1))) {
      try (ManualWorker loading = merger(query, 1)) {
        loading.accepted(Operation.load(chunks.get(0)));
        loading.refuses(Status.OUT_OF_ORDER, loading.ingest(0, batch(2, 1000, 20, 2)));
        loading.refuses(Status.NOT_AUTHENTIC, Operation.load(second));
        loading.refuses(Status.OUT_OF_ORDER, Operation.output());
      }
    }

    ManualWorker loaded = merger(query, 1);
    loaded.load(chunks);
    loaded.feed(0, batch(2, 1000, 20, 2));
    loaded.release(END);
    assertThat(loaded.verified())
        .singleElement()
        .asString()
        .startsWith("0: COMPLETE [[3]] without [");
  }

  @Test
  void noSnapshotHoldsAnotherWorkersPartial() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    ManualWorker merger = merger(query, 2);
    ManualWorker other = new ManualWorker(device, query, 1, 2, merger.run);
    other.feed(1, batch(1, 1000, 10, 2));
    other.release(END);
    byte[] earlier = merger(query, 2).save().get(0);
    merger.accepted(Operation.importPartial(other.sent.get(0)));

    merger.refuses(Status.OUT_OF_ORDER, Operation.save());
    merger.refuses(Status.OUT_OF_ORDER, Operation.load(earlier));
  }

  @Test
  void anotherWorkerThatGivesUpEarlyEndsNoWindow() throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    query.memberships.set(
        0, query.changeSources(System.currentTimeMillis() / 1000 * 1000 + 3_600_000, "a", "b"));
    ManualWorker merger = merger(query, 2);
    ManualWorker other = new ManualWorker(device, query, 1, 2, merger.run);
    other.finish(other.accepted(Operation.giveUp(END)).closed());
    merger.accepted(Operation.importPartial(other.sent.get(0)));

    merger.refuses(Status.TOO_EARLY, Operation.giveUp(END));
  }

  @Test
  void aBatchWhoseColumnsDoNotFitTheManifestIsUnusable() throws Exception {
    String sql =
        "CREATE STREAM s (ts TIMESTAMP, id VARCHAR(2), v DECIMAL(5,1))"
            + " WITH (topic = 'ward/+', time = 'ts');"
            + " SELECT id, v FROM s GROUP BY TUMBLINGWINDOW(ss, 1);";
    ManualWorker host = merger(new SignedQuery(tee, sql, "a"), 1);
    byte[] time = column("ts", 4, 0, 10, new byte[4]);
    byte[] id = column("id", 5, 0, 0, new byte[] {'a', 'b', 0});
    byte[] value = column("v", 3, 1, 7, new byte[4]);

    assertThat(isUnusable(host, 1, value, column("extra", 1, 0, 0, new byte[4]), id, time))
        .isFalse();
    assertThat(isUnusable(host, 2, time, id)).isTrue();
    assertThat(isUnusable(host, 3, time, id, value, value)).isTrue();
    assertThat(isUnusable(host, 4, time, id, column("v", 3, 2, 7, new byte[4]))).isTrue();
    assertThat(isUnusable(host, 5, time, id, column("v", 3, 1, 7, new byte[3]))).isTrue();
    assertThat(isUnusable(host, 6, time, column("id", 5, 0, 0, new byte[] {'a', 'b', 'c'}), value))
        .isTrue();
    assertThat(isUnusable(host, 7, column("ts", 4, 0, END, new byte[4]), id, value)).isTrue();
  }

  private static byte[] column(String name, int type, int scale, long base, byte[] value) {
    return new WireWriter()
        .text8(name)
        .u8(type)
        .u8(scale)
        .u8(value.length)
        .i64(base)
        .bytes(value)
        .toByteArray();
  }

  private static boolean isUnusable(ManualWorker host, long sequence, byte[]... columns)
      throws Exception {
    WireWriter batch = new WireWriter().bytes(Readings.VERSION_1).bytes(new byte[16]).u64(sequence);
    batch.u64(0).u64(0).u16(1).u8(columns.length);
    Arrays.stream(columns).forEach(batch::bytes);
    byte[] envelope = host.relay.seal("a", Readings.TOPIC, batch.toByteArray(), Instant.now());
    return host.accepted(Operation.ingest(0, Hint.NONE, Readings.TOPIC, envelope))
        .ingested()
        .unusable();
  }

  private ManualWorker merger(SignedQuery query, int workers) throws Exception {
    return new ManualWorker(device, query, 0, workers, new byte[Operation.RUN_ID_SIZE]);
  }
}
