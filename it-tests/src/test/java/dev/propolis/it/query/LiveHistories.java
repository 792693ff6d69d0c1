package dev.propolis.it.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.kept.QueryFolder;
import dev.propolis.query.Query;
import dev.propolis.query.SourceFaults;
import dev.propolis.query.WindowResult;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * Plays seeded histories of live sources, through kills of the TA and of the broker and through
 * rollbacks, and holds each result against DuckDB's.
 */
public final class LiveHistories implements AutoCloseable {
  private static final int STEPS = 30;
  private static final long TIME_TO_RECONNECT = 30_000;
  private static final List<String> SOURCES = List.of("steady", "b", "c");
  private static final String STREAM =
      "CREATE STREAM s (ts TIMESTAMP, k INT, v INT) WITH (topic = 's/+', time = 'ts', lateness = '2s');";
  private static final List<String> SELECTS =
      List.of(
          "SELECT COUNT(*), SUM(v), MIN(v), AVG(v) FROM s WHERE v > 70 GROUP BY TUMBLINGWINDOW(ss, 10)",
          "SELECT SOURCE() AS who, COUNT(*), MEDIAN(v) FROM s GROUP BY SOURCE(), HOPPINGWINDOW(ss, 20, 10)",
          "SELECT k, SUM(v), COUNT(DISTINCT v) FROM s GROUP BY k, TUMBLINGWINDOW(ss, 10)",
          "SELECT COUNT(*) AS n FROM s WHERE v > 90 GROUP BY TUMBLINGWINDOW(ss, 10) HAVING COUNT(*) = 0",
          "SELECT ts, v FROM s WHERE k = 0 GROUP BY TUMBLINGWINDOW(ss, 10)");

  private final Path folder;
  private final TeeContext tee;
  private final DuckDb duckDb = new DuckDb();
  private long complete;
  private long incomplete;
  private long restarts;

  public LiveHistories(Path folder) throws Exception {
    this.folder = folder;
    tee = LocalQuery.simulator(folder.resolve("tee"));
  }

  /** Throws an {@link AssertionError} if a result is wrong or a window does not end in time. */
  public void play(long seed) throws Exception {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Query query = Query.parse(STREAM + SELECTS.get((int) (seed % SELECTS.size())));
    int minimum = random.nextInt(3) == 0 ? 2 : 0;
    Duration silence = Duration.ofSeconds(random.nextBoolean() ? 20 : minimum == 0 ? 0 : 30);
    List<ErraticSource> sources =
        SOURCES.stream()
            .map(name -> new ErraticSource(name, query, random, name.equals("steady")))
            .toList();
    try (KeptQuery host =
        new KeptQuery(tee, folder, query, random.nextInt(1, 3), minimum, silence, SOURCES)) {
      live(host, sources, random);
      long newest = sources.stream().mapToLong(source -> source.newestEvent).max().orElseThrow();
      long lastEnd = Math.max(newest, host.now()) + query.windowSize().toMillis();
      long deadline = lastEnd + ErraticSource.LATENESS + TIME_TO_RECONNECT + host.bound();
      host.pass(deadline - host.now());

      checkOrder(query, host.results, lastEnd);
      checkRows(query, host.results, sources);
      checkFaults(host.results, sources);
      assertThat(host.results)
          .as("the results that the steady source has passed")
          .filteredOn(
              result -> minimum == 0 && result.end().toEpochMilli() <= sources.get(0).watermark)
          .noneMatch(result -> result.leftOut().contains("steady"));
    }
  }

  /** Returns what the histories so far have had. */
  public String summary() {
    return "%d complete windows, %d incomplete ones and %d restarts"
        .formatted(complete, incomplete, restarts);
  }

  @Override
  public void close() throws SQLException {
    duckDb.close();
    tee.close();
  }

