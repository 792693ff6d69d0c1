package dev.propolis.it.query;

import static dev.propolis.it.query.KeptQuery.START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.Query;
import dev.propolis.query.WindowResult;
import dev.propolis.tee.TeeContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What live sources and restarts do to results, under default settings and on a query's own clock.
 */
class LiveSourcesIT {
  private static final String STREAM =
      "CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 's/+', time = 'ts');";
  private static final String SUM = STREAM + "SELECT SUM(v) FROM s GROUP BY TUMBLINGWINDOW(ss, 10)";
  private static final String EACH =
      STREAM
          + "SELECT SOURCE() AS bed, SUM(v) FROM s GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 10) ORDER BY bed";
  private static final List<Column> COLUMNS =
      List.of(new Column("ts", ColumnType.TIMESTAMP), new Column("v", ColumnType.INT));
  private static final long HOUR = 3_600_000;

  @TempDir static Path folder;
  private static TeeContext tee;

  private final Map<String, BatchWriter> writers = new HashMap<>();
  private KeptQuery query;

  @BeforeAll
  static void startTheSimulator() throws Exception {
    tee = LocalQuery.simulator(folder.resolve("tee"));
  }

  @AfterAll
  static void stopTheSimulator() {
    tee.close();
  }

  @AfterEach
  void withdraw() throws IOException {
    query.close();
  }

  @Test
  void sourceWithAClockAnHourAheadIsNamedInEachResult() throws Exception {
    deploy(SUM, "a", "b", "ahead");

    for (int step = 0; step < 11; step++) {
      send("a", 0, 1);
      send("b", 0, 1);
      send("ahead", HOUR, 1);
      query.pass(5000);
    }

    assertThat(told().get(0))
        .isEqualTo("0 INCOMPLETE [] without [ahead]; ahead: 9 events dated in the future");
    assertThat(query.condition().describe())
        .hasValue("a message from ahead is bad: it has events dated in the future");
  }

  @Test
  void sourceThatHasSentNothingForAMinuteIsOneRow() throws Exception {
    deploy(
        STREAM + "SELECT SOURCE(), MAX(SENT_AT()) FROM s GROUP BY SOURCE(), SESSIONWINDOW(mi, 1)",
        "a",
        "dead");

    // Its event at 10 s is left out, since it never passes that window.
    sendFor(15, "a", "dead");
    sendFor(105, "a");

    assertThat(told())
        .filteredOn(result -> result.contains("[["))
        .containsExactly(
            "60 COMPLETE [[dead, "
                + Instant.ofEpochMilli(KeptQuery.START + 5000)
                + "]] without [dead]");
  }

  @Test
  void oneEventADayAheadIsBadAlone() throws Exception {
    deploy(SUM, "a");

    send("a", 0, 1);
    send("a", 24 * HOUR, 1000);
    for (int step = 0; step < 4; step++) {
      query.pass(5000);
      send("a", 0, 2);
    }

    assertThat(told())
        .containsExactly("0 COMPLETE [[3]]; a: 1 event dated in the future", "10 COMPLETE [[4]]");
  }

  @Test
  void eventIsLateOnlyOnceItsOwnSourceHasPassedItsWindow() throws Exception {
    deploy(SUM, "a", "b");
    query.pass(5000);
    send("a", 0, 10);
    send("a", -2000, 20);
    query.pass(7000);

    send("a", 0, 0);
    send("a", -9000, 1000);
    send("b", -11_000, 30);
    send("b", 0, 0);

    assertThat(told()).containsExactly("0 COMPLETE [[60]]; a: 1 late event");
  }

  @Test
  void querysLatenessAppliesToASourceThatSetsNone() throws Exception {
    deploy(SUM.replace("'ts')", "'ts', lateness = '5s')"), "a");
    query.pass(14_000);

    send("a", 0, 1);
    send("a", -5000, 7);
    query.pass(1000);
    send("a", 0, 1);

    assertThat(told()).containsExactly("0 COMPLETE [[7]]");
  }

