package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each test runs a query twice, over events that differ in their values. The consumer gets
 * different results, and the host the same transcript.
 */
@ExtendWith(TeeExtension.class)
class HiddenValuesContract {
  private static final String WINDOW = "TUMBLINGWINDOW(ss, 1)";
  private static final String ALERTS = "SELECT v FROM s WHERE v > 120 GROUP BY " + WINDOW;
  private static final int MOST_VEILED = 64;

  /** Its rows have nine words, so that few batches overfill the arena. */
  private static final String WIDE_ALERTS = ALERTS.replace("SELECT", "SELECT SOURCE() AS bed,");

  private static final int TOO_MANY = CuriousHost.ARENA_BYTES / (9 * Long.BYTES) / MOST_VEILED + 1;

  /** What a host does, where one secret value goes into the events. */
  private interface Script {
    void play(CuriousHost host, long secret) throws Exception;
  }

  /** Each takes seconds under emulation, so OP-TEE gets the first two. */
  static Stream<String> selects(Tee tee) {
    return Stream.of(
            ALERTS,
            "SELECT v, COUNT(*) AS n FROM s WHERE v > 120 GROUP BY v, " + WINDOW,
            "SELECT SOURCE() AS bed, MEDIAN(v) AS m, AVG(v) AS a FROM s GROUP BY SOURCE(), "
                + WINDOW
                + " HAVING MAX(v) > 120",
            "SELECT v, EWMA(COUNT(*), 0.5) AS n FROM s WHERE v > 120 GROUP BY v, " + WINDOW,
            "SELECT a.v FROM s a JOIN s b ON a.v = b.v + 9 GROUP BY " + WINDOW,
            "SELECT a.v, b.v AS w FROM s a LEFT JOIN s b ON a.v = b.v + 9 GROUP BY " + WINDOW,
            "SELECT v FROM s GROUP BY " + WINDOW + " QUALIFY v - LAG(v) OVER (ORDER BY ts) = 9",
            "SELECT v > 125 AS high, QUANTILE_CONT(v, 0.9), STDDEV(v), LAST(v) FROM s GROUP BY high, "
                + WINDOW,
            "SELECT SQRT(v - 100) FROM s GROUP BY " + WINDOW,
            "SELECT 1 / (v - 130) AS q FROM s WHERE v > 120 GROUP BY " + WINDOW)
        .limit(tee.backend.isOptee() ? 2 : Long.MAX_VALUE);
  }