  private void live(KeptQuery host, List<ErraticSource> sources, Random random) throws Exception {
    List<QueryFolder.Snapshot> snapshots = new ArrayList<>(List.of(host.snapshot()));
    long downUntil = 0;
    long[] connectedAt = new long[sources.size()];
    for (int step = 0;
        step < STEPS
            || host.now()
                < Math.max(downUntil, Arrays.stream(connectedAt).max().orElseThrow()) + 8000;
        step++) {
      if (!host.isRunning() && host.now() >= downUntil) {
        host.start();
        restarts++;
      }
      for (int i = 0; i < sources.size(); i++) {
        sources.get(i).step(host.now());
        if (host.now() >= connectedAt[i]) {
          sources.get(i).deliver(host);
        }
      }
      // These come while the batches above are on their way into the TA.
      int upset = host.isRunning() && step < STEPS ? random.nextInt(30) : -1;
      if (upset == 0 || upset == 1) {
        host.kill();
        downUntil = host.now() + random.nextLong(50_000);
        for (int i = 0; upset == 1 && i < sources.size(); i++) {
          connectedAt[i] = downUntil + random.nextLong(TIME_TO_RECONNECT - 8000);
        }
      } else if (upset == 2) {
        host.rollBackTo(snapshots.get(random.nextInt(snapshots.size())));
        restarts++;
      } else if (upset > 25) {
        snapshots.add(host.snapshot());
      }
      host.pass(random.nextLong(1000, 8000));
    }
  }

  private static void checkOrder(Query query, List<WindowResult> results, long lastEnd) {
    long hop = query.windowHop().toMillis();
    assertThat(results.get(0).start().toEpochMilli())
        .as("the first result")
        .isBetween(KeptQuery.START - 80_000, KeptQuery.START);
    for (int i = 1; i < results.size(); i++) {
      assertThat(results.get(i).start())
          .as("the result after %s", results.get(i - 1))
          .isEqualTo(results.get(i - 1).start().plusMillis(hop * results.get(i - 1).windows()));
    }
    assertThat(results.get(results.size() - 1).end().toEpochMilli())
        .as("the last result")
        .isGreaterThan(lastEnd - hop);
  }

  private void checkRows(Query query, List<WindowResult> results, List<ErraticSource> sources)
      throws SQLException {
    duckDb.loadSent(
        query.streams().get(0),
        sources.stream()
            .flatMap(source -> source.rows.stream())
            .collect(Collectors.joining(", ", "VALUES ", "")));
    String select = duckDb.prepare(query);
    for (WindowResult result : results) {
      if (result.status() != WindowResult.Status.COMPLETE) {
        assertThat(result.status()).as("%s", result).isEqualTo(WindowResult.Status.INCOMPLETE);
        assertThat(result.leftOut()).as("%s", result).isNotEmpty();
        incomplete += result.windows();
        continue;
      }
      for (long window = 0; window < result.windows(); window++, complete++) {
        Instant start = result.start().plus(query.windowHop().multipliedBy(window));
        assertThat(result.rows().stream().map(row -> start + "," + DuckDb.line(row.values())))
            .as("%s, without %s", result, result.leftOut())
            .containsExactlyInAnyOrderElementsOf(
                DuckDb.lines(query, duckDb.window(select, start.toEpochMilli(), result.leftOut())));
      }
    }
  }

  private static void checkFaults(List<WindowResult> results, List<ErraticSource> sources) {
    for (ErraticSource source : sources) {
      assertThat(
              results.stream()
                  .flatMap(result -> result.faults().stream())
                  .filter(faults -> faults.source().equals(source.name))
                  .reduce(new SourceFaults(source.name, 0, 0, 0, 0, 0), LiveHistories::sum))
          .isEqualTo(source.faults());
    }
  }

  private static SourceFaults sum(SourceFaults a, SourceFaults b) {
    return new SourceFaults(
        a.source(),
        a.lateEvents() + b.lateEvents(),
        a.futureEvents() + b.futureEvents(),
        a.outOfRangeEvents() + b.outOfRangeEvents(),
        a.unusableBatches() + b.unusableBatches(),
        a.otherMessages() + b.otherMessages());
  }
}
