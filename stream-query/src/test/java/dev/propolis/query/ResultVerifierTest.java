package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.BROKEN_LOG;
import static dev.propolis.query.ViolationException.Kind.DELAYED;
import static dev.propolis.query.ViolationException.Kind.FORGED;
import static dev.propolis.query.ViolationException.Kind.MISLEADING_HINT;
import static dev.propolis.query.ViolationException.Kind.SILENT;
import static dev.propolis.query.ViolationException.Kind.STALE_MEMBERSHIP;
import static dev.propolis.query.ViolationException.Kind.WRONG_DATAFLOW;
import static dev.propolis.query.ViolationException.Kind.WRONG_INPUT;
import static dev.propolis.query.ViolationException.Kind.WRONG_RESULT;
import static dev.propolis.query.ViolationException.Kind.WRONG_WINDOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.ViolationException.Kind;
import dev.propolis.query.WindowResult.Status;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The verifier alone, against logs that a TA without checks of its own would sign. */
class ResultVerifierTest {
  /** Listing 1 of the StreamBox-TZ paper, with a filter for its sort, and then the next window. */
  private static final String LISTING =
      """
      0 START workers=1 version=1
      1 GAP source=0
      1 INGRESS sequence=1 flags=1 segments=2 reach=2 -> F0
      5 SEGMENT input=F0 window=0 -> F1
      10 RUN1 input=F1 -> F3
      11 RUN2 input=F3
      15 INGRESS sequence=2 watermark=100 reach=2
      25 CLOSE window=0 outputs=1 -> F5
      28 SEGMENT input=F0 window=1 -> F6
      30 EGRESS window=0 input=F5
      30 SEND row=42
      31 RUN1 input=F6 -> F7
      32 RUN2 input=F7
      33 CHECKPOINT workers=1 version=1 next=1 sources=1 windows=1
      33 SOURCE until=281474976710656 sequence=2 watermark=100 reach=2
      33 WINDOW window=1
      34 SEND
      40 INGRESS sequence=3 watermark=500 reach=2 late=3
      41 CLOSE window=1 outputs=1 -> F8
      42 EGRESS window=1 input=F8
      42 SEND row=7 late=3
      43 CLOSE window=2 more_windows=2
      44 EGRESS window=2 more_windows=2
      44 SEND
      """;

  private static final String FIRST_SEGMENT =
      "5 SEGMENT input=F0 window=0 -> F1\n10 RUN1 input=F1 -> F3\n11 RUN2 input=F3";

  /** Source 1 is on worker 1. */
  private static final String TWO_WORKERS =
      """
      0 START workers=2 version=1
      1/0 START workers=2 version=1
      1 GAP source=0
      1 INGRESS source=0 sequence=1 flags=1 watermark=150
      1/2 GAP source=1
      1/2 INGRESS source=1 sequence=1 flags=1 watermark=100 segments=1 reach=1 -> B
      1/3 SEGMENT input=B -> S
      1/4 RUN1 input=S -> F
      1/5 RUN2 input=F
      1/6 CLOSE window=0
      1/7 EGRESS window=0
      8 IMPORT worker=1 window=0
      9 CLOSE window=0 outputs=1 -> R
      10 EGRESS window=0 input=R
      10 SEND row=5
      """;

  private ForgedRun run;

  @BeforeEach
  void deploy() throws Exception {
    run = new ForgedRun(0, "a");
  }

  @Test
  void findsTheDelayOfFifteenInThePapersListing() throws Exception {
    List<WindowResult> results = verify(LISTING);

    assertThat(results.get(0).outputDelay()).isEqualTo(Duration.ofMillis(15));
    assertThat(results.get(0).watermarkSentAt()).contains(ForgedRun.START.plusMillis(15));
    assertThat(results).map(WindowResult::windows).containsExactly(1L, 1L, 3L);
    assertThat(results).map(WindowResult::lateEvents).containsExactly(0L, 3L, 0L);
    assertThat(results)
        .flatMap(WindowResult::rows)
        .map(WindowResult.Row::values)
        .containsExactly(List.of(42L), List.of(7L));
  }