  @ParameterizedTest
  @MethodSource("selects")
  void nothingShowsWhetherOneReadingPasses(String select, Tee tee) throws Exception {
    List<List<String>> results =
        compare(
            tee,
            select,
            72,
            130,
            (host, hr) -> {
              host.feed(0, 0, 10, 121);
              host.feed(1, 0, 20, hr);
              host.save();
              host.squeeze(0, 2000);
              host.feed(0, 0, events(MOST_VEILED + 1, 30, 100, 1));
              host.feed(0, 1000, 1010, 121);
              host.feed(1, 1000, 1020, hr);
              host.closeWindow(0);
              host.restart(CuriousHost.ARENA_BYTES);
              host.feed(0, 2000);
              host.feed(1, 2000);
              host.closeWindow(1);
              host.save();
            });

    assertThat(results.get(0)).hasSize(2).isNotEqualTo(results.get(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SOURCE()", "v"})
  void nothingShowsWhetherASessionIsOpenOrEnds(String key, Tee tee) throws Exception {
    List<List<String>> results =
        compare(
            tee,
            "SELECT COUNT(*) AS n FROM s WHERE v > 120 GROUP BY " + key + ", SESSIONWINDOW(ss, 10)",
            72,
            130,
            (host, hr) -> {
              host.feed(0, 6000, 10, hr);
              host.feed(1, 6000, events(MOST_VEILED + 1, 30, 1, 0));
              for (int window = 0; window < 13; window++) {
                host.closeWindow(window);
                if (window == 5) {
                  host.restart(CuriousHost.ARENA_BYTES);
                  host.feed(0, 13_000);
                  host.feed(1, 13_000);
                }
              }
              host.save();
            });

    assertThat(results.get(0)).hasSize(13).noneMatch(result -> result.contains("["));
    assertThat(results.get(1)).containsOnlyOnce("10: COMPLETE [[1]]");
  }

  /** The event at 1010 is all that the batch's two large segments of windows 1 and 2 differ by. */
  @Test
  void overlappingWindowsDoNotSingleOutAnEventOfALargeBatch(Tee tee) throws Exception {
    List<List<String>> results =
        compare(
            tee,
            "SELECT v FROM s WHERE v > 120 GROUP BY HOPPINGWINDOW(ss, 2, 1)",
            72,
            130,
            (host, hr) -> {
              long[] events = events(100, 2010, 60, 0);
              events[0] = 1010;
              events[1] = hr;
              host.feed(0, 4000, events);
              host.feed(1, 4000);
              for (int window = 0; window < 3; window++) {
                host.closeWindow(window);
              }
            });

    assertThat(results.get(0)).containsExactly("0: COMPLETE", "1: COMPLETE", "2: COMPLETE");
    assertThat(results.get(1))
        .containsExactly("0: COMPLETE [[130]]", "1: COMPLETE [[130]]", "2: COMPLETE");
  }

  @Test
  void aWindowOfSmallBatchesFitsByWhatPassesAndOnlyTheConsumerLearnsThatItDidNot(Tee tee)
      throws Exception {
    List<List<String>> results =
        compare(
            tee,
            WIDE_ALERTS,
            72,
            130,
            (host, hr) -> {
              host.feed(1, 2000, 10, 121, 1010, 122);
              for (int batch = 0; batch < TOO_MANY; batch++) {
                host.feed(0, 0, events(MOST_VEILED, 20, hr, 0));
              }
              host.save();
              host.feed(0, 2000);
              host.closeWindow(0);
              host.closeWindow(1);
            });

    assertThat(results)
        .containsExactly(
            List.of("0: COMPLETE [[b, 121]]", "1: COMPLETE [[b, 122]]"),
            List.of("0: TOO_LARGE", "1: COMPLETE [[b, 122]]"));
  }

  @Test
  void aHostThatFillsTheArenaLearnsOnlyWhatItHasPutThere(Tee tee) throws Exception {
    List<List<String>> results =
        compare(
            tee,
            ALERTS,
            72,
            130,
            (host, hr) -> {
              for (int batch = 0; batch < 10; batch++) {
                host.feed(0, 0, events(MOST_VEILED, 20, hr, 0));
              }
              host.squeeze(1, 1000);
              host.feed(0, 2000);
              host.feed(1, 2000);
              host.closeWindow(0);
            });

    assertThat(results).containsExactly(List.of("0: COMPLETE"), List.of("0: TOO_LARGE"));
  }

  @Test
  void aSnapshotLoadsIntoASmallerArenaWhateverHasPassed(Tee tee) throws Exception {
    List<List<String>> results =
        compare(
            tee,
            WIDE_ALERTS,
            72,
            130,
            (host, hr) -> {
              host.restart(2 * CuriousHost.ARENA_BYTES);
              for (int batch = 0; batch < TOO_MANY; batch++) {
                host.feed(0, 0, events(MOST_VEILED, 20, hr, 0));
              }
              host.restart(CuriousHost.ARENA_BYTES);
              host.feed(0, 1000);
              host.feed(1, 1000);
              host.closeWindow(0);
            });

    assertThat(results).containsExactly(List.of("0: COMPLETE"), List.of("0: TOO_LARGE"));
  }

  /** The host has the key of source 1, and adds what overflows just if the other's sum is high. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT SUM(v) AS total FROM s GROUP BY " + WINDOW,
        "SELECT EWMA(SUM(v) % 10, 0.5) AS last_digit FROM s GROUP BY v - v, " + WINDOW
      })
  void aSourceCannotMakeAnothersSumOverflowVisibly(String select, Tee tee) throws Exception {
    List<List<String>> results =
        compare(
            tee,
            select,
            1,
            2,
            (host, each) -> {
              long[] probe = events(100, 20, 0, 0);
              probe[1] = Long.MAX_VALUE - 100;
              host.feed(0, 1000, events(100, 10, each, 0));
              host.feed(1, 1000, probe);
              host.save();
              host.closeWindow(0);
              host.save();
            });

    assertThat(results.get(0)).singleElement().asString().startsWith("0: COMPLETE");
    assertThat(results.get(1)).containsExactly("0: OVERFLOW");
  }

  @Test
  void aSourceCannotFindAnothersSumByAConditionOnIt(Tee tee) throws Exception {
    String select = "SELECT SUM(v) AS total FROM s GROUP BY " + WINDOW + " HAVING SUM(v) > 0";
    List<List<String>> results =
        compare(
            tee,
            select,
            1,
            2,
            (host, each) -> {
              host.feed(0, 1000, events(100, 10, each, 0));
              host.feed(1, 1000, events(100, 20, -1, 0));
              host.closeWindow(0);
            });

    assertThat(results).containsExactly(List.of("0: COMPLETE"), List.of("0: COMPLETE [[100]]"));
  }

  /** Returns times and values in turn. */
  static long[] events(int count, long time, long firstValue, long step) {
    return LongStream.range(0, 2L * count)
        .map(i -> i % 2 == 0 ? time : firstValue + i / 2 * step)
        .toArray();
  }

  /** Returns the consumer's results for each secret. */
  private static List<List<String>> compare(
      Tee tee, String select, long one, long other, Script script) throws Exception {
    SignedQuery query = new SignedQuery(tee, Readings.STREAM + select + ";", "a", "b");
    List<List<String>> transcripts = new ArrayList<>();
    List<List<String>> results = new ArrayList<>();
    for (long secret : new long[] {one, other}) {
      try (CuriousHost host = new CuriousHost(tee.context, query, 1)) {
        script.play(host, secret);
        transcripts.add(host.transcript);
        results.add(host.verified());
      }
    }
    assertSame(transcripts.get(0), transcripts.get(1));
    return results;
  }

  /** Names the first line that differs, which a comparison of the lists would bury. */
  static void assertSame(List<String> one, List<String> other) {
    for (int line = 0; line < Math.min(one.size(), other.size()); line++) {
      assertThat(other.get(line))
          .as("line %d of the host's transcript", line)
          .isEqualTo(one.get(line));
    }
    assertThat(other).hasSameSizeAs(one);
  }
}
