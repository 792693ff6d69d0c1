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
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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
      CREATE STREAM s (ts TIMESTAMP, key INT NOT NULL, value DECIMAL(9,3) NOT NULL, big BIGINT, id VARCHAR(32))
        WITH (topic = 's/+', time = 'ts', lateness = '200ms');
      CREATE STREAM t (ts TIMESTAMP, key INT, value INT, id VARCHAR(5))
        WITH (topic = 't/+', time = 'ts', lateness = '1s');
      CREATE STREAM n (ts TIMESTAMP, seq BIGINT NOT NULL, k INT, i INT, d DECIMAL(9,3), x DOUBLE, wide DOUBLE, ok BOOLEAN,
                       tag VARCHAR(20), note VARCHAR(200))
        WITH (topic = 'n/+', time = 'ts', lateness = '200ms');
      """;

  private static final String TABLE =
      "CREATE TABLE limits (bed VARCHAR(8), level INT, most DOUBLE, label VARCHAR(20), PRIMARY KEY (bed, level));";
  private static final Map<String, List<String>> LIMITS =
      Map.of(
          "bed",
          List.of("a", "a", "b", "b", "z"),
          "level",
          List.of("0", "1", "0", "7", "0"),
          "most",
          List.of("10.5", "", "-20", "0", "1"),
          "label",
          List.of("low", "é", "", "high", "none"));

  @TempDir static Path folder;
  private static TeeContext tee;
  private static DuckDb duckDb;

  @BeforeAll
  static void start() throws Exception {
    tee = LocalQuery.simulator(folder.resolve("tee"));
    duckDb = new DuckDb();
    duckDb.execute(
        TABLE
            + "INSERT INTO limits VALUES ('a', 0, 10.5, 'low'), ('a', 1, NULL, 'é'), ('b', 0, -20, NULL), ('b', 7, 0, 'high'), ('z', 0, 1, 'none')");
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
        "SELECT a.c, COUNT(*) FROM (SELECT CASE WHEN key > 20 THEN key END AS c FROM s GROUP BY ~) a JOIN (SELECT CASE WHEN key > 9 THEN key END AS c FROM t) b ON a.c = b.c GROUP BY a.c",
        "SELECT k, i, d, x, wide, ok, tag, note FROM n GROUP BY ~",
        "SELECT k, COUNT(x), SUM(x), AVG(x), MIN(x), MAX(x), SUM(wide), AVG(i), SUM(d), MIN(d) FROM n GROUP BY k, ~",
        "SELECT x + i, x - d, x * wide, x / 3, x % 2.5, -x, ABS(x), 1.5e-3 * i, d / 4e0, x > d, ROUND(x), ROUND(x, 2) FROM n GROUP BY ~",
        "SELECT FLOOR(x), CEIL(x), FLOOR(d), CEIL(d), SQRT(ABS(wide)), POWER(x, 2), POWER(ABS(x), d / 50e0), POW(k, 3), MOD(i, 7) FROM n GROUP BY ~",
        "SELECT CASE WHEN x >= 0 THEN SQRT(x) END, IF(x > 0, POWER(x, 0.5), 0), x / NULLIF(k, 0), SQRT(k + ABS(i) * 2e0 - k), POWER(k + 1, -1) FROM n GROUP BY ~",
        "SELECT CAST(x AS INT), CAST(k / 2e0 AS BIGINT), CAST(d AS INT), x::DECIMAL(9,2), d::DECIMAL(5,1), CAST(d AS DOUBLE), ok::INT, k::BOOLEAN, CASE WHEN ABS(wide) < 1e9 THEN wide::INT END FROM n GROUP BY ~",
        "SELECT ok AND x > 0, ok OR k > 2, NOT (ok AND (x > 0 OR d < 0)), ok IS TRUE, (x > 0) IS NOT FALSE, (ok OR i > 0) IS NULL, ok = (k > 1), k IN (1, 2, NULL), x NOT BETWEEN d - 1 AND d + 50, k IS DISTINCT FROM i % 3, TRUE FROM n GROUP BY ~",
        "SELECT ok, COUNT(*), COUNT(DISTINCT x), COUNT(DISTINCT tag) FROM n WHERE ok OR NOT (x > 0 AND k <> 1) GROUP BY ok, ~ ORDER BY ok DESC",
        "SELECT COALESCE(x, d, 0), COALESCE(tag, 'none'), GREATEST(x, d, k), LEAST(k, i), NULLIF(tag, '1'), EPOCH_MS(ts), EPOCH_MS(seq) FROM n GROUP BY ~",
        "SELECT CASE WHEN x < -50 THEN 'low' WHEN x < 50 THEN tag WHEN ok THEN 'a rather long text' END AS c, CASE k WHEN 0 THEN 'zero' WHEN 1 THEN NULL ELSE 'more' END AS e, COUNT(*) FROM n GROUP BY c, 2, ~ ORDER BY c, e",
        "SELECT note, note LIKE '1%', note LIKE '%o_', tag LIKE '_', note NOT LIKE '%o%o2', tag LIKE '%!_%' ESCAPE '!', COALESCE(tag, 'é_') LIKE '_!_' ESCAPE '!', note > tag, note = '2' FROM n GROUP BY ~",
        "SELECT k, STDDEV(x), VARIANCE(i), STDDEV_POP(d), VAR_POP(wide) FROM n GROUP BY k, ~",
        "SELECT STDDEV_SAMP(x), VAR_SAMP(k), SUM(x), LAST(tag), MIN(tag), QUANTILE_CONT(x, 0.5) FROM n WHERE k = 12 GROUP BY ~",
        "SELECT k, FIRST(x), LAST(x), LAST(tag), FIRST(ok), LAST(i) FILTER (WHERE i IS NOT NULL), FIRST(d) FILTER (WHERE ok) FROM n GROUP BY k, ~",
        "SELECT k, FIRST(x ORDER BY x DESC), LAST(d ORDER BY d), ARG_MAX(tag, x), ARG_MIN(i, wide), MIN(tag), MAX(tag) FROM n GROUP BY k, ~",
        "SELECT MAX(note), COUNT(*) FILTER (WHERE ok), COUNT_IF(x > 0), SUM(d) FILTER (WHERE k > 30), BOOL_AND(ok), BOOL_OR(ok), SUM(ok) FROM n GROUP BY ~",
        "SELECT k, MEDIAN(x), MEDIAN(i), QUANTILE_CONT(x, 0.95), QUANTILE_DISC(x, 0.25), QUANTILE_DISC(d, 0.5), QUANTILE_CONT(i, 0.1) FROM n GROUP BY k, ~",
        "SELECT PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY wide), PERCENTILE_DISC(1) WITHIN GROUP (ORDER BY ts), QUANTILE_DISC(seq, 0) FROM n GROUP BY ~",
        "SELECT SOURCE() AS bed, AVG(i) AS i, STDDEV(i) AS spread, LAST(x) AS x FROM n WHERE ok GROUP BY SOURCE(), ~ HAVING AVG(n.i) > 0",
        "SELECT TOPIC(), TOPIC(1) AS a, TOPIC(2) AS b, TOPIC(3) AS c, COUNT(*) FROM n GROUP BY TOPIC(), a, b, c, ~",
        "SELECT n.k, n.x, t.id, t.value FROM n LEFT JOIN t ON n.k = t.key + 1 AND t.value > 1000000 GROUP BY ~",
        "SELECT n.tag, COUNT(*), COUNT(t.key), MAX(t.id) FROM n LEFT JOIN t ON n.k = t.key AND n.ok AND n.i < t.value GROUP BY n.tag, ~",
        "SELECT t.key, n.tag FROM n RIGHT JOIN t ON n.tag = t.id AND n.k > 8 WHERE n.tag IS NULL OR t.key > 30 GROUP BY ~",
        "SELECT x, LAG(x), LAG(tag, 2, 'none'), x - LAG(x) OVER (PARTITION BY k, SOURCE() ORDER BY ts DESC, seq) AS rise FROM n GROUP BY ~",
        "SELECT k, total, LAG(total) OVER (ORDER BY k) AS before FROM (SELECT k, SUM(d) AS total FROM n GROUP BY k, ~) QUALIFY before < total",
        "SELECT x FROM n WHERE k > 20 GROUP BY ~ UNION SELECT d FROM n WHERE k = 2 UNION SELECT key FROM t ORDER BY 1 DESC LIMIT 30"
      })
  void aQueryAgrees(String select) throws Exception {
    compare(
        Query.parse(STREAMS + select.replace("~", "TUMBLINGWINDOW(ss, 1)")),
        select.length(),
        1 + select.length() % 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT bed, x, most, label FROM n JOIN limits ON bed = SOURCE() AND level = k WHERE x > most GROUP BY ~",
        "SELECT label, COUNT(*), COUNT(most), SUM(x - most) FROM n LEFT JOIN limits ON level = k AND bed = SOURCE() GROUP BY label, ~"
      })
  void aLookupTableAgrees(String select) throws Exception {
    aQueryAgrees(TABLE + select);
  }

  /** LAG remembers across the ticks, of which each batch has its own here. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT SOURCE(), x, tag FROM n WHERE x > 50 OR ok IS NULL",
        "SELECT * FROM (SELECT seq, x - LAG(x) AS rise, LAG(tag, 3, 'new') AS old FROM n WHERE k < 9) WHERE rise > 20",
        "SELECT SOURCE(), k, ok FROM n QUALIFY ok <> LAG(ok) OVER (PARTITION BY SOURCE(), k ORDER BY ts)"
      })
  void aQueryWithNoWindowAgrees(String select) throws Exception {
    Query query = Query.parse(STREAMS + select);
    List<WindowResult> results = run(query, select.length(), 1 + select.length() % 2).results();
    duckDb.execute("CREATE OR REPLACE VIEW n AS FROM all_n");

    assertSameRows(
        query, results, DuckDb.translate(query).replaceAll("ORDER BY ts(, seq)?", "ORDER BY seq"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "k | k, COUNT(*), MIN(ts), MAX(ts), SUM(x), AVG(d), STDDEV(i), FIRST(tag), LAST(x) | 150",
        "SOURCE() | SOURCE(), MAX(ts), MAX(tag) | 60",
        "TRUE | COUNT(x), MIN(ts) | 40"
      })
  void sessionsAgree(String key, String columns, int gap) throws Exception {
    String select = STREAMS + "SELECT " + columns + " FROM n WHERE ok GROUP BY ";
    Query query =
        Query.parse(
            select + (key.equals("TRUE") ? "" : key + ", ") + "SESSIONWINDOW(ms, " + gap + ")");
    List<WindowResult> results = run(query, gap, 1 + gap % 3).results();
    duckDb.execute(
        """
        CREATE OR REPLACE VIEW n AS
        SELECT *, count_if(starts) OVER (PARTITION BY %1$s ORDER BY ts) AS session
        FROM (SELECT *, (epoch_ms(ts) - lag(epoch_ms(ts), 1, 0) OVER (PARTITION BY %1$s ORDER BY ts)) > %2$d AS starts
              FROM all_n WHERE ok AND watermark < (epoch_ms(ts) // %3$d + 1) * %3$d)
        """
            .formatted(key.replace("SOURCE()", "origin"), gap, query.windowHop().toMillis()));

    assertSameRows(
        query,
        results,
        DuckDb.translate(query) + (key.equals("TRUE") ? "GROUP BY" : ",") + " session");
  }

  /** Each event is a second and a value, and each row has the second at which its window starts. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SUM(x) | SESSIONWINDOW(ss, 10) | 0 1, 10 2, 21 4, 500 8 | 20 [3.0], 31 [4.0], 510 [8.0]",
        "SUM(x) | SESSIONWINDOW(ss, 20, 10) | 5 1, 14 1, 23 1, 32 1, 41 1 | 39 [4.0], 51 [1.0]",
        "SUM(x) | TUMBLINGWINDOW(dd, 1, 'Asia/Shanghai') | 61200 1, 140400 2 | 57600 [3.0]",
        "EWMA(SUM(x), 0.25) | TUMBLINGWINDOW(ss, 1) | 0 1e-9, 1 5e-9 | 0 [1.0E-9], 1 [2.0E-9]",
        "SUM(x) | TUMBLINGWINDOW(ss, 1) | 0 1e15, 0 1e-12, 0 -1e15 | 0 [1.0E-12]",
        "VARIANCE(x) | TUMBLINGWINDOW(ss, 1) | 0 1e15, 0 1000000000000001 | 0 [0.5]"
      })
  void whatDuckDbCannotSayHasItsValue(String value, String window, String events, String rows)
      throws Exception {
    Query query =
        Query.parse(
            "CREATE STREAM e (ts TIMESTAMP, x DOUBLE) WITH (topic = 'e/+', time = 'ts'); SELECT %s FROM e GROUP BY %s"
                .formatted(value, window));
    BatchWriter writer = LocalQuery.writer(query.streams().get(0));
    for (String event : events.split(", ", -1)) {
      String[] parts = event.split(" ", -1);
      writer.add(Long.parseLong(parts[0]) * 1000, Double.parseDouble(parts[1]));
    }
    try (LocalQuery run = new LocalQuery(tee, query, 1, 0, List.of("a"))) {
      run.send("a", query.streams().get(0), writer.finish());

      assertThat(
              run.results().stream()
                  .flatMap(
                      result ->
                          result.rows().stream()
                              .map(row -> result.start().getEpochSecond() + " " + row.values()))
                  .filter(row -> !row.endsWith("[null]")))
          .containsExactly(rows.split(", ", -1));
    }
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
        "MAX(big::INT) | 2147483648 | OVERFLOW",
        "MAX(CAST(big * 1e0 AS DECIMAL(3,1))) | 100 | OVERFLOW",
        "MAX(SQRT(big)) | -1 | OVERFLOW",
        "MAX(POWER(big, 400)) | 10 | OVERFLOW",
        "SUM(big * 1e20) | 1000000000 | OVERFLOW",
        "MAX(1e0 / big) | 0 | DIVISION_BY_ZERO",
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

  private record Outcome(List<WindowResult> results, long late) {}

  /** Runs the query, and loads its events into DuckDB too. */
  private static Outcome run(Query query, long seed, int workers) throws Exception {
    Random random = new Random(seed);
    long late = 0;
    List<WindowResult> results;
    try (LocalQuery run = new LocalQuery(tee, query, workers, 0, SOURCES, LIMITS)) {
      for (StreamDeclaration stream : query.streams()) {
        List<String> lines = new ArrayList<>();
        for (String source : SOURCES) {
          send(run, query, stream, source, random, lines);
        }
        late += load(query, stream, lines);
      }
      results = run.results();
    }
    assertThat(results).allMatch(result -> result.status() == WindowResult.Status.COMPLETE);
    return new Outcome(results, late);
  }

  /** Compares the rows of all windows together. */
  private static void assertSameRows(Query query, List<WindowResult> results, String sql)
      throws Exception {
    assertThat(
            results.stream()
                .flatMap(result -> result.rows().stream())
                .map(row -> "," + DuckDb.line(row.values())))
        .hasSizeGreaterThan(10)
        .containsExactlyInAnyOrderElementsOf(
            DuckDb.lines(query, duckDb.rows("SELECT '', * FROM (" + sql + ")")));
  }

  private static void compare(Query query, long seed, int workers) throws Exception {
    Outcome outcome = run(query, seed, workers);
    List<WindowResult> results = outcome.results();
    List<String> rows = new ArrayList<>();
    results.forEach(
        result ->
            result
                .rows()
                .forEach(row -> rows.add(result.start() + "," + DuckDb.line(row.values()))));

    assertThat(results.stream().mapToLong(WindowResult::lateEvents).sum())
        .isEqualTo(outcome.late())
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
    long span = 4 * Math.max(1000, query.windowSize().toMillis());
    long lateness = stream.lateness().toMillis();
    Object[] event = null;
    int batch = 0;
    int place = 0;
    for (int i = 0; i < EVENTS_PER_SOURCE; i++) {
      if (event == null || random.nextInt(10) > 0) {
        long behind = random.nextLong(random.nextInt(20) == 0 ? span + 2 * lateness : lateness);
        Instant time =
            Instant.ofEpochMilli(
                START + span * i / EVENTS_PER_SOURCE - (i < EVENTS_PER_SOURCE / 2 ? 0 : behind));
        event =
            stream.columns().stream()
                .map(column -> isNull(stream, column, random) ? null : value(column, time, random))
                .toArray();
      }
      if (stream.columns().get(1).name().equals("seq")) {
        event[1] = batch * 65_536L + place++;
      }
      writer.add(event);
      lines.add(
          source
              + ","
              + batch
              + ","
              + Arrays.stream(event).map(String::valueOf).collect(Collectors.joining(",")));
      if (random.nextInt(40) == 0) {
        run.send(source, stream, writer.take());
        batch++;
        place = 0;
      }
    }
    run.send(source, stream, writer.finish());
  }

  private static boolean isNull(StreamDeclaration stream, Column column, Random random) {
    return stream.name().equals("n")
        && !stream.notNull().contains(column.name())
        && random.nextInt(5) == 0;
  }

  private static Object value(Column column, Instant time, Random random) {
    int skewed = (int) (40 * Math.pow(random.nextDouble(), 3));
    boolean signed = column.name().equals("value") && random.nextBoolean();
    return switch (column.type().kind()) {
      case TIMESTAMP -> time;
      case DOUBLE ->
          random.nextGaussian()
              * Math.pow(10, column.name().equals("wide") ? random.nextInt(-12, 16) : 2);
      case BOOLEAN -> random.nextBoolean();
      case INT ->
          column.name().equals("value")
              ? random.nextInt() >> random.nextInt(32)
              : column.name().equals("property")
                  ? skewed % 2
                  : column.name().equals("i") ? random.nextInt(-1000, 1000) : skewed;
      case BIGINT -> random.nextLong() >> 16;
      case DECIMAL ->
          BigDecimal.valueOf(
              column.name().equals("d")
                  ? random.nextLong(-400, 400) * 250
                  : random.nextLong(signed ? 500 : 100_000),
              column.type().scale());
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
     FROM read_csv('%1$s', header = false, delim = ',', all_varchar = true, nullstr = 'null', names = ['source', 'batch'%2$s])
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