  @Test
  void aSmallSegmentNeedsNoRecordsOfItsSteps() throws Exception {
    List<WindowResult> results =
        verify(LISTING.replace(FIRST_SEGMENT, "5 SMALL_SEGMENT input=F0 window=0"));

    assertThat(results.get(0).rows()).map(WindowResult.Row::values).containsExactly(List.of(42L));
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(
            "a skipped batch",
            WRONG_INPUT,
            "may be missing",
            "INGRESS sequence=2",
            "INGRESS sequence=3"),
        arguments(
            "a repeated batch",
            WRONG_INPUT,
            "follows its batch",
            "INGRESS sequence=2",
            "INGRESS sequence=1"),
        arguments(
            "a first batch whose past is ignored",
            WRONG_INPUT,
            "may be missing",
            "1 GAP source=0",
            ""),
        arguments(
            "a stranger's batch",
            WRONG_INPUT,
            "not its source",
            "15 INGRESS",
            "15 INGRESS source=9"),
        arguments(
            "a reach that shrinks",
            WRONG_INPUT,
            "impossible",
            "100 reach=2\n25",
            "100 reach=1\n25"),
        arguments(
            "a gap passed off as complete",
            WRONG_RESULT,
            "closes with a status",
            "GAP source=0",
            "GAP source=0 horizon=1"),
        arguments(
            "a failure without a cause",
            WRONG_RESULT,
            "closes with a status",
            "window=2 more_windows=2",
            "window=2 more_windows=2 status=2"),
        arguments(
            "a segment that is never folded",
            WRONG_DATAFLOW,
            "before uArray 3 is consumed",
            "11 RUN2 input=F3",
            ""),
        arguments(
            "a batch that is never cut",
            WRONG_DATAFLOW,
            "before uArray 1 is consumed",
            FIRST_SEGMENT,
            ""),
        arguments(
            "a small segment of the wrong window",
            WRONG_WINDOW,
            "no events for window 2",
            FIRST_SEGMENT,
            "5 SMALL_SEGMENT input=F0 window=2"),
        arguments(
            "a small segment of a failed window",
            WRONG_DATAFLOW,
            "after it has failed",
            FIRST_SEGMENT,
            "4 FAIL window=0 status=4\n5 SMALL_SEGMENT input=F0 window=0"),
        arguments(
            "a small segment folded twice",
            WRONG_WINDOW,
            "no events for window 0",
            FIRST_SEGMENT,
            "5 SMALL_SEGMENT input=F0 window=0\n6 SMALL_SEGMENT input=F0 window=0"),
        arguments(
            "a small segment passed off as none",
            WRONG_DATAFLOW,
            "must run its steps",
            FIRST_SEGMENT
                + "\n15 INGRESS sequence=2 watermark=100 reach=2\n25 CLOSE window=0 outputs=1",
            "5 SMALL_SEGMENT input=F0 window=0\n15 INGRESS sequence=2 watermark=100 reach=2\n25 CLOSE window=0"),
        arguments(
            "a segment folded twice",
            WRONG_DATAFLOW,
            "is retired",
            "11 RUN2 input=F3",
            "11 RUN2 input=F3\n12 RUN2 input=F3"),
        arguments(
            "a skipped filter",
            WRONG_DATAFLOW,
            "may not consume",
            "10 RUN1 input=F1 -> F3\n11 RUN2 input=F3",
            "11 RUN2 input=F1"),
        arguments(
            "a step on a whole batch",
            WRONG_DATAFLOW,
            "may not consume",
            "RUN1 input=F1",
            "RUN1 input=F0"),
        arguments(
            "a step outside the manifest",
            WRONG_DATAFLOW,
            "not in the manifest",
            "10 RUN1",
            "10 RUN7"),
        arguments(
            "a second input",
            WRONG_DATAFLOW,
            "second input",
            "RUN1 input=F1",
            "RUN1 input=F1 second_input=F0"),
        arguments(
            "an invented reference",
            WRONG_DATAFLOW,
            "never made",
            "RUN1 input=F1",
            "RUN1 input=99"),
        arguments(
            "a segment cut again",
            WRONG_DATAFLOW,
            "is no batch",
            "10 RUN1 input=F1",
            "10 SEGMENT input=F1"),
        arguments(
            "an exported intermediate",
            WRONG_DATAFLOW,
            "not the last step's",
            "EGRESS window=0 input=F5",
            "EGRESS window=0 input=F6"),
        arguments(
            "events passed off as none",
            WRONG_DATAFLOW,
            "must run its steps",
            "CLOSE window=0 outputs=1",
            "CLOSE window=0"),
        arguments(
            "a fold too many",
            WRONG_DATAFLOW,
            "of its 1 folds",
            "CLOSE window=0 outputs=1",
            "CLOSE window=0 outputs=2"),
        arguments(
            "the wrong window",
            WRONG_WINDOW,
            "no events for window 2",
            "input=F0 window=1",
            "input=F0 window=2"),
        arguments(
            "a segment for a closed window",
            WRONG_WINDOW,
            "no events for window 0",
            "input=F0 window=1",
            "input=F0 window=0"),
        arguments(
            "an early close",
            WRONG_WINDOW,
            "it waits for a",
            "sequence=2 watermark=100",
            "sequence=2 watermark=99"),
        arguments(
            "a run of windows beyond the watermark",
            WRONG_WINDOW,
            "not empty and alike",
            "more_windows=2",
            "more_windows=3"),
        arguments(
            "a window with events in an empty run",
            WRONG_WINDOW,
            "not empty and alike",
            "41 CLOSE window=1",
            "41 CLOSE more_windows=1 window=1"),
        arguments(
            "a skipped window",
            WRONG_WINDOW,
            "when 2 is next",
            "window=2 more_windows=2",
            "window=3 more_windows=1"),
        arguments(
            "a withheld result",
            WRONG_WINDOW,
            "gives no result",
            "42 EGRESS window=1 input=F8\n42 SEND row=7 late=3",
            ""),
        arguments(
            "the egress of another window",
            WRONG_WINDOW,
            "not the one that closed",
            "30 EGRESS window=0",
            "30 EGRESS window=1"),
        arguments(
            "a failure after the result",
            WRONG_WINDOW,
            "fails after",
            "31 RUN1",
            "31 FAIL window=0 status=4\n31 RUN1"),
        arguments(
            "rows of a failed window",
            WRONG_RESULT,
            "does not follow",
            "30 EGRESS window=0 input=F5",
            "29 FAIL status=2\n30 EGRESS window=0"),
        arguments(
            "rows of a window that has failed unseen",
            WRONG_RESULT,
            "other windows",
            "30 EGRESS window=0",
            "30 EGRESS status=2 window=0"),
        arguments(
            "a failure of a window without steps",
            WRONG_RESULT,
            "does not follow",
            "44 EGRESS",
            "44 EGRESS status=2"),
        arguments(
            "an egress that calls a window incomplete",
            WRONG_RESULT,
            "does not follow",
            "30 EGRESS window=0",
            "30 EGRESS status=1 window=0"),
        arguments(
            "a result for another window",
            WRONG_RESULT,
            "other windows",
            "SEND row=42",
            "SEND row=42 window=1"),
        arguments("hidden late events", WRONG_RESULT, "other windows", "row=7 late=3", "row=7"),
        arguments(
            "rows of an empty window", WRONG_RESULT, "other windows", "44 SEND", "44 SEND row=1"),
        arguments(
            "a result without an egress",
            WRONG_RESULT,
            "do not go together",
            "34 SEND",
            "34 SEND part=2 window=1 row=1"),
        arguments(
            "an egress without a result",
            WRONG_RESULT,
            "do not go together",
            "30 SEND",
            "30 SEND part=0"),
        arguments(
            "a lost part", WRONG_RESULT, "do not fit", "SEND row=42", "SEND row=42 first_row=1"),
        arguments(
            "rows of another width",
            WRONG_RESULT,
            "do not fit",
            "SEND row=42",
            "SEND row=42 width=2"),
        arguments(
            "a misleading hint",
            MISLEADING_HINT,
            "consumed before it",
            "window=0 -> F1",
            "window=0 after=F0 -> F1"),
        arguments("a cut segment", BROKEN_LOG, "does not follow", "34 SEND", "34 SEND cut=1"),
        arguments(
            "records cut from a segment",
            BROKEN_LOG,
            "does not follow",
            "34 SEND",
            "34 SEND ids=1"),
        arguments("a forked chain", BROKEN_LOG, "does not name", "34 SEND", "34 SEND fork=1"),
        arguments(
            "a log without a start",
            BROKEN_LOG,
            "begin with a start",
            "0 START workers=1 version=1",
            ""),
        arguments(
            "a second start",
            BROKEN_LOG,
            "starts twice",
            "31 RUN1",
            "31 START workers=1 version=1\n31 RUN1"),
        arguments("a clock that is put back", BROKEN_LOG, "backwards", "30 EGRESS", "16 EGRESS"),
        arguments(
            "a false checkpoint",
            BROKEN_LOG,
            "does not follow from",
            "656 sequence=2",
            "656 sequence=7"),
        arguments(
            "a checkpoint without a source",
            WRONG_INPUT,
            "other sources",
            "SOURCE until",
            "SOURCE source=4 until"),
        arguments(
            "an unknown membership",
            STALE_MEMBERSHIP,
            "does not give",
            "START workers=1 version=1",
            "START workers=1 version=2"),
        arguments(
            "a delayed result",
            DELAYED,
            "left 1001 ms after its watermark's arrival",
            "44 EGRESS",
            "1041 EGRESS"),
        arguments(
            "a delayed batch",
            DELAYED,
            "after its watermark was sent",
            "15 INGRESS",
            "15 INGRESS sent_at=-1000"),
        arguments(
            "a result that never comes",
            DELAYED,
            "has no result yet",
            "43 CLOSE window=2 more_windows=2\n44 EGRESS window=2 more_windows=2\n44",
            "1041"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("faults")
  void names(String fault, Kind kind, String detail, String honest, String hostile) {
    assertThat(LISTING).as(fault).contains(honest);
    assertViolation(kind, detail, () -> verify(LISTING.replace(honest, hostile)));
  }

  @Test
  void joinsTheRowsOfSeveralMessages() throws Exception {
    String script =
        LISTING
            .replace("30 EGRESS", "29 SEND part=1 row=41\n30 EGRESS")
            .replace("row=42", "row=42 first_row=1");

    assertThat(verify(script).get(0).rows())
        .map(WindowResult.Row::values)
        .containsExactly(List.of(41L), List.of(42L));
  }

  @Test
  void needsThePartOfEveryWorker() throws Exception {
    run = new ForgedRun(0, "a", "b");

    assertThat(verify(TWO_WORKERS))
        .map(WindowResult::outputDelay)
        .containsExactly(Duration.ofMillis(8));
    assertViolation(
        WRONG_DATAFLOW,
        "without the part of worker 1",
        () -> verify(TWO_WORKERS.replace("8 IMPORT worker=1 window=0", "")));
    assertViolation(
        WRONG_DATAFLOW,
        "has not let it out",
        () -> verify(TWO_WORKERS.replace("1/7 EGRESS window=0", "")));
    assertViolation(
        BROKEN_LOG,
        "their number",
        () -> verify(TWO_WORKERS.replace("1/0 START workers=2", "1/0 START workers=3")));
    assertViolation(SILENT, "worker 1", () -> verify(TWO_WORKERS + "60011 SEND"));
  }

  @Test
  void letsASilentSourceBeLeftOutOnlyOnTheSignedTermsAndByName() throws Exception {
    run = new ForgedRun(1, "a", "b");
    String script = LISTING.substring(0, LISTING.indexOf("31 RUN1"));
    String pastSilence = script.replace("watermark=100", "watermark=150");

    assertThat(verify(pastSilence.replace("row=42", "row=42 without=1")).get(0).leftOut())
        .containsExactly("b");
    assertViolation(WRONG_RESULT, "other windows, sources", () -> verify(pastSilence));
    assertViolation(
        WRONG_WINDOW, "it waits for b", () -> verify(script.replace("row=42", "row=42 without=1")));
  }

  @Test
  void namesASourceThatCountsBothAsLeavingAndAsJoining() throws Exception {
    run.changeSources(0, ForgedRun.START);
    run.changeSources(0, ForgedRun.START, "a");
    String script =
        LISTING.replace(
            "25 CLOSE",
            """
        16 MEMBERSHIP version=2
        17 MEMBERSHIP version=3
        18 GAP source=1
        18 INGRESS source=1 sequence=1 flags=1 watermark=100
        25 CLOSE""");

    assertViolation(WRONG_INPUT, "includes a twice", () -> verify(script));
  }

  @Test
  void aWindowWithMoreSourcesLeftOutThanItCanNameIsIncomplete() throws Exception {
    run =
        new ForgedRun(
            1, IntStream.range(0, 4096).mapToObj(i -> "s%04d".formatted(i)).toArray(String[]::new));
    run.changeSources(
        0,
        ForgedRun.START,
        IntStream.range(0, 4098)
            .filter(i -> i != 1 && i != 2)
            .mapToObj(i -> "s%04d".formatted(i))
            .toArray(String[]::new));
    String script =
        """
        0 START workers=1 version=1
        1 GAP source=1
        1 INGRESS source=1 sequence=1 flags=1 reach=1
        1 GAP source=2
        1 INGRESS source=2 sequence=1 flags=1 reach=1
        2 MEMBERSHIP version=2
        3 GAP source=0
        3 INGRESS source=0 sequence=1 flags=1 watermark=150
        4 CLOSE status=1
        5 EGRESS status=1
        5 SEND version=2 without=4096
        """;

    assertThat(verify(script).get(0).leftOut()).hasSize(4097);
    assertViolation(
        WRONG_RESULT, "closes with a status", () -> verify(script.replace(" status=1", "")));
  }

  @Test
  void givesTheTaTimeToLearnOfANewSourceButNoMore() throws Exception {
    run.changeSources(0, ForgedRun.START.minusMillis(900), "a", "b");
    assertThat(verify(LISTING)).hasSize(3);

    run.changeSources(100, ForgedRun.START.minusSeconds(2), "a", "b", "c");
    assertViolation(STALE_MEMBERSHIP, "though 3 was issued", () -> verify(LISTING));
    assertViolation(
        WRONG_INPUT,
        "membership 3 follows 1",
        () -> verify(LISTING.replace("1 GAP", "1 MEMBERSHIP version=3\n1 GAP")));
  }

  @Test
  void refusesEveryChangedByteAndIsNoneTheWorseForIt() throws Exception {
    ResultVerifier verifier = run.verifier().build();
    byte[] message = run.messages(LISTING).get(0);
    for (int i = 0; i < message.length; i++) {
      byte[] changed = message.clone();
      changed[i] ^= 1;
      assertViolation(FORGED, "", () -> verifier.accept(changed));
    }

    assertThat(verifier.accept(message)).hasSize(1);
    assertThat(verifier.accept(message)).isEmpty();
  }

  @Test
  void refusesWhatAnotherRootOrManifestStandsBehind() throws Exception {
    byte[] root = run.root.verifyingKey().toByteArray();
    byte[] message = run.messages(LISTING).get(0);
    Manifest manifest = Manifest.read(run.manifest);
    byte[] redeployed =
        ManifestSigner.sign(
            run.signer,
            Query.parse(manifest.sql()),
            manifest.deployment(),
            ForgedRun.START.plusSeconds(1));
    byte[] uncertified = run.memberships.get(0).sign(new ForgedRun(0).signer);
    byte[] foreign =
        Membership.first(Manifest.read(redeployed), 0, List.of(List.of("a")), ForgedRun.START)
            .sign(run.signer);

    assertViolation(
        FORGED,
        "not certified",
        () -> ResultVerifier.builder(root, new ForgedRun(0).manifest, after -> List.of()).build());
    assertViolation(
        FORGED,
        "another manifest",
        () ->
            ResultVerifier.builder(root, redeployed, after -> List.of(foreign))
                .build()
                .accept(message));
    assertViolation(
        FORGED,
        "not certified",
        () ->
            ResultVerifier.builder(root, run.manifest, after -> List.of(uncertified))
                .build()
                .accept(message));
    assertViolation(
        FORGED,
        "another manifest",
        () ->
            ResultVerifier.builder(root, run.manifest, after -> List.of(foreign))
                .build()
                .accept(message));
  }

  @Test
  void refusesAManifestOrMembershipWithAnyByteChanged() throws Exception {
    Verified<Manifest> manifest = Manifest.verify(run.manifest, run.root.verifyingKey());
    for (byte[] signed : List.of(run.manifest, run.memberships.get(0).sign(run.signer))) {
      for (int i = 0; i < signed.length; i++) {
        byte[] changed = signed.clone();
        changed[i] ^= 1;
        assertThatThrownBy(
                () -> {
                  if (signed[2] == 'Q') {
                    Manifest.verify(changed, run.root.verifyingKey());
                  } else {
                    Membership.verify(changed, run.root.verifyingKey(), manifest);
                  }
                })
            .isInstanceOfAny(FormatException.class, NotAuthenticException.class);
      }
    }
  }

  @Test
  void namesADroppedMessageAndReportsTheWindowsThatItCosts() throws Exception {
    List<byte[]> messages =
        run.messages(
            LISTING
                + """
        50 SEND
        51 CHECKPOINT workers=1 version=1 next=5 sources=1
        51 SOURCE until=281474976710656 sequence=3 watermark=500 reach=2
        52 INGRESS sequence=4 watermark=600 reach=2
        53 CLOSE window=5
        54 EGRESS window=5
        54 SEND
        """);
    ResultVerifier verifier = run.verifier().build();
    verifier.accept(messages.get(0));

    assertViolation(
        BROKEN_LOG, "message 4 follows message 1", () -> verifier.accept(messages.get(3)));
    assertThat(accept(verifier, messages.subList(4, 6)))
        .map(result -> result.status() + " " + result.windows())
        .containsExactly("MISSING 4", "COMPLETE 1");
  }

  @Test
  void givesNoWindowTwiceAndTakesNothingFromAnEndedRun() throws Exception {
    List<byte[]> earlier = run.messages(LISTING);
    ResultVerifier verifier = run.verifier().build();
    verifier.accept(earlier.get(0));

    assertThat(accept(verifier, run.messages(LISTING)))
        .map(result -> result.start().toEpochMilli())
        .containsExactly(100L, 200L);
    assertViolation(BROKEN_LOG, "has ended", () -> verifier.accept(earlier.get(1)));
  }

  @Test
  void refusesAnOlderRunAndGoesOnWithThePresentOne() throws Exception {
    List<byte[]> present = run.messages(LISTING.replaceAll("(?m)^(?=[0-9]{2} )", "50"));
    ResultVerifier verifier = run.verifier().maxDelay(Duration.ofMillis(4990)).build();
    byte[] old = run.messages("0 START workers=1 version=1\n0 SEND").get(0);
    verifier.accept(present.get(0));

    assertViolation(BROKEN_LOG, "older run", () -> verifier.accept(old));
    assertThat(accept(verifier, present.subList(1, 4))).hasSize(2);
  }

  @Test
  void reportsWindowsLostBeforeItsFirstResult() throws Exception {
    ResultVerifier verifier = run.verifier().build();
    accept(verifier, run.messages("0 START workers=1 version=1\n0 SEND"));
    ResultVerifier resumed = run.verifier().build();
    resumed.resume(verifier.state());

    assertThat(accept(resumed, run.messages(LISTING).subList(1, 3)))
        .map(result -> result.start().toEpochMilli() + " " + result.status())
        .containsExactly("0 MISSING", "100 COMPLETE");
  }

  @Test
  void aMovingAverageDoesNotPassFromOneRunToAnotherUnnoticed() throws Exception {
    run = new ForgedRun(ForgedRun.SQL.replace("SELECT v", "SELECT v, EWMA(SUM(v), 0.5)"), 0, "a");
    String script =
        """
        0 START workers=1 version=1
        1 GAP source=0
        1 INGRESS sequence=1 flags=1 watermark=400
        2 CLOSE window=0
        2 EGRESS window=0
        2 SEND width=2
        3 CLOSE window=1 more_windows=2
        3 EGRESS window=1 more_windows=2
        3 SEND width=2
        """;
    // Its first window is without values, so its averages begin a window later.
    List<byte[]> other =
        run.messages(
            script
                .replace("2 CLOSE window=0", "2 FAIL status=4\n2 CLOSE status=4")
                .replace("2 EGRESS window=0", "2 EGRESS status=4"));
    ResultVerifier verifier = run.verifier().build();
    accept(verifier, List.of(run.messages(script).get(0), other.get(0)));
    ResultVerifier resumed = run.verifier().build();
    resumed.resume(verifier.state());

    for (ResultVerifier each : List.of(verifier, resumed)) {
      assertThat(each.accept(other.get(1)))
          .map(result -> result.status() + " " + result.windows())
          .containsExactly("MISSING 1", "COMPLETE 2");
    }
    List<byte[]> alike = run.messages(script);
    assertThat(
            accept(
                run.verifier().build(),
                List.of(run.messages(script).get(0), alike.get(0), alike.get(1))))
        .map(WindowResult::status)
        .containsOnly(Status.COMPLETE);
  }

  @Test
  void aWindowThatEndedBetweenTheWorkersCheckpointsDoesNotMakeTheNextOverdue() throws Exception {
    run = new ForgedRun(0, "a", "b");
    String script =
        """
        0 START workers=2 version=1
        1/0 START workers=2 version=1
        0 SEND
        1/1 CHECKPOINT workers=2 version=1 sources=1
        1/1 SOURCE source=1 until=281474976710656 sequence=1 watermark=100
        1/2 CLOSE window=0
        1/2 EGRESS window=0
        3 IMPORT worker=1 window=0
        4 CLOSE window=0
        4 EGRESS window=0
        4 SEND
        5 CHECKPOINT workers=2 version=1 next=1 sources=1
        5 SOURCE source=0 until=281474976710656 sequence=1 watermark=200
        5 SEND
        2000 SEND
        """;
    ResultVerifier joining = run.verifier().build();

    assertThat(accept(joining, run.messages(script).subList(1, 4))).isEmpty();
    assertThat(joining.isFollowing()).isTrue();
  }

  @Test
  void aMessageFromTheFutureIsReportedAndExcusesNoSilence() throws Exception {
    SetClock clock = new SetClock();
    ResultVerifier verifier = run.verifier().clock(clock.withZone(ZoneOffset.UTC)).build();
    byte[] message = run.messages("90000 START workers=1 version=1\n90000 SEND").get(0);

    assertViolation(
        DELAYED, "ahead of this machine's clock", () -> accept(verifier, List.of(message)));
    clock.now = ForgedRun.START.plusSeconds(61);
    assertViolation(SILENT, "since 2030", verifier::checkAlive);
  }

  @Test
  void resumesFromAnyMessageWithTheSameRowIds() throws Exception {
    List<byte[]> messages = run.messages(LISTING);
    List<WindowResult> results = new ArrayList<>();
    byte[] state = run.verifier().build().state();
    for (int i = 0; i < messages.size(); i++) {
      ResultVerifier verifier = run.verifier().build();
      assertThat(verifier.resume(state)).isTrue();
      results.addAll(accept(verifier, messages.subList(0, i + 1)));
      state = verifier.state();
    }
    byte[] damaged = state.clone();
    damaged[40] ^= 1;

    assertThat(results)
        .map(WindowResult::status)
        .containsExactly(Status.COMPLETE, Status.COMPLETE, Status.COMPLETE);
    assertThat(results)
        .flatMap(WindowResult::rows)
        .isEqualTo(verify(LISTING).stream().flatMap(result -> result.rows().stream()).toList());
    assertThat(new ForgedRun(0).verifier().build().resume(state)).isFalse();
    assertViolation(FORGED, "damaged", () -> run.verifier().build().resume(damaged));
  }

  @Test
  void noticesOldMessagesSilenceAndLagByItsOwnClock() throws Exception {
    SetClock clock = new SetClock();
    ResultVerifier verifier =
        run.verifier().clock(clock.withZone(ZoneOffset.UTC)).maxLag(Duration.ofSeconds(10)).build();
    List<byte[]> messages = run.messages(LISTING);
    assertThat(verifier.accept(messages.get(0))).hasSize(1);
    clock.now = ForgedRun.START.plusSeconds(2);
    verifier.checkAlive();

    assertViolation(
        DELAYED, "arrives 1966 ms after", () -> accept(verifier, messages.subList(1, 2)));
    clock.now = ForgedRun.START.plusSeconds(11);
    assertViolation(DELAYED, "has no result; it waits for a", verifier::checkAlive);
    clock.now = ForgedRun.START.plusSeconds(61);
    assertViolation(SILENT, "since 2030", verifier::checkAlive);
  }

  @Test
  void aDelayedResultIsStillGivenAndSaysSo() throws Exception {
    SetClock clock = new SetClock();
    ResultVerifier verifier = run.verifier().clock(clock.withZone(ZoneOffset.UTC)).build();
    clock.now = ForgedRun.START.plusSeconds(30);

    assertThat(verifier.accept(run.messages(LISTING).get(0)))
        .singleElement()
        .matches(WindowResult::isDelayed)
        .matches(result -> result.rows().size() == 1);
    assertViolation(DELAYED, "arrives", verifier::checkAlive);
    verifier.checkAlive();
    assertThat(List.of(DELAYED, SILENT)).noneMatch(Kind::isTampering);
  }

  @Test
  void aConsumerWithoutOptionsLearnsThatResultsHaveStoppedThoughTheLogGoesOn() throws Exception {
    SetClock clock = new SetClock();
    ResultVerifier verifier = patientForAMinute(clock);
    List<byte[]> messages = run.messages(LISTING + "90000 SEND\n91000 SEND");
    accept(verifier, messages.subList(0, 4));
    clock.now = ForgedRun.START.plusSeconds(90);
    accept(verifier, messages.subList(4, 5));

    clock.now = ForgedRun.START.plusSeconds(91);

    assertViolation(
        DELAYED,
        "no window has ended since 2030-01-01T00:00:00Z; it waits for a",
        () -> accept(verifier, messages.subList(5, 6)));
  }

  @Test
  void aWindowThatComesAgainIsDroppedUnlessItsRowsDiffer() throws Exception {
    ResultVerifier verifier = run.verifier().build();
    accept(verifier, run.messages(LISTING));

    assertThat(accept(verifier, run.messages(LISTING))).isEmpty();
    assertViolation(
        WRONG_RESULT,
        "window 0 comes again",
        () -> accept(verifier, run.messages(LISTING.replace("row=42", "row=43"))));
  }

  @Test
  void aSourceIsGivenUpOnlyAfterTheBoundAndByName() throws Exception {
    run.version = 2;
    long last = (ForgedRun.START.toEpochMilli() - 30_000) / 100 - 1;
    String script =
        """
     0 START workers=1 version=1
     0 CLOSE more_windows=%1$d status=1
     0 EGRESS more_windows=%1$d status=1
     0 SEND without=1
     """;
    run.numberSourcesFromOne();

    assertThat(verify(script.formatted(last)))
        .singleElement()
        .matches(
            result ->
                result.status() == Status.INCOMPLETE && result.leftOut().equals(List.of("b")));
    assertViolation(
        WRONG_WINDOW, "closes before its watermarks", () -> verify(script.formatted(last + 51)));
    assertViolation(
        WRONG_RESULT,
        "closes with a status",
        () -> verify(script.formatted(last).replace(" status=1", "")));
  }

  @Test
  void theFirstResultIsOfTheQuerysFirstWindowAndNotOf1970() throws Exception {
    run = new ForgedRun(ForgedRun.SQL, Instant.ofEpochMilli(750), 0, "a");

    assertThat(
            verify(
                """
     0 START workers=1 version=1
     1 GAP source=0
     1 INGRESS sequence=1 flags=1 watermark=800
     2 CLOSE more_windows=7
     2 EGRESS more_windows=7
     2 SEND
     """))
        .map(result -> result.start().toEpochMilli() + " " + result.windows())
        .containsExactly("700 1");
  }

  @Test
  void aRecordingWhoseStartIsWithheldDoesNotPassForWhole() throws Exception {
    run = new ForgedRun(ForgedRun.SQL, ForgedRun.START, 0, "a");
    String script =
        """
     0 START workers=1 version=1
     1 GAP source=0 horizon=500
     1 INGRESS sequence=7 flags=1 watermark=500
     2 CLOSE more_windows=4 status=1
     2 EGRESS more_windows=4 status=1
     2 SEND without=1
     """;
    run.numberSourcesFromOne();

    assertThat(
            verify(script.replace("source=0", "source=1").replace("INGRESS", "INGRESS source=1")))
        .map(result -> result.start().toEpochMilli() + " " + result.status())
        .containsExactly("400 INCOMPLETE");
  }

  @Test
  void aTimeThatIsHeldBackExcusesNoStaleMembership() throws Exception {
    run.version = 2;
    long later = ForgedRun.START.plusSeconds(600).toEpochMilli();
    run.changeSources(later - 400_000, ForgedRun.START.plusSeconds(100), "a", "b");
    String script =
        """
     0 START workers=1 version=1
     1 GAP source=0
     1 INGRESS sequence=1 flags=1 watermark=%d
     2 CLOSE more_windows=%2$d
     2 EGRESS more_windows=%2$d
     2 SEND
     """;

    assertViolation(
        STALE_MEMBERSHIP,
        "though 2 was issued",
        () -> verify(script.formatted(later, later / 100 - 1)));
  }

  @Test
  void aSnapshotHidesNeitherTheDelayOfAResultNorThatTheRunIsNotWhole() throws Exception {
    run.version = 2;
    ResultVerifier verifier = run.verifier().build();
    accept(verifier, run.messages("0 START workers=1 version=1\n0 SEND"));
    List<byte[]> loaded =
        run.messages(
            """
     0 CHECKPOINT workers=1 version=1 sources=1
     0 SOURCE until=281474976710656 sequence=1 watermark=281474976710656 flags=4
     0 SEND
     1 CLOSE more_windows=2814749767106
     1 EGRESS more_windows=2814749767106
     1 SEND
     """);
    ResultVerifier fresh = run.verifier().build();
    accept(fresh, loaded);

    assertViolation(DELAYED, "before the query was interrupted", () -> accept(verifier, loaded));
    assertViolation(BROKEN_LOG, "from its start", fresh::checkWhole);
  }

  @Test
  void aRepeatedResultDoesNotPassForProgress() throws Exception {
    SetClock clock = new SetClock();
    ResultVerifier verifier = patientForAMinute(clock);
    accept(verifier, run.messages(LISTING));
    clock.now = ForgedRun.START.plusSeconds(50);
    accept(verifier, run.messages(LISTING));

    clock.now = ForgedRun.START.plusSeconds(95);
    verifier.accept(run.messages("95000 START workers=1 version=1\n95000 SEND").get(0));

    assertViolation(
        DELAYED, "no window has ended since 2030-01-01T00:00:00Z", verifier::checkAlive);
  }

  @Test
  void windowsThatAHeartbeatHasPassedAreNotTakenForThoseAfterTheEnd() throws Exception {
    assertThat(
            verify(
                """
     0 START workers=1 version=1
     1 GAP source=0
     1 INGRESS sequence=1 flags=1 watermark=300
     1 INGRESS sequence=2 flags=4 watermark=900
     2 CLOSE more_windows=8
     2 EGRESS more_windows=8
     2 SEND
     """))
        .singleElement()
        .matches(result -> !result.isLast());
  }

  @Test
  void aLogThatEndsBeforeItsSourcesIsNotWhole() throws Exception {
    ResultVerifier verifier = run.verifier().build();
    accept(verifier, run.messages(LISTING));

    assertViolation(
        BROKEN_LOG, "ends before the window at 1970-01-01T00:00:00.500Z", verifier::checkWhole);
  }

  private List<WindowResult> verify(String script) throws Exception {
    return accept(run.verifier().build(), run.messages(script));
  }

  private static List<WindowResult> accept(ResultVerifier verifier, List<byte[]> messages)
      throws ViolationException {
    List<WindowResult> results = new ArrayList<>();
    for (byte[] message : messages) {
      results.addAll(verifier.accept(message));
      verifier.checkAlive();
    }
    return results;
  }

  private static void assertViolation(Kind kind, String detail, ThrowingCallable action) {
    assertThatThrownBy(action)
        .hasMessageContaining(detail)
        .isInstanceOfSatisfying(
            ViolationException.class, violation -> assertThat(violation.kind()).isEqualTo(kind));
  }

  private static final class SetClock implements InstantSource {
    Instant now = ForgedRun.START;

    @Override
    public Instant instant() {
      return now;
    }
  }

  private ResultVerifier patientForAMinute(SetClock clock) throws Exception {
    return run.verifier()
        .clock(clock.withZone(ZoneOffset.UTC))
        .maxDelay(Duration.ofMinutes(1))
        .build();
  }
}