  @Test
  void sourceWithALongerLatenessOfItsOwnIsAwaitedWhileItKeepsPace() throws Exception {
    deploy(SUM, "a", "patient");
    writers.put(
        "patient", new BatchWriter(COLUMNS, "ts", Duration.ofMinutes(1), BatchWriter.Past.NONE));

    sendFor(75, "a", "patient");

    assertThat(told()).containsExactly("0 COMPLETE [[4]]");
  }

  @Test
  void sourceThatBringsItsBacklogFirstDoesNotShutOutTheNext() throws Exception {
    deploy(SUM, "a", "b");
    query.pass(HOUR);

    for (String source : List.of("a", "b")) {
      send(source, -HOUR, 1);
      send(source, 0, 1);
      query.pass(5000);
    }

    assertThat(told()).first().isEqualTo("0 COMPLETE [[2]]");
    assertThat(query.results).allMatch(result -> result.leftOut().isEmpty());
  }

  @Test
  void largeUploadThatMustWaitDoesNotHideTheSourceThatItWaitsFor() throws Exception {
    deploy(SUM, "large", "small");
    BatchWriter large = writerOf("large");
    for (long window = 0; window < 1100; window++) {
      large.add(window * 10_000, 1);
    }
    long events = 0;
    for (int batch = 0; batch < 270; batch++) {
      for (; !large.isFull(); events++) {
        large.setNumber(0, 20_000_000);
        large.setNumber(1, 1);
        large.endEvent();
      }
      query.acknowledge("large", START, large.take(START));
    }

    query.acknowledge("small", START, writerOf("small").finish(START));
    query.acknowledge("large", START, large.finish(START));

    assertThat(told())
        .noneMatch(result -> result.contains("INCOMPLETE"))
        .contains((20_000_000 - START) / 1000 + " COMPLETE [[" + events + "]]");
  }

  @Test
  void pastOfACrashedSourceReachesAsFarAsTheQuerysLateness() throws Exception {
    deploy(SUM.replace("'ts')", "'ts', lateness = '20s')"), "a");
    query.pass(50_000);
    writers.put("a", new BatchWriter(COLUMNS, "ts", Duration.ZERO, BatchWriter.Past.UNKNOWN));

    send("a", -45_000, 1);
    send("a", 0, 1);

    assertThat(told())
        .endsWith("10 INCOMPLETE [] without [a]")
        .allMatch(result -> result.contains("INCOMPLETE"));
    assertThat(query.results.get(query.results.size() - 1).end().toEpochMilli())
        .isEqualTo(START + 30_000);
  }

  @Test
  void windowsWithoutAnEventOrAPassingRowHaveACountOfZero() throws Exception {
    deploy(
        STREAM
            + "SELECT COUNT(*), SUM(v) FROM s WHERE v > 5 GROUP BY TUMBLINGWINDOW(ss, 10) HAVING COUNT(*) = 0",
        "a");

    send("a", 0, 9);
    query.pass(10_000);
    send("a", 0, 1);
    query.pass(30_000);
    send("a", 0, 9);

    assertThat(told())
        .containsExactly(
            "0 COMPLETE []",
            "10 COMPLETE [[0, null]]",
            "20 COMPLETE [[0, null]]",
            "30 COMPLETE [[0, null]]");
  }

  @Test
  void othersRowsComeHalfAMinuteLaterAndNameTheSourceThatIsOff() throws Exception {
    deploy(EACH, "a", "b", "off");

    sendFor(35, "a", "b");
    assertThat(told()).isEmpty();
    sendFor(10, "a", "b");

    assertThat(told()).containsExactly("0 COMPLETE [[a, 2], [b, 2]] without [off]");
    assertThat(query.condition().describe()).hasValue("silent: off");
  }

