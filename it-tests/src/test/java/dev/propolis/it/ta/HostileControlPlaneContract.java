package dev.propolis.it.ta;

import static dev.propolis.it.ta.Readings.END;
import static dev.propolis.it.ta.Readings.SUM;
import static dev.propolis.it.ta.Readings.TOPIC;
import static dev.propolis.it.ta.Readings.batch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.ViolationException.Kind;
import dev.propolis.query.internal.manifest.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Each trick of a control plane is refused by the stream TA or named by the verifier. After a
 * refusal the run goes on, and its results show that nothing changed.
 */
@ExtendWith(TeeExtension.class)
class HostileControlPlaneContract {
  @Test
  void aBatchCountsOnceAndOnlyForItsOwnSource(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a", "b"))) {
      host.feed(0, batch(1, 0, 10, 1));
      host.feed(0, batch(2, 1000, 20, 2));
      host.refuses(Status.REPEATED, host.ingest(0, batch(2, 1000, 20, 2)));
      host.refuses(Status.REPEATED, host.ingest(0, batch(1, 0, 10, 1)));

      byte[] payload = batch(1, 1000, 30, 100).encode();
      byte[] ofA = host.relay.seal("a", TOPIC, payload, Instant.now());
      byte[] ofB = host.relay.seal("b", TOPIC, payload, Instant.now());
      byte[] elsewhere = host.relay.seal("b", "lab/3", payload, Instant.now());
      byte[] junk = host.relay.seal("b", TOPIC, new byte[60], Instant.now());
      host.refuses(Status.NOT_A_SOURCE, Operation.ingest(1, Hint.NONE, TOPIC, ofA));
      host.refuses(Status.NOT_A_SOURCE, Operation.ingest(2, Hint.NONE, TOPIC, ofB));
      host.refuses(Status.NOT_A_SOURCE, Operation.ingest(1, Hint.NONE, "lab/3", elsewhere));
      host.refuses(Status.NOT_AUTHENTIC, Operation.ingest(1, Hint.NONE, TOPIC, elsewhere));
      host.refuses(Status.NOT_A_BATCH, Operation.ingest(1, Hint.NONE, TOPIC, junk));
      host.refuses(Status.REPEATED, Operation.ingest(1, Hint.NONE, TOPIC, junk));
      ofB[ofB.length - 20] ^= 1;
      host.refuses(Status.NOT_AUTHENTIC, Operation.ingest(1, Hint.NONE, TOPIC, ofB));

      host.feed(1, batch(1, 1000, 30, 4, 40, 13));
      host.release(END);

      assertThat(host.verified())
          .containsExactly("0: COMPLETE [[7]], b: 1 message that cannot be read");
    }
  }

  @Test
  void aWillAndAMessageThatWasRetainedBeforeTheDeploymentDoNotCount(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      Instant deployed = SignedQuery.DEPLOYED_AT;
      byte[] poison = batch(1, 1000, 10, 100).encode();

      host.refuses(Status.NOT_LIVE, ingest(host, false, true, Instant.now(), poison));
      host.refuses(Status.NOT_LIVE, ingest(host, true, true, Instant.now(), poison));
      host.refuses(Status.NOT_LIVE, ingest(host, false, true, Instant.now(), new byte[60]));
      host.refuses(Status.NOT_LIVE, ingest(host, true, false, deployed.minusMillis(1), poison));
      host.feed(ingest(host, true, false, deployed, batch(1, 0, 10, 1).encode()));
      host.feed(0, batch(2, 1000));
      host.release(END);

      assertThat(host.verified()).containsExactly("0: COMPLETE [[1]]");
    }
  }

  @Test
  void onlyItsSealedSizeMakesAMessageTooLarge(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      byte[] good =
          host.relay.seal(
              "a",
              TOPIC,
              batch(1, 1000, HiddenValuesContract.events(1000, 10, 1, 0)).encode(),
              Instant.now());
      byte[] large =
          host.relay.seal(
              "a", TOPIC, new byte[Content.MAX_QUERIED_PAYLOAD_SIZE + 1], Instant.now());
      byte[] head = Envelope.parse(good, Leg.DOWN).head();
      byte[] altered = good.clone();
      altered[altered.length - 100] ^= 1;

      for (byte[] tampered :
          List.of(
              head,
              altered,
              Arrays.copyOf(good, good.length - 1),
              Arrays.copyOf(good, 300_000),
              Envelope.parse(large, Leg.DOWN).withHead(head))) {
        host.refuses(Status.NOT_AUTHENTIC, Operation.ingest(0, Hint.NONE, TOPIC, tampered));
      }
      host.feed(Operation.ingest(0, Hint.NONE, TOPIC, good));
      host.refuses(
          Status.NOT_A_BATCH,
          Operation.ingest(0, Hint.NONE, TOPIC, Envelope.parse(large, Leg.DOWN).head()));
      host.refuses(Status.REPEATED, Operation.ingest(0, Hint.NONE, TOPIC, large));
      host.release(END);
      // A batch whose body is withheld is missed like any other.
      byte[] withheld =
          host.relay.seal(
              "a",
              TOPIC,
              batch(2, 1000, HiddenValuesContract.events(1000, 1010, 1, 0)).encode(),
              Instant.now());
      host.refuses(
          Status.NOT_AUTHENTIC,
          Operation.ingest(0, Hint.NONE, TOPIC, Envelope.parse(withheld, Leg.DOWN).head()));
      host.feed(0, batch(3, 2000).after(1011));
      host.release(END);

      assertThat(host.verified())
          .containsExactly(
              "0: COMPLETE [[1000]], a: 1 message that cannot be read",
              "1: INCOMPLETE without [a]");
    }
  }

  @Test
  void aSkippedBatchOrAChangeOfRunLeavesItsWindowsWithoutValues(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      host.feed(0, batch(1, 1000, 10, 1, 1010, 2));
      host.feed(0, batch(3, 3000, 1020, 4, 2010, 8, 999, 16).after(1500));
      host.refuses(Status.REPEATED, host.ingest(0, batch(2, 1000, 1499, 32)));
      for (int window = 0; window < 3; window++) {
        host.release(END);
      }
      // The new run claims no past, and the old one's last batch is held back.
      host.feed(0, batch(1, 5000, 3500, 64, 4010, 128).inRun(1));
      host.refuses(Status.REPEATED, host.ingest(0, batch(4, 3000, 5010, 256)));
      host.release(END);
      host.release(END);

      assertThat(host.verified())
          .containsExactly(
              "0: COMPLETE [[1]], 1 late",
              "1: INCOMPLETE without [a]",
              "2: COMPLETE [[8]]",
              "3: INCOMPLETE without [a]",
              "4: COMPLETE [[128]]");
    }
  }

  @Test
  void aWindowDoesNotCloseWhileASourceOrASegmentIsHeldBack(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a", "b"))) {
      host.refuses(Status.TOO_EARLY, Operation.close(0));
      host.feed(0, batch(1, END, 10, 1));
      host.refuses(Status.TOO_EARLY, Operation.close(0));
      host.feed(1, batch(1, 999, 20, 2));
      host.refuses(Status.TOO_EARLY, Operation.close(0));

      long batch =
          host.accepted(host.ingest(1, batch(2, 9000, 999, 4, 5000, 8).enlarged())).reference();
      host.refuses(Status.UNFINISHED, Operation.close(0));
      long segment = host.cut(batch);
      host.refuses(Status.UNFINISHED, Operation.close(0));
      host.refuses(Status.UNFINISHED, Operation.checkpoint());
      host.fold(segment);
      host.release(END);
      // A run of empty windows stops at the uncut segment, and then at the watermark.
      host.release(END);
      host.refuses(Status.UNFINISHED, Operation.close(END));
      host.fold(host.cut(batch));
      host.release(END);
      host.release(END);
      host.refuses(Status.TOO_EARLY, Operation.close(END));

      assertThat(host.verified())
          .containsExactly(
              "0: COMPLETE [[7]]",
              "1: COMPLETE [[null]]",
              "2: COMPLETE [[null]]",
              "3: COMPLETE [[null]]",
              "4: COMPLETE [[null]]",
              "5: COMPLETE [[8]]",
              "6: COMPLETE [[null]]",
              "7: COMPLETE [[null]]",
              "8: COMPLETE [[null]]");
    }
  }

  @Test
  void onlyTheManifestsStepsRunAndOnlyTheLastLeaves(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      int filter = 1;
      int fold = host.program.nodesOf(Step.Phase.FOLD).get(0);
      int last = host.program.nodes() - 1;
      long batch =
          host.accepted(host.ingest(0, batch(1, 2000, 10, 1, 20, 13, 1010, 2).enlarged()))
              .reference();
      long first = host.cut(batch);

      for (long invented : new long[] {0, 1, first + 1, first ^ Long.MIN_VALUE}) {
        host.refuses(Status.UNKNOWN_REFERENCE, Operation.run(filter, Hint.NONE, invented));
      }
      host.refuses(Status.UNKNOWN_REFERENCE, Operation.run(filter, Hint.after(first + 1), first));
      for (int node : new int[] {0, fold, last, last + 1, 255}) {
        host.refuses(Status.NOT_IN_MANIFEST, Operation.run(node, Hint.NONE, first));
      }
      host.refuses(Status.NOT_IN_MANIFEST, Operation.run(filter, Hint.NONE, batch));
      host.refuses(Status.NOT_IN_MANIFEST, Operation.segment(first, Hint.NONE));
      host.refuses(Status.NOT_IN_MANIFEST, Operation.result(batch));
      host.refuses(Status.NOT_IN_MANIFEST, Operation.result(first));
      assertThat(host.ta.call(List.of(Operation.usage(), Operation.run(filter, Hint.NONE, 1))))
          .extracting(Answer::status)
          .containsExactly(Status.OK, Status.SKIPPED);
      host.fold(first);
      host.refuses(Status.UNKNOWN_REFERENCE, Operation.run(filter, Hint.NONE, first));

      long second = host.cut(batch);
      Answer.Closed closed = host.accepted(Operation.close(END)).closed();
      host.refuses(Status.NOT_IN_MANIFEST, Operation.result(closed.folds().get(0)));
      // Another window's events get neither into this one's steps nor ahead of its result.
      host.refuses(Status.NOT_IN_MANIFEST, Operation.run(last, Hint.NONE, second));
      host.fold(second);
      host.refuses(Status.OUT_OF_ORDER, Operation.close(END));
      host.refuses(Status.OUT_OF_ORDER, Operation.checkpoint());
      host.finish(closed);
      host.refuses(Status.OUT_OF_ORDER, Operation.abandon(0));
      host.refuses(Status.OUT_OF_ORDER, Operation.close(0));
      host.release(END);

      assertThat(host.verified()).containsExactly("0: COMPLETE [[1]]", "1: COMPLETE [[2]]");
    }
  }

  @Test
  void aSmallSegmentGoesThroughEachOfItsStepsOnceAndLeavesNothingToHoldBack(Tee tee)
      throws Exception {
    String twoBranches =
        Readings.STREAM
            + "SELECT COUNT(*) AS n, MEDIAN(v) AS middle FROM s WHERE v <> 13 GROUP BY TUMBLINGWINDOW(ss, 1);";
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, twoBranches, "a"))) {
      List<Answer> answers =
          host.ta.call(
              List.of(
                  host.ingest(0, batch(1, 1000, 10, 1, 20, 13, 30, 5, 40, 2)),
                  Operation.segment(1, Hint.NONE),
                  Operation.run(1, Hint.NONE, 2),
                  Operation.segment(1, Hint.NONE)));

      assertThat(answers)
          .extracting(Answer::status)
          .containsExactly(Status.OK, Status.OK, Status.SKIPPED, Status.UNKNOWN_REFERENCE);
      assertThat(answers.get(1).segment()).isEqualTo(new Answer.Segment(0, 0, END, true));
      host.release(END);
      assertThat(host.verified()).containsExactly("0: COMPLETE [[3, 2.0]]");
    }
  }

  @Test
  void aUArrayWithTwoConsumersGoesThroughEachOnce(Tee tee) throws Exception {
    String twoBranches =
        Readings.STREAM
            + "SELECT COUNT(*) AS n, MEDIAN(v) AS middle FROM s GROUP BY TUMBLINGWINDOW(ss, 1);";
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, twoBranches, "a"))) {
      List<Integer> consumers = host.program.consumers(0);
      assertThat(consumers).hasSize(2);
      long segment =
          host.cut(host.accepted(host.ingest(0, batch(1, 1000, 10, 1).enlarged())).reference());

      host.accepted(Operation.run(consumers.get(1), Hint.NONE, segment));
      host.refuses(Status.NOT_IN_MANIFEST, Operation.run(consumers.get(1), Hint.NONE, segment));
      host.refuses(Status.UNFINISHED, Operation.close(0));
    }
  }

  @Test
  void aSourceIsLeftOutOnlyWholeAndNamedAndDownToTheMinimum(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, 2, Duration.ofSeconds(1), "a", "b", "c");
    try (ManualWorker host = new ManualWorker(tee, query)) {
      host.feed(2, batch(1, 0, 10, 100));
      host.feed(0, batch(1, 2000, 10, 1, 1010, 1));
      host.feed(1, batch(1, 1999, 10, 2, 1010, 2));
      host.refuses(Status.TOO_EARLY, Operation.close(END));
      host.feed(1, batch(2, 2000));
      host.release(END);

      host.feed(2, batch(2, 2000, 1010, 100, 2010, 100));
      host.release(END);
      host.feed(0, batch(2, 4000, 2010, 1, 3010, 1));
      host.feed(2, batch(4, 4000, 2020, 100, 3010, 100).after(3001));
      host.feed(1, batch(3, 3000, 2010, 2));
      host.feed(1, batch(5, 4000, 3010, 2).after(3005));
      host.release(END);
      host.release(END);

      assertThat(host.verified())
          .containsExactly(
              "0: COMPLETE [[3]] without [c]",
              "1: COMPLETE [[103]]",
              "2: COMPLETE [[3]] without [c]",
              "3: INCOMPLETE without [b, c]");
    }
  }

  @Test
  void sourcesChangeOnlyByEachSignedVersionInTurn(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a", "b");
    SignedQuery other = new SignedQuery(tee, SUM + " ", "a");
    try (ManualWorker host = new ManualWorker(tee, query)) {
      byte[] joined = query.changeSources(1000, "a", "b", "c");
      byte[] left = query.changeSources(2000, "a", "c");
      byte[] forged = joined.clone();
      forged[forged.length - 65] = 'x';
      host.refuses(Status.BAD_SIGNATURE, Operation.membership(forged));
      host.refuses(Status.WRONG_QUERY, Operation.membership(other.changeSources(0, "a")));
      host.refuses(Status.OUT_OF_ORDER, Operation.membership(left));
      host.accepted(Operation.membership(joined));
      host.accepted(Operation.membership(left));
      host.refuses(Status.OUT_OF_ORDER, Operation.membership(joined));

      host.feed(0, batch(1, 3000, 10, 1, 1010, 1, 2010, 1));
      host.feed(1, batch(1, 1000, 10, 2, 1010, 2, 2010, 2));
      host.release(END);
      host.refuses(Status.TOO_EARLY, Operation.close(END));
      host.feed(2, batch(1, 3000, 10, 4, 1010, 4, 2010, 4));
      host.release(END);
      host.release(END);
      host.refuses(Status.NOT_A_SOURCE, host.ingest(1, batch(2, 3000)));

      assertThat(host.verified())
          .containsExactly("0: COMPLETE [[3]]", "1: INCOMPLETE without [b]", "2: COMPLETE [[5]]");
    }
  }

  @Test
  void anEditedOrCutLogADelayAndAMisleadingHintAreNamed(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SUM, "a");
    try (ManualWorker host = new ManualWorker(tee, query)) {
      host.flush();
      host.feed(0, batch(1, 1000, 10, 1));
      host.flush();
      Thread.sleep(50);
      host.release(END);
      List<byte[]> honest = List.copyOf(host.sent);
      assertThat(host.verified()).containsExactly("0: COMPLETE [[1]]");

      byte[] edited = honest.get(1).clone();
      edited[edited.length - 70] ^= 1;
      assertNamed(Kind.FORGED, query.verifier(), List.of(honest.get(0), edited));
      assertNamed(Kind.BROKEN_LOG, query.verifier(), List.of(honest.get(0), honest.get(2)));
      assertNamed(Kind.DELAYED, query.consumer().maxDelay(Duration.ofMillis(40)).build(), honest);
      ResultVerifier cutShort = query.verifier();
      ManualWorker.verify(cutShort, honest);
      assertThat(assertThrows(ViolationException.class, cutShort::checkWhole).kind())
          .isEqualTo(Kind.BROKEN_LOG);

      long batch =
          host.accepted(host.ingest(0, batch(2, 1000, 1010, 1, 2010, 1).enlarged())).reference();
      long first = host.cut(batch);
      host.fold(host.accepted(Operation.segment(batch, Hint.after(first))).reference());
      host.fold(first);
      host.flush();
      assertNamed(Kind.MISLEADING_HINT, query.verifier(), host.sent);
    }
  }

  @Test
  void envelopesOpenUnderTheLastFourHellosOnly(Tee tee) throws Exception {
    try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, SUM, "a"))) {
      for (int renewals = 0; renewals < 3; renewals++) {
        host.hello();
      }
      host.feed(0, batch(1, 0, 10, 1));
      ThrowawayRoot.Link newest = host.hello();
      host.refuses(Status.UNKNOWN_KEY, host.ingest(0, batch(2, 1000, 10, 2)));
      host.relay = newest;
      host.feed(0, batch(2, 1000, 10, 2));
      host.release(END);
      assertThat(host.verified()).containsExactly("0: COMPLETE [[3]]");
    }
  }

  static void assertNamed(Kind kind, ResultVerifier verifier, List<byte[]> messages) {
    ViolationException violation =
        assertThrows(ViolationException.class, () -> ManualWorker.verify(verifier, messages));
    assertThat(violation.kind()).as(violation.getMessage()).isEqualTo(kind);
  }

  private static Operation ingest(
      ManualWorker host, boolean retain, boolean will, Instant sentAt, byte[] payload)
      throws FormatException {
    Provenance provenance =
        new Provenance(
            retain, will, false, "a", Bytes.copyOf(new byte[Provenance.RUN_SIZE]), 1, sentAt, null);
    return Operation.ingest(0, Hint.NONE, TOPIC, host.relay.seal(TOPIC, provenance, payload));
  }
}
