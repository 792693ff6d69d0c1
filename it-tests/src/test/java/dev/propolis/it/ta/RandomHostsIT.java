package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.tee.TeeContext;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded hosts, on one worker or two, mix small and large batches, fill the arena and restart. Each
 * runs twice, with other values in every small batch, and must see the same. It runs on the
 * sanitized simulator, since OP-TEE in QEMU has memory for one worker.
 */
class RandomHostsIT {
  private static final String WINDOW = "TUMBLINGWINDOW(ss, 1)";
  private static final List<String> SELECTS =
      List.of(
          "SELECT SOURCE() AS bed, v FROM s WHERE v > 120 GROUP BY " + WINDOW,
          "SELECT v, COUNT(*) AS n FROM s WHERE v > 120 GROUP BY v, "
              + WINDOW
              + " HAVING COUNT(*) > 1",
          "SELECT SOURCE() AS bed, AVG(v) AS a, COUNT(DISTINCT v) AS n FROM s WHERE v > 120 GROUP BY SOURCE(), "
              + WINDOW,
          "SELECT v % 50 AS k, EWMA(SUM(1000 / (v - 121)), 0.5) AS e FROM s WHERE v > 120 GROUP BY v % 50, "
              + WINDOW,
          "SELECT a.v FROM s a JOIN s b ON a.v = b.v WHERE a.v > 120 GROUP BY " + WINDOW,
          "SELECT v FROM s WHERE v > 120 GROUP BY " + WINDOW + " ORDER BY v DESC LIMIT 5",
          // More folds than a window has counts for.
          "SELECT SUM(v) AS total, MEDIAN(v) AS middle, MEDIAN(v % 7) AS m7, COUNT(DISTINCT v) AS n,"
              + " COUNT(DISTINCT v % 5) AS n5 FROM s WHERE v > 120 GROUP BY "
              + WINDOW);
  private static final int SOURCES = 3;
  private static final int WINDOWS = 3;

  private final Tee tee = new Tee(Backend.SANITIZED_SIMULATOR);
  private final TeeContext device = tee.newContext(8 << 20);

  RandomHostsIT() throws Exception {}

  @AfterEach
  void expectNoSanitizerReport() throws Exception {
    device.close();
    try (tee) {
      tee.endTest();
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("propolis.seeds", SELECTS.size()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theValuesInSmallBatchesChangeNothingThatTheHostSees(int seed) throws Exception {
    SignedQuery query =
        new SignedQuery(
            tee,
            Readings.STREAM + SELECTS.get(seed % SELECTS.size()) + ";",
            seed % 3 == 0 ? 1 : 0,
            Duration.ZERO,
            "a",
            "b",
            "c");

    HiddenValuesContract.assertSame(transcript(query, seed, 125), transcript(query, seed, 400));
  }

  private List<String> transcript(SignedQuery query, int seed, int valueBound) throws Exception {
    SplittableRandom choices = new SplittableRandom(seed);
    SplittableRandom secrets = new SplittableRandom(valueBound);
    try (CuriousHost host = new CuriousHost(device, query, 1 + seed % 2)) {
      for (int window = 0; window < WINDOWS; window++) {
        for (int turn = choices.nextInt(20); turn > 0; turn--) {
          int source = choices.nextInt(SOURCES);
          long time = 1000L * (window + choices.nextInt(2));
          switch (choices.nextInt(20)) {
            case 0 -> host.squeeze(source, 1000L * (100 + 100 * window + turn));
            case 1 -> host.restart(2 * CuriousHost.ARENA_BYTES);
            case 2, 3 -> host.save();
            case 4, 5, 6 ->
                host.feed(
                    source, 0, HiddenValuesContract.events(choices.nextInt(65, 100), time, 50, 1));
            default ->
                host.feed(
                    source,
                    0,
                    LongStream.range(0, 2L * (choices.nextBoolean() ? 1 : choices.nextInt(1, 65)))
                        .map(i -> i % 2 == 0 ? time : secrets.nextInt(valueBound))
                        .toArray());
          }
        }
        for (int source = 0; source < SOURCES; source++) {
          host.feed(source, 1000L * (window + 1));
        }
        host.closeWindow(window);
      }
      assertThat(host.verified()).isNotEmpty();
      return host.transcript;
    }
  }
}
