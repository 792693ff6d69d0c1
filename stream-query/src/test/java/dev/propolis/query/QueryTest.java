package dev.propolis.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Windowing;
import dev.propolis.query.internal.plan.Compiler;
import dev.propolis.query.internal.sql.Analysis;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class QueryTest {
  private static final String STREAM =
      "CREATE STREAM s (ts TIMESTAMP, k INT, v DECIMAL(9,3), id VARCHAR(32)) WITH (topic = 's/+', time = 'ts');\n";
  private static final String WINDOW = " GROUP BY TUMBLINGWINDOW(ss, 1)";

  /** The caret stands where the refusal must point. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT ^kk FROM s | unknown column kk; there are ts, k, v, id
          SELECT k FROM ^t | unknown stream t
          ^SELEC k FROM s | did not expect 'SELEC'
          SELECT k, ^FROM s | did not expect 'FROM'
          SELECT k FROM s WHERE^ | ends too early
          SELECT k FROM s WHERE id = ^'a | not closed
          SELECT k FROM s WHERE id = ^‘a’ | straight quotes
          ^SELECT COUNT(*) FROM s | needs a window
          SELECT k, ^v FROM s GROUP BY k, ~ | v must be in GROUP BY
          SELECT ^* FROM s GROUP BY k, ~ | name the columns
          SELECT k FROM s WHERE ^SUM(v) > 1 | use HAVING
          SELECT SUM(^MAX(v)) FROM s GROUP BY ~ | inside another
          SELECT ^SUM(id) FROM s GROUP BY ~ | needs a number, not VARCHAR(32)
          SELECT ^SUM(DISTINCT k) FROM s GROUP BY ~ | does not take DISTINCT
          SELECT ^QUANTILE_DISC(id, 0.5) FROM s GROUP BY ~ | needs a number
          SELECT QUANTILE_CONT(v, ^95) FROM s GROUP BY ~ | from 0 to 1
          SELECT ^KURTOSIS(v) FROM s | KURTOSIS is not supported
          SELECT k FROM s WHERE ^id = 3 | do not go together
          SELECT k FROM s WHERE ^k | needs a condition
          SELECT ^(k > 1) + 1 FROM s | needs a number, not BOOLEAN
          SELECT ^9223372036854775808 FROM s | does not fit
          SELECT v * ^1e999 FROM s | does not fit a DOUBLE
          SELECT k + ^1_000 FROM s | plain digits
          SELECT ^0x1F FROM s | plain digits
          SELECT ^2.5E FROM s | plain digits
          SELECT k FROM s WHERE ts < ^TIMESTAMP '2013-01-31 23:59:00.0005' | whole milliseconds
          SELECT CASE WHEN id = 'a' THEN 1 ELSE 0 END FROM s GROUP BY TUMBLINGWINDOW(ss, 1) ORDER BY ^CASE WHEN id = 'A' THEN 1 ELSE 0 END | column of the result
          SELECT ^v*v*v*v*v*v*v FROM s | decimal places
          SELECT k, ^v AS K FROM s | two columns are called K
          ^SELECT k AS window_start FROM s | of their own
          SELECT ^k FROM s a JOIN s b ON a.k = b.k GROUP BY ~ | more than one column
          SELECT a.k FROM s a ^FULL JOIN s b ON a.k = b.k GROUP BY ~ | FULL JOIN is not supported
          SELECT k FROM s ^UNION SELECT k, v FROM s GROUP BY ~ | 1 and 2 columns
          SELECT k FROM s GROUP BY ~ ORDER BY ^v | column of the result
          SELECT k FROM s GROUP BY ~ LIMIT ^0 | from 1 to
          SELECT EWMA(SUM(v), ^1.5) FROM s GROUP BY ~ | weight
          SELECT k FROM s GROUP BY TUMBLINGWINDOW(^weeks, 1) | unit
          SELECT k FROM s GROUP BY TUMBLINGWINDOW(ss, ^0) | size
          SELECT k FROM s GROUP BY HOPPINGWINDOW(ss, 100, ^1) | at most 64 hops
          SELECT k FROM s GROUP BY ^COUNTWINDOW(5) | a window is
          SELECT k FROM s GROUP BY TUMBLINGWINDOW(dd, 1, ^'Mars/Olympus') | unknown time zone
          SELECT ^MEDIAN(v) FROM s GROUP BY SESSIONWINDOW(ss, 1) | not supported with SESSIONWINDOW
          SELECT COUNT(*) FROM s a ^JOIN s b ON a.k = b.k GROUP BY SESSIONWINDOW(ss, 1) | a join is not supported
          SELECT k FROM s GROUP BY ~ ^EMIT EVERY 1 s | no window
          SELECT k FROM s EMIT EVERY 1s LIMIT ^60000 | from 1 to 10922
          SELECT k FROM s ^EMIT EVERY 2s | to 1 s
          SELECT a.k FROM s a^, s b | a join needs a window
          ^SELECT DISTINCT k FROM s | DISTINCT needs a window
          ^SELECT k FROM s LIMIT 5 | LIMIT needs a window
          SELECT LAG(k) ^OVER (ORDER BY ts) FROM s | SOURCE() in PARTITION BY
          SELECT LAG(k) OVER (PARTITION BY SOURCE() ORDER BY ^v) FROM s | only by the event's time
          SELECT ^LAST(n) FROM (SELECT COUNT(*) AS n FROM s GROUP BY k, ~) | ORDER BY column
          SELECT k FROM s WHERE id LIKE ^'a!' ESCAPE '!' | cannot end with
          SELECT TOPIC(^0) FROM s | from 1 to
          SELECT k FROM s GROUP BY TUMBLINGWINDOW(ss, 1), ^TUMBLINGWINDOW(ss, 2) | share one window
          CREATE STREAM t (x ^BLOB) WITH (topic = 't') ; SELECT x FROM t | BLOB is not supported
          CREATE STREAM t (x ^VARCHAR(257)) WITH (topic = 't') ; SELECT x FROM t | 1 to 256 bytes
          CREATE STREAM t (x INT PATH ^'$.a[*]') WITH (topic = 't') ; SELECT x FROM t | without wildcards
          CREATE STREAM t (x ^DECIMAL(19,2)) WITH (topic = 't') ; SELECT x FROM t | 1 to 18 digits
          CREATE STREAM t (x INT) WITH (topic = 't', time = ^'x'); SELECT x FROM t | TIMESTAMP column
          CREATE STREAM t (x TIMESTAMP) ^WITH (time = 'x'); SELECT x FROM t | the setting topic
          CREATE STREAM t (x TIMESTAMP) WITH (time = 'x', topic = ^'#/t'); SELECT x FROM t | #
          CREATE STREAM t (x TIMESTAMP) WITH (time = 'x', topic = 't', lateness = ^'2'); SELECT x FROM t | such as '2s'
          CREATE STREAM t (x TIMESTAMP) WITH (time = 'x', topic = 's/1'); SELECT x FROM s, ^t GROUP BY ~ | both s and t
          CREATE STREAM ^t (x TIMESTAMP) WITH (time = 'x', topic = 't', lateness = '1h'); SELECT x FROM t GROUP BY TUMBLINGWINDOW(ss, 1) | 800 windows
          """)
  void refusesWithLineColumnAndCause(String text, String cause) {
    String marked = text.replace("~", "TUMBLINGWINDOW(ss, 1)");
    assertThatThrownBy(() -> Query.parse(STREAM + marked.replace("^", "")))
        .isInstanceOf(QueryException.class)
        .hasMessageContaining(cause)
        .hasMessageStartingWith("line 2, column " + (marked.indexOf('^') + 1) + ": ");
  }

  static Stream<Arguments> huge() {
    String doubling =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    ", t%d AS (SELECT k FROM t%d UNION ALL SELECT k FROM t%d)"
                        .formatted(i + 1, i, i))
            .collect(Collectors.joining());
    return Stream.of(
        Arguments.of("at most 16384 bytes", " ".repeat(20_000)),
        Arguments.of("words and signs", "(".repeat(5000)),
        Arguments.of(
            "levels deep", "SELECT " + "(".repeat(1500) + "k" + ")".repeat(1500) + " FROM s"),
        Arguments.of("levels deep", "SELECT " + "- ".repeat(3000) + "k FROM s"),
        Arguments.of("levels deep", "SELECT k" + "+k".repeat(1500) + " FROM s"),
        Arguments.of("terms", "SELECT " + "ABS(".repeat(40) + "k" + ")".repeat(40) + " FROM s"),
        Arguments.of(
            "terms",
            "SELECT k+k AS k FROM (".repeat(20) + "SELECT k FROM s" + WINDOW + ")".repeat(20)),
        Arguments.of(
            "values at once",
            "SELECT " + "k+(".repeat(20) + "k" + ")".repeat(20) + " FROM s" + WINDOW),
        Arguments.of(
            "too many times",
            "WITH t0 AS (SELECT k FROM s" + WINDOW + ")" + doubling + " SELECT k FROM t40"),
        Arguments.of(
            "more than 64 steps",
            IntStream.range(0, 30)
                .mapToObj(i -> "MEDIAN(k+" + i + ")")
                .collect(Collectors.joining(",", "SELECT ", " FROM s" + WINDOW))),
        Arguments.of(
            "504 bytes",
            IntStream.range(0, 16)
                .mapToObj(i -> "id AS c" + i)
                .collect(Collectors.joining(",", "SELECT ", " FROM s" + WINDOW))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("huge")
  void refusesWhatIsBeyondALimit(String limit, String sql) {
    assertThatThrownBy(() -> Query.parse(STREAM + sql))
        .isInstanceOf(QueryException.class)
        .hasMessageContaining(limit);
  }

  @Test
  void givesEachResultItsDocumentedType() throws QueryException {
    Query query =
        Query.parse(
            STREAM
                + "SELECT id, COUNT(*), SUM(k), SUM(v), AVG(k), MEDIAN(v), MAX(ts), MIN(k), MAX(v * v), EWMA(SUM(v), 0.5) FROM s"
                + WINDOW
                + ", id");

    assertThat(query.columns())
        .map(column -> column.name() + " " + column.type())
        .containsExactly(
            "id VARCHAR(32)",
            "count BIGINT",
            "sum BIGINT",
            "sum_4 DECIMAL(18,3)",
            "avg DECIMAL(18,6)",
            "median DECIMAL(18,4)",
            "max TIMESTAMP",
            "min INT",
            "max_9 DECIMAL(18,6)",
            "ewma DECIMAL(18,6)");
  }

  @Test
  void readsOnlyTheColumnsItNeedsAndReducesThemOnArrival() throws QueryException {
    Program program =
        compile(
            Query.parse(
                STREAM.replace(", v DECIMAL(9,3)", " NOT NULL, v DECIMAL(9,3) NOT NULL")
                    + "SELECT k, SUM(v) FROM s WHERE k > 0"
                    + WINDOW
                    + ", k"));

    assertThat(program.streams().get(0).fields())
        .map(field -> field.column().name())
        .containsExactly("k", "v");
    assertThat(program.steps())
        .map(step -> step.phase() + " " + step.primitive())
        .containsExactly("BATCH FILTER", "FOLD REDUCE");
  }

  /** A query is partitioned only if leaving a source out changes no row of another. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    true  | SELECT SOURCE(), SUM(v) FROM s GROUP BY SOURCE(), ~
    true  | SELECT k, MEDIAN(v), COUNT(DISTINCT id) FROM s GROUP BY k, SOURCE(), ~ HAVING SUM(v) > 1
    true  | SELECT k, v FROM s WHERE v > 1 GROUP BY ~
    true  | SELECT k FROM s GROUP BY ~ QUALIFY RANK() OVER (PARTITION BY SOURCE() ORDER BY v) <= 2
    true  | SELECT who, MAX(n) FROM (SELECT SOURCE() AS who, COUNT(*) AS n FROM s GROUP BY SOURCE(), k, ~) GROUP BY who
    true  | SELECT SOURCE(), COUNT(*) FROM s GROUP BY SOURCE(), SESSIONWINDOW(ss, 1)
    true  | SELECT LAG(v) FROM s GROUP BY ~
    true  | SELECT a.k FROM s a LEFT JOIN s b ON SOURCE(a) = SOURCE(b) GROUP BY ~
    false | SELECT COUNT(*) FROM s a LEFT JOIN s b ON SOURCE(a) = SOURCE(b) AND b.k > 1 GROUP BY SOURCE(b), ~
    false | SELECT a.k FROM s a LEFT JOIN s b ON a.k = b.k GROUP BY ~
    false | SELECT LAG(v) OVER (PARTITION BY k) FROM s GROUP BY ~
    false | SELECT k, COUNT(*) FROM s GROUP BY k, SESSIONWINDOW(ss, 1)
    false | SELECT SUM(v) FROM s GROUP BY ~
    false | SELECT id, SUM(v) FROM s GROUP BY id, ~
    false | SELECT DISTINCT k FROM s GROUP BY ~
          false | SELECT k FROM s GROUP BY ~ UNION SELECT k FROM s
          false | SELECT SOURCE(), EWMA(SUM(v), 0.5) FROM s GROUP BY SOURCE(), ~
    false | SELECT SOURCE(), SUM(v) AS t FROM s GROUP BY SOURCE(), ~ ORDER BY t LIMIT 3
    false | SELECT k FROM s GROUP BY ~ QUALIFY RANK() OVER (PARTITION BY k ORDER BY v) <= 2
    false | SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM s GROUP BY SOURCE(), ~)
    false | SELECT a.k FROM s a JOIN s b ON a.k = b.k GROUP BY ~
    false | SELECT w, SUM(v) FROM (SELECT CASE WHEN SOURCE() = 'x' THEN 1 ELSE 0 END AS w, v FROM s) GROUP BY w, ~
    """)
  void provesWhetherEveryRowIsOfOneSource(boolean partitioned, String select)
      throws QueryException {
    assertThat(
            compile(Query.parse(STREAM + select.replace("~", "TUMBLINGWINDOW(ss, 1)")))
                .partitioned())
        .isEqualTo(partitioned);
  }

  @Test
  void theBuilderGivesTheStepsOfTheSameQueryInSql() throws Exception {
    Query written =
        Query.parse(Files.readString(Path.of("../examples/queries/load-prediction.sql")));
    Expression load = Expression.column("value").sum();

    Query built =
        Pipeline.ingress(written.streams().get(0))
            .window(Duration.ofSeconds(1))
            .filter(Expression.column("property").is(Expression.value(1)))
            .groupBy("house")
            .aggregate(load.as("load"), load.ewma(new BigDecimal("0.25")).as("predicted"))
            .orderBy(Expression.column("house"))
            .egress();

    assertThat(compile(built)).isEqualTo(compile(written));
  }

  @Test
  void eachOperatorOfTheBuilderIsItsClause() throws QueryException {
    Pipeline s =
        Pipeline.ingress(Query.parse(STREAM + "SELECT k FROM s" + WINDOW).streams().get(0))
            .window(Duration.ofSeconds(1));
    Expression k = Expression.column("k");
    Expression v = Expression.column("v");
    Expression half = Expression.value(new BigDecimal("-0.5"));
    Map<String, Pipeline> same =
        Map.of(
            "SELECT DISTINCT k FROM s~",
            s.select(k).distinct(),
            "SELECT k FROM s~ UNION ALL SELECT v FROM s",
            s.select(k).union(s.select(v)),
            "SELECT a.k, b.v FROM s a JOIN s b ON a.k = b.k~",
            s.select(k).join(s, List.of("k"), List.of("v")),
            "SELECT a.k, b.v FROM s a, s b~",
            s.select(k).join(s, List.of(), List.of("v")),
            "SELECT k, v FROM s~ QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) <= 3",
            s.select(k, v).groupBy("k").top(3, v.descending()),
            "SELECT COUNT(*), COUNT(DISTINCT k), AVG(v), MIN(v), MAX(v), MEDIAN(v) FROM s~",
            s.groupBy()
                .aggregate(
                    Expression.count(), k.countDistinct(), v.avg(), v.min(), v.max(), v.median()),
            "SELECT STDDEV(v), VARIANCE(v), FIRST(v), LAST(v), QUANTILE_CONT(v, 0.9) FROM s~",
            s.groupBy()
                .aggregate(
                    v.stddev(),
                    v.variance(),
                    v.first(),
                    v.last(),
                    v.quantile(new BigDecimal("0.9"))),
            "SELECT SOURCE(), TOPIC(2), SENT_AT(), LAG(v), k IS NULL, id LIKE 'a%', TRUE, 1.5e-9 FROM s~",
            s.select(
                Expression.source(),
                Expression.topic(2),
                Expression.sentAt(),
                v.lag(),
                k.isNull(),
                Expression.column("id").like("a%"),
                Expression.value(true),
                Expression.ofDouble(1.5e-9)),
            "SELECT (k + v - -0.5) * k / v FROM s~",
            s.select(k.plus(v).minus(half).times(k).dividedBy(v)),
            "SELECT k FROM s WHERE k < v AND k <= -0.5 OR k > v OR NOT ts >= TIMESTAMP '1970-01-01 00:00:00'~",
            s.filter(
                    k.below(v)
                        .and(k.atMost(half))
                        .or(k.above(v))
                        .or(Expression.column("ts").atLeast(Expression.value(Instant.EPOCH)).not()))
                .select(k));

    for (Map.Entry<String, Pipeline> pair : same.entrySet()) {
      assertThat(compile(pair.getValue().egress()))
          .as(pair.getKey())
          .isEqualTo(compile(Query.parse(STREAM + pair.getKey().replace("~", WINDOW))));
    }
  }

  @Test
  void aDeclarationSurvivesBeingWrittenAgain() throws QueryException {
    StreamDeclaration stream =
        Query.parse(
                """
                CREATE STREAM s (a FLOAT NOT NULL PATH '$.x.y[0]', b BOOL PATH '$."x.y"[''say "a"'']', c VARCHAR)
                  WITH (topic = 's', timezone = 'Europe/Berlin');
                SELECT a FROM s
                """)
            .streams()
            .get(0);

    assertThat(stream.columns())
        .map(Column::type)
        .containsExactly(ColumnType.DOUBLE, ColumnType.BOOLEAN, ColumnType.varchar(64));
    assertThat(stream.paths())
        .isEqualTo(Map.of("a", List.of("x", "y", "0"), "b", List.of("x.y", "say \"a\"")));
    assertThat(stream.notNull()).containsExactly("a");
    assertThat(stream.timeIndex()).isEqualTo(-1);
    assertThat(Pipeline.ingress(stream).egress().streams()).containsExactly(stream);
  }

  @ParameterizedTest
  @CsvSource({"'', 1000, 682", "EMIT EVERY 200 ms, 200, 682", "emit every 50ms limit 7, 50, 7"})
  void aQueryWithNoWindowHasAPace(String emit, long pace, int rows) throws QueryException {
    assertThat(compile(Query.parse(STREAM + "SELECT k FROM s " + emit)).windows())
        .isEqualTo(Windowing.paced(pace, rows));
  }

  @Test
  void theBuilderKeepsNamesAndTextsFromBecomingSyntax() throws QueryException {
    String name = "a\" FROM t; --";
    List<Column> columns =
        List.of(new Column("ts", ColumnType.TIMESTAMP), new Column(name, ColumnType.varchar(20)));
    StreamDeclaration stream =
        new StreamDeclaration("s", columns, "it's/+", "ts", Duration.ZERO, Optional.of("beds"));

    Query query =
        Pipeline.ingress(stream)
            .window(Duration.ofSeconds(1))
            .select(Expression.column(name), Expression.value("' OR '").as("x"))
            .egress();

    assertThat(query.streams()).containsExactly(stream);
    assertThat(query.columns())
        .containsExactly(columns.get(1), new Column("x", ColumnType.varchar(6)));
  }

  @Test
  void aMangledExampleIsCompiledOrRefusedAndNothingElse() throws IOException {
    Random random = new Random(1);
    int compiled = 0;
    for (String example : List.of("power", "join", "topk", "load-prediction")) {
      List<String> words =
          List.of(
              Files.readString(Path.of("../examples/queries", example + ".sql"))
                  .replaceAll("--.*", "")
                  .split("\\b", -1));
      for (int round = 0; round < 500; round++) {
        List<String> mangled = new ArrayList<>(words);
        mangled.set(random.nextInt(words.size()), words.get(random.nextInt(words.size())));
        try {
          Query.parse(String.join("", mangled));
          compiled++;
        } catch (QueryException e) {
          assertThat(e.line()).isPositive();
        }
      }
    }
    assertThat(compiled).isBetween(100, 1000);
  }

  private static Program compile(Query query) {
    return Analysis.analyse(query.sql(), Compiler::compile);
  }
}
