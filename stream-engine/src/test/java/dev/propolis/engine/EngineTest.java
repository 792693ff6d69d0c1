package dev.propolis.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the control plane schedules, on the simulator. Every run passes the verifier. */
class EngineTest {
  private static final String TOPIC = "in/readings";
  private static final EngineSettings PATIENT =
      EngineSettings.DEFAULT.withPatience(Duration.ofMinutes(2));

  @AutoClose private static TeeContext tee;

  private final ThrowawayRoot root = new ThrowawayRoot();
  private final List<byte[]> memberships = new CopyOnWriteArrayList<>();
  private final Queue<byte[]> output = new ConcurrentLinkedQueue<>();
  private final Map<String, BatchWriter> writers = new HashMap<>();
  private final List<WindowResult> results = new ArrayList<>();
  private final Object outputGate = new Object();
  private Membership membership;
  private ResultVerifier verifier;
  private LocalRun run;

  @BeforeAll
  static void startTheSimulator(@TempDir Path dir) throws Exception {
    tee = Simulator.start(dir);
  }

  @AfterEach
  void stop() {
    run.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void twoThousandSourcesJoinLeaveAndFallSilent(int workers) throws Exception {
    List<String> first = names(0, 2000);
    start(Readings.COUNT, first, 1000, PATIENT.withWorkers(workers).withArenaBytes(1 << 20));
    sendAll(first, 0, 1, 1000);
    Readings.assertCounted(resultAt(0), 2000, List.of());

    sendAll(names(200, 2000), 1000, 1, 2000);
    sendAll(names(200, 2000), 2000, 1, 3000);
    Readings.assertCounted(resultAt(1000), 1800, names(0, 200));

    List<String> next = Stream.concat(names(0, 1500).stream(), names(2000, 2600).stream()).toList();
    membership = membership.next(3000, List.of(next), Instant.now());
    memberships.add(membership.sign(root.signer()));
    run.changeMembership(memberships.get(1));
    sendAll(names(0, 200), 2000, 1, 3000);
    sendAll(next, 3000, 1, 4000);
    Readings.assertCounted(resultAt(2000), 2000, List.of());
    Readings.assertCounted(resultAt(3000), 2100, List.of());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void sourceThatIsFarAheadWaitsInsteadOfFillingTheArena(int workers) throws Exception {
    start(Readings.MEDIAN, names(0, 2), 0, PATIENT.withWorkers(workers).withArenaBytes(512 << 10));

    // Each source's windows together need five times the arena.
    for (String source : names(0, 2)) {
      for (long time = 0; time < 160_000; time += 1000) {
        send(source, time, 1000, time + 1000);
      }
    }

    resultAt(159_000);
    assertThat(results).hasSize(160).allSatisfy(result -> assertThat(result.rows()).hasSize(1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void batchesMaySpanMoreWindowsThanCanBeOpen(int workers) throws Exception {
    start(Readings.COUNT, names(0, 2), 0, PATIENT.withWorkers(workers).withArenaBytes(2 << 20));

    for (String source : names(0, 2)) {
      sendOneEventInEachWindow(source, 1100);
    }

    resultAt(1_099_000);
    assertThat(results)
        .hasSize(1100)
        .allSatisfy(result -> Readings.assertCounted(result, 2, List.of()));
  }

  @Test
  void sourceThatIsFarBehindCostsTheOthersNoBatch() throws Exception {
    start(Readings.COUNT, names(0, 2), 0, EngineSettings.DEFAULT.withPatience(Duration.ZERO));
    sendOneEventInEachWindow("s0", 1100);
    send("s0", 1_100_000, 1, 1_101_000);
    run.drain();

    send("s1", 0, 0, 1_102_000);
    run.drain();
    send("s0", 1_101_000, 1, 1_102_000);

    Readings.assertCounted(resultAt(1_099_000), 1, List.of());
    Readings.assertCounted(resultAt(1_100_000), 1, List.of());
    Readings.assertCounted(resultAt(1_101_000), 1, List.of());
  }

  @Test
  void laterBatchesBringTheWatermarkForMoreWindowsThanCanBeOpen() throws Exception {
    start(Readings.COUNT, names(0, 1), 0, PATIENT);
    sendWithAnHoursLateness(1100);
    run.send("s0", TOPIC, writerOf("s0").finish());

    Readings.assertCounted(resultAt(1_099_000), 1, List.of());
    assertThat(results)
        .allSatisfy(result -> assertThat(result.status()).isEqualTo(WindowResult.Status.COMPLETE));
  }

  @Test
  void windowsThatKeepTheirWatermarkOutAreGivenUpAndTheRunGoesOn() throws Exception {
    start(Readings.COUNT, names(0, 1), 0, PATIENT);
    sendWithAnHoursLateness(1400);

    run.drain();
    run.send("s0", TOPIC, writerOf("s0").finish());

    assertThat(resultAt(0).status()).isEqualTo(WindowResult.Status.INCOMPLETE);
    Readings.assertCounted(resultAt(1_399_000), 1, List.of());
  }

  @Test
  void sourceThatHasEndedDoesNotShutTheOthersOutForEver() throws Exception {
    start(Readings.COUNT, names(0, 2), 1, PATIENT);
    send("s0", 0, 1, 0);
    run.send("s0", TOPIC, writers.get("s0").finish());
    Readings.assertCounted(resultAt(0), 1, List.of("s1"));

    send("s1", 5000, 3, 6000);

    Readings.assertCounted(resultAt(5000), 3, List.of());
  }

  @Test
  void sourceThatKeepsSendingWithoutPassingAWindowIsAwaitedOnlyForThePatience() throws Exception {
    start(Readings.COUNT, names(0, 2), 1, EngineSettings.DEFAULT.withPatience(Duration.ZERO));

    // The engine puts out a checkpoint before its first batch, so all of these queue up. They are
    // several rounds' work.
    synchronized (outputGate) {
      for (int batch = 0; batch < 4000; batch++) {
        send("s1", 0, 1, 0);
      }
      send("s1", 0, 1, 2000);
      send("s0", 0, 1, 2000);
    }

    Readings.assertCounted(resultAt(0), 1, List.of("s1"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void backlogsOfBatchesOfAnyShapeCountOnceEach(int seed) throws Exception {
    start(Readings.COUNT, names(0, 3), 0, PATIENT.withArenaBytes(1 << 20));
    Random random = new Random(seed);
    int[] counts = new int[61];
    for (String source : names(0, 3)) {
      writers.put(
          source,
          new BatchWriter(Readings.COLUMNS, "ts", Duration.ofSeconds(2), BatchWriter.Past.NONE));
    }

    synchronized (outputGate) {
      for (int batch = 0; batch < 600; batch++) {
        int window = batch / 10;
        for (String source : names(0, 3)) {
          // Now and then a batch has two segments, and so ends the turns of its call.
          if (random.nextInt(20) == 0) {
            writerOf(source).add((window + 1) * 1000L, 0, 1);
            counts[window + 1]++;
          }
          int events = random.nextInt(30) == 0 ? 1000 : random.nextInt(4);
          counts[window] += events;
          send(source, window * 1000L, events, window * 1000L);
        }
      }
      sendAll(names(0, 3), 0, 0, 70_000);
    }

    for (int window = 0; window < 60; window++) {
      Readings.assertCounted(resultAt(window * 1000L), counts[window], List.of());
    }
  }

  @Test
  void aLargeBatchInManyWindowsFitsBehindASingleEvent() throws Exception {
    start(
        "SELECT COUNT(*) AS n, SUM(value) AS total FROM readings WHERE value > 0 GROUP BY HOPPINGWINDOW(ss, 30, 1);",
        names(0, 3),
        0,
        PATIENT.withArenaBytes(256 << 10));

    // The engine waits at the gate with the first batch, so the other two share a call.
    synchronized (outputGate) {
      send("s2", 0, 0, 60_000);
      send("s0", 30_000, 2000, 60_000);
      send("s1", 30_000, 1, 60_000);
    }
    resultAt(30_000);

    assertThat(results)
        .filteredOn(result -> Readings.covers(result, 30_000))
        .hasSize(30)
        .allSatisfy(result -> Readings.assertCounted(result, 2001, List.of()));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 37})
  void eachSourcesOwnRowReachesTheResult(int sources) throws Exception {
    start(
        "SELECT SOURCE() AS bed, COUNT(*) AS n FROM readings GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 1);",
        names(0, sources),
        0,
        PATIENT);

    sendAll(names(0, sources), 0, 2, 0);
    sendAll(names(0, sources), 0, 1, 1000);

    assertThat(Readings.rowsOf(resultAt(0)))
        .containsExactlyInAnyOrderElementsOf(
            names(0, sources).stream().map(name -> List.<Object>of(name, 3L)).toList());
  }

  /** The arena has room for their rows, and not for a descriptor beside each. */
  @ParameterizedTest
  @ValueSource(ints = {1, 65})
  void windowsThatWaitForOneSourceHoldTheOthersRowsTogether(int events) throws Exception {
    start(
        "SELECT SOURCE() AS bed, COUNT(*) AS n FROM readings GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 1);",
        names(0, 41),
        40,
        EngineSettings.DEFAULT.withPatience(Duration.ZERO).withArenaBytes(384 << 10));
    send("s40", 0, 0, 0);

    for (String source : names(0, 40)) {
      for (long time = 0; time < 100_000; time += 1000) {
        send(source, time, events, time);
      }
      send(source, 0, 0, 100_000);
      run.drain();
    }
    send("s40", 0, 0, 100_000);

    resultAt(99_000);
    assertThat(results).hasSize(100).allSatisfy(result -> assertThat(result.rows()).hasSize(40));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void onlyTheWindowThatDoesNotFitIsGivenUp(int workers) throws Exception {
    start(Readings.MEDIAN, names(0, 2), 0, PATIENT.withWorkers(workers).withArenaBytes(256 << 10));

    for (int batch = 0; batch < 12; batch++) {
      sendAll(names(0, 2), 0, 1000, 0);
    }
    sendAll(names(0, 2), 1000, 5, 2000);

    assertThat(resultAt(0).status()).isEqualTo(WindowResult.Status.TOO_LARGE);
    assertThat(resultAt(1000).rows()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"1, true", "3, true", "3, false"})
  void rowsAreTheSameHoweverTheSourcesAreSpreadOverWorkers(int workers, boolean hints)
      throws Exception {
    start(
        Readings.MEDIAN,
        names(0, 5),
        0,
        PATIENT.withWorkers(workers).withHints(hints).withArenaBytes(256 << 10));
    // No worker's own median is that of all five.
    long[] values = {50, 10, 30, 90, 20};
    for (int source = 0; source < values.length; source++) {
      writerOf("s" + source).add(0L, 7, values[source]);
      send("s" + source, 0, 0, 1000);
    }

    assertThat(resultAt(0).rows())
        .singleElement()
        .extracting(
            row -> row.values().stream().map(value -> ((Number) value).longValue()).toList())
        .isEqualTo(List.of(7L, 30L));
  }

  private static List<String> names(int from, int to) {
    return IntStream.range(from, to).mapToObj(number -> "s" + number).toList();
  }

  private void start(String select, List<String> sources, int minimum, EngineSettings settings)
      throws Exception {
    StreamIdentity identity = StreamIdentity.create(tee, root.rootKey());
    byte[] manifest =
        ManifestSigner.sign(
            root.signer(),
            Query.parse(Readings.sql(TOPIC, select)),
            new Deployment(
                "q",
                ThrowawayRoot.AUDIENCE,
                identity.publicKey(),
                "out",
                minimum,
                Duration.ofSeconds(minimum > 0 ? 1 : 0)),
            Instant.now());
    membership = Membership.first(Manifest.read(manifest), 0, List.of(sources), Instant.now());
    memberships.add(membership.sign(root.signer()));
    verifier =
        ResultVerifier.builder(
                root.rootKey().toByteArray(),
                manifest,
                after -> memberships.stream().skip(after).toList())
            .build();
    run =
        LocalRun.start(tee, root, identity, manifest, memberships.get(0), settings, this::receive);
  }

  private void receive(byte[] message) {
    synchronized (outputGate) {
      output.add(message);
    }
  }

  private void sendOneEventInEachWindow(String source, int windows) throws Exception {
    for (int window = 0; window < windows; window++) {
      writerOf(source).add(window * 1000L, 0, 1);
    }
    send(source, 0, 0, windows * 1000L);
  }

  private void sendWithAnHoursLateness(int windows) throws Exception {
    writers.put(
        "s0", new BatchWriter(Readings.COLUMNS, "ts", Duration.ofHours(1), BatchWriter.Past.NONE));
    for (int window = 0; window < windows; window++) {
      send("s0", window * 1000L, 1, 0);
    }
  }

  private void sendAll(List<String> sources, long time, int events, long watermark)
      throws Exception {
    for (String source : sources) {
      send(source, time, events, watermark);
    }
  }

  private void send(String source, long time, int events, long watermark) throws Exception {
    run.send(source, TOPIC, Readings.batch(writerOf(source), time, events, watermark));
  }

  private BatchWriter writerOf(String source) {
    return writers.computeIfAbsent(source, name -> Readings.writer());
  }

  private WindowResult resultAt(long time) throws Exception {
    run.drain();
    while (!output.isEmpty()) {
      results.addAll(verifier.accept(output.remove()));
    }
    return results.stream()
        .filter(result -> Readings.covers(result, time))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no result at " + time + " in " + results));
  }
}
