package dev.propolis.it.ta;

import static dev.propolis.it.ta.HostileControlPlaneContract.assertNamed;
import static dev.propolis.it.ta.Readings.END;
import static dev.propolis.it.ta.Readings.SUM;
import static dev.propolis.it.ta.Readings.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.query.ViolationException.Kind;
import dev.propolis.tee.TeeContext;
import java.time.Duration;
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

  private ManualWorker merger(SignedQuery query, int workers) throws Exception {
    return new ManualWorker(device, query, 0, workers, new byte[Operation.RUN_ID_SIZE]);
  }
}