  @Test
  void windowsThatMixSourcesEndWithoutValuesEvenIfAllAreOff() throws Exception {
    deploy(SUM, "a", "off");

    sendFor(5, "a");
    query.pass(37_000);

    assertThat(told()).containsExactly("0 INCOMPLETE [] without [a, off]");
  }

  @Test
  void senderThatStopsAndStartsAgainMinutesLaterLeavesItsWindowComplete() throws Exception {
    deploy(SUM, "a");
    send("a", 0, 100);
    query.acknowledge("a", query.now(), writers.get("a").stop(query.now()));
    query.pass(300_000);

    SourcePosition stopped = writers.remove("a").position();
    writerOf("a").startAfter(stopped);
    send("a", -299_000, 1);
    send("a", -290_000, 0);

    assertThat(told()).containsExactly("0 COMPLETE [[101]]");
  }

  @Test
  void messageThatIsNoBatchIsNamedInTheResultEvenAcrossARestart() throws Exception {
    deploy(SUM, "a");
    query.acknowledge("a", query.now(), new byte[] {'{', '}'});
    sendFor(5, "a");
    assertThat(query.condition().describe())
        .hasValue(
            "a message from a is bad: it has no place in the stream, or is larger than 256 KiB");

    query.snapshot();
    query.kill();
    query.start();
    sendFor(10, "a");

    assertThat(told()).containsExactly("0 COMPLETE [[2]]; a: 1 message that cannot be read");
  }

  @Test
  void movingAverageGoesOnAcrossARestart() throws Exception {
    deploy(SUM.replace("SUM(v)", "EWMA(SUM(v), 0.5)"), "a");
    send("a", 0, 7);
    query.pass(5000);
    sendFor(10, "a");

    query.snapshot();
    query.kill();
    query.start();
    sendFor(10, "a");

    assertThat(told()).containsExactly("0 COMPLETE [[8.000000]]", "10 COMPLETE [[5.000000]]");
  }

  @Test
  void windowIsExactThoughTheHostIsDownForLongerThanItWaits() throws Exception {
    deploy(SUM, "a", "b");
    send("a", 0, 1);
    query.snapshot();
    send("b", 0, 2);
    query.kill();
    send("a", 0, 4);
    query.pass(HOUR);

    query.start();
    query.pass(5000);
    send("a", 10_000 - 5000 - HOUR, 0);
    query.pass(25_000);
    send("b", -HOUR - 30_000, 8);
    send("b", 10_000 - 30_000 - HOUR, 0);

    assertThat(told()).containsExactly("0 COMPLETE [[15]]");
  }

  private void deploy(String sql, String... sources) throws Exception {
    query = new KeptQuery(tee, folder, Query.parse(sql), 1, 0, Duration.ZERO, List.of(sources));
  }

  private void sendFor(int seconds, String... sources) throws Exception {
    for (int passed = 0; passed < seconds; passed += 5) {
      for (String source : sources) {
        send(source, 0, 1);
      }
      query.pass(5000);
    }
  }

  /** Sends an event that is dated this far ahead of the present. */
  private void send(String source, long ahead, int value) throws Exception {
    writerOf(source).add(query.now() + ahead, value);
    query.acknowledge(source, query.now(), writerOf(source).take(query.now()));
  }

  private BatchWriter writerOf(String source) {
    return writers.computeIfAbsent(
        source, name -> new BatchWriter(COLUMNS, "ts", Duration.ZERO, BatchWriter.Past.NONE));
  }

  /** Returns each result, after the second at which it starts. */
  private List<String> told() throws Exception {
    query.pass(0);
    return query.results.stream()
        .map(
            result ->
                (result.start().toEpochMilli() - START) / 1000
                    + " "
                    + result.status()
                    + " "
                    + result.rows().stream().map(WindowResult.Row::values).toList()
                    + (result.leftOut().isEmpty() ? "" : " without " + result.leftOut())
                    + result.faults().stream()
                        .map(faults -> "; " + faults)
                        .collect(Collectors.joining()))
        .toList();
  }
}
