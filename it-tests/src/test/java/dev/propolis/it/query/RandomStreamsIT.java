package dev.propolis.it.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.WindowResult;
import dev.propolis.tee.TeeContext;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries give DuckDB's rows on seeded streams with disorder, late events, duplicates and skew. */
class RandomStreamsIT {
  private static final List<String> SOURCES = List.of("a", "b", "c");
  private static final int EVENTS_PER_SOURCE = 300;
  private static final long START = 1_700_000_400_000L;
  private static final String STREAMS =
      """
      CREATE STREAM s (ts TIMESTAMP, key INT, value DECIMAL(9,3), big BIGINT, id VARCHAR(32))
        WITH (topic = 's/+', time = 'ts', lateness = '200ms');
      CREATE STREAM t (ts TIMESTAMP, key INT, value INT, id VARCHAR(5))
        WITH (topic = 't/+', time = 'ts', lateness = '1s');
      """;

  @TempDir static Path folder;
  private static TeeContext tee;
  private static DuckDb duckDb;

  @BeforeAll
  static void start() throws Exception {
    tee = LocalQuery.simulator(folder.resolve("tee"));
    duckDb = new DuckDb();
  }

  @AfterAll
  static void stop() throws Exception {
    duckDb.close();
    tee.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"topk", "distinct", "join", "winsum", "filter", "power", "load-prediction"})
  void anExampleAgreesOnOneWorkerAndOnSeveral(String name) throws Exception {
    compare(Query.parse(LocalQuery.example(name)), 1, 1);
    compare(Query.parse(LocalQuery.example(name)), 2, 3);
  }

  /** A ~ stands for the window. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT key, COUNT(*), SUM(value), AVG(value), MIN(big), MAX(ts) FROM s GROUP BY key, ~",
        "SELECT id, MEDIAN(key), COUNT(DISTINCT value), COUNT(DISTINCT id), SUM(big) FROM s GROUP BY id, ~",
        "SELECT MEDIAN(value * 1.0), COUNT(DISTINCT id) FROM t GROUP BY ~",
        "SELECT key, SUM(value) AS total FROM s GROUP BY key, HOPPINGWINDOW(ms, 1000, 300) HAVING total > 0 AND COUNT(*) > 2",
        "SELECT COUNT(*), MIN(value) FROM s GROUP BY SLIDINGWINDOW(ss, 2, 1)",
        "SELECT key % 3 AS k, MAX(value) - MIN(value) + 1 FROM s GROUP BY key % 3, ~ ORDER BY k DESC",
        "SELECT id, value FROM s GROUP BY ~ ORDER BY id DESC, value LIMIT 7",
        "SELECT id, COUNT(*) AS n FROM s GROUP BY id, ~ ORDER BY COUNT(*) DESC, 1 LIMIT 3",
        "SELECT DISTINCT id, key FROM t GROUP BY ~",
        "SELECT id FROM s WHERE id > '1' AND id <= '3ooooooooooooooo1' OR id IN ('0', 'é', 'é1') GROUP BY ~",
        "SELECT key, -value * 2.5 - key, ABS(value), ROUND(value, 1), value / 7, 'x' FROM s WHERE key NOT BETWEEN 2 AND 5 AND NOT value < -1.5 GROUP BY ~",
        "SELECT CASE WHEN key = 0 THEN 0 WHEN key > 9 THEN 1.5 ELSE value / key END FROM s WHERE key = 0 OR 9 / key > 0.5 GROUP BY ~",
        "SELECT ts, key FROM s WHERE ts >= TIMESTAMP '2023-11-14 22:20:02.5' GROUP BY ~",
        "SELECT key, value FROM s GROUP BY ~ QUALIFY RANK() OVER (PARTITION BY id ORDER BY key DESC) <= 2",
        "SELECT key, SUM(big) AS total FROM s GROUP BY key, ~ QUALIFY ROW_NUMBER() OVER (ORDER BY total DESC, key) < 3",
        "SELECT s.id, t.id AS other, COUNT(*), SUM(s.value) FROM s JOIN t ON s.id = t.id AND t.key = s.key + 1 WHERE s.value < t.value GROUP BY s.id, t.id, ~",
        "SELECT a.key, b.value FROM s a, s b WHERE a.value = b.value AND a.key = 3 AND b.ts > a.ts GROUP BY ~",
        "SELECT COUNT(*) FROM s JOIN t ON s.id = t.id WHERE s.key <> t.key AND 100 % (s.key - t.key) = 0 GROUP BY ~",
        "SELECT COUNT(*) FROM s, t WHERE t.key > 0 AND 100 % s.key = 0 AND s.key = t.key + 0 GROUP BY ~",
        "SELECT COUNT(*) FROM t a JOIN t b ON a.key = b.key GROUP BY ~",
        "SELECT key, id FROM s GROUP BY ~ UNION SELECT key, id FROM t",
        "SELECT id, SUM(v), MEDIAN(key) FROM (SELECT id, key, value AS v FROM s UNION ALL SELECT id, key, value FROM t) GROUP BY id, ~",
        "WITH n AS (SELECT key, COUNT(*) AS n FROM s GROUP BY key, ~) SELECT key, n, n * 100 / total FROM n, (SELECT SUM(n) AS total FROM n)",
        "SELECT SOURCE() AS who, COUNT(*), MEDIAN(key) FROM s WHERE SOURCE() <> 'b' GROUP BY SOURCE(), ~ ORDER BY who",
        "SELECT COUNT(*), SUM(value), AVG(key), MIN(ts), MEDIAN(key), COUNT(DISTINCT id) FROM s WHERE key = 39 GROUP BY ~",
        "SELECT COUNT(*) AS n FROM s WHERE key > 99 GROUP BY ~ HAVING COUNT(*) = 0",
        "SELECT key, n, top FROM (SELECT key FROM s WHERE key = 9 GROUP BY ~), (SELECT COUNT(*) AS n, MAX(value) AS top FROM t WHERE key > 99)",
        "SELECT COALESCE(SUM(value), -1), SUM(value) + 1, CASE WHEN MAX(key) IS NULL THEN 1 END FROM s WHERE key = 39 GROUP BY ~ HAVING NOT SUM(value) < 0 OR COUNT(*) = 0",
        "SELECT c, COUNT(*), COUNT(v), SUM(v), AVG(v), MIN(v), MAX(v), MEDIAN(v * 1.0), COUNT(DISTINCT v) FROM (SELECT CASE WHEN key > 2 THEN key % 3 END AS c, CASE WHEN key % 3 > 0 THEN value END AS v FROM s) GROUP BY c, ~ ORDER BY c DESC",
        "SELECT DISTINCT CASE WHEN key < 9 THEN key END AS c, 7 / CASE WHEN key > 0 AND key < 3 THEN key END AS d FROM t GROUP BY ~ ORDER BY c, d",
        "SELECT a.c, COUNT(*) FROM (SELECT CASE WHEN key > 20 THEN key END AS c FROM s GROUP BY ~) a JOIN (SELECT CASE WHEN key > 9 THEN key END AS c FROM t) b ON a.c = b.c GROUP BY a.c"
      })
  void aQueryAgrees(String select) throws Exception {
    compare(
        Query.parse(STREAMS + select.replace("~", "TUMBLINGWINDOW(ss, 1)")),
        select.length(),
        1 + select.length() % 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SUM(big) | 9223372036854775807 | OVERFLOW",
        "MAX(big + 1) | 9223372036854775807 | OVERFLOW",
        "MAX(-big) | -9223372036854775808 | OVERFLOW",
        "MAX(big * 0.5 + 0.01) | 922337203685477580 | OVERFLOW",
        "AVG(big) | 922337203685477580 | OVERFLOW",
        "MEDIAN(big) | 2000000000000000000 | OVERFLOW",
        "MAX(1 / big) | 0 | DIVISION_BY_ZERO"
      })
  void aNumberThatCannotBeGivenFailsItsWindowAlone(
      String value, long big, WindowResult.Status status) throws Exception {
    Query query =
        Query.parse(STREAMS + "SELECT " + value + " FROM s GROUP BY TUMBLINGWINDOW(ss, 1)");
    BatchWriter writer = LocalQuery.writer(query.streams().get(0));
    writer.add(0L, 0, 0, big, "");
    writer.add(1L, 0, 0, 1, "");
    writer.add(1000L, 0, 0, 1, "");
    try (LocalQuery run = new LocalQuery(tee, query, 1, 0, List.of("a"))) {
      run.send("a", query.streams().get(0), writer.finish());

      assertThat(run.results())
          .map(result -> result.status() + " " + result.rows().size())
          .startsWith(status + " 0", "COMPLETE 1");
    }
  }

  private static void compare(Query query, long seed, int workers) throws Exception {
    Random random = new Random(seed);
    long late = 0;
    List<WindowResult> results;
    try (LocalQuery run = new LocalQuery(tee, query, workers, 0, SOURCES)) {
      for (StreamDeclaration stream : query.streams()) {
        List<String> lines = new ArrayList<>();
        for (String source : SOURCES) {
          send(run, query, stream, source, random, lines);
        }
        late += load(query, stream, lines);
      }
      results = run.results();
    }
    List<String> rows = new ArrayList<>();
    results.forEach(
        result ->
            result
                .rows()
                .forEach(row -> rows.add(result.start() + "," + DuckDb.line(row.values()))));

    assertThat(results).allMatch(result -> result.status() == WindowResult.Status.COMPLETE);
    assertThat(results.stream().mapToLong(WindowResult::lateEvents).sum())
        .isEqualTo(late)
        .isPositive();
    duckDb.assertAgrees(query, rows);
  }

  /** Each line gets the source, the number of the batch, and the event. */
  private static void send(
      LocalQuery run,
      Query query,
      StreamDeclaration stream,
      String source,
      Random random,
      List<String> lines)
      throws Exception {
    BatchWriter writer = LocalQuery.writer(stream);
    long span = 4 * query.windowSize().toMillis();
    long lateness = stream.lateness().toMillis();
    Object[] event = null;
    int batch = 0;
    for (int i = 0; i < EVENTS_PER_SOURCE; i++) {
      if (event == null || random.nextInt(10) > 0) {
        long behind = random.nextLong(random.nextInt(20) == 0 ? span + 2 * lateness : lateness);
        Instant time =
            Instant.ofEpochMilli(
                START + span * i / EVENTS_PER_SOURCE - (i < EVENTS_PER_SOURCE / 2 ? 0 : behind));
        event = stream.columns().stream().map(column -> value(column, time, random)).toArray();
      }
      writer.add(event);
      lines.add(source + "," + batch + "," + DuckDb.line(List.of(event)));
      if (random.nextInt(40) == 0) {
        run.send(source, stream, writer.take());
        batch++;
      }
    }
    run.send(source, stream, writer.finish());
  }

  private static Object value(Column column, Instant time, Random random) {
    int skewed = (int) (40 * Math.pow(random.nextDouble(), 3));
    boolean signed = column.name().equals("value") && random.nextBoolean();
    return switch (column.type().kind()) {
      case TIMESTAMP -> time;
      case DOUBLE -> random.nextGaussian() * 100;
      case BOOLEAN -> random.nextBoolean();
      case INT ->
          column.name().equals("value")
              ? random.nextInt() >> random.nextInt(32)
              : column.name().equals("property") ? skewed % 2 : skewed;
      case BIGINT -> random.nextLong() >> 16;
      case DECIMAL ->
          BigDecimal.valueOf(random.nextLong(signed ? 500 : 100_000), column.type().scale());
      case VARCHAR ->
          (skewed == 7 ? "é" : Integer.toString(skewed % 5))
              + (skewed < 10 ? "" : "o".repeat(column.type().size() / 2 - 1) + skewed % 3);
    };
  }

  /** Loads the events, and returns how many have missed a window, as DuckDB works that out. */
  private static long load(Query query, StreamDeclaration stream, List<String> lines)
      throws Exception {
    Path file = Files.write(folder.resolve("events.csv"), lines);
    String names =
        stream.columns().stream()
            .map(column -> ", '" + column.name() + "'")
            .collect(Collectors.joining());
    duckDb.loadSent(
        stream,
        """
     SELECT * EXCLUDE (source, batch), source, coalesce(max(epoch_ms(%3$s::TIMESTAMP)) OVER (
       PARTITION BY source ORDER BY batch::INT RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) - %4$d, 0)
     FROM read_csv('%1$s', header = false, delim = ',', all_varchar = true, names = ['source', 'batch'%2$s])
     """
            .formatted(file, names, stream.timeColumn(), stream.lateness().toMillis()));
    String late =
        "SELECT COUNT(*) FROM all_%1$s WHERE ((epoch_ms(%2$s) - %3$d) // %4$d + 1) * %4$d + %3$d <= watermark"
            .formatted(
                stream.name(),
                stream.timeColumn(),
                query.windowSize().toMillis(),
                query.windowHop().toMillis());
    return (Long) duckDb.rows(late).get(0).get(0);
  }
}
