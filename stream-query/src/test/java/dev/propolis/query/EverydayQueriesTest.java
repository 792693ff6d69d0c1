package dev.propolis.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What users of eKuiper and DuckDB write first is compiled, or refused by its name. */
class EverydayQueriesTest {
  private static final String STREAM =
      """
      CREATE STREAM demo (deviceId VARCHAR, temperature FLOAT, humidity DOUBLE, battery INT, status STRING,
                          online BOOLEAN, power DOUBLE PATH '$.ENERGY.Power', ts TIMESTAMP)
        WITH (topic = 'devices/+/data');
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM demo",
        "SELECT * FROM demo WHERE temperature > 30",
        "select deviceId, temperature * 9 / 5 + 32 as fahrenheit from demo where online",
        "SELECT SOURCE(), TOPIC(2), SENT_AT(), battery FROM demo WHERE battery < 15 AND status != 'charging' EMIT EVERY 100 ms",
        "SELECT deviceId FROM demo WHERE temperature IS NULL OR online IS NOT TRUE",
        "SELECT deviceId FROM demo WHERE status IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l')",
        "SELECT deviceId FROM demo WHERE temperature > 1 AND humidity > 2 AND battery > 3 AND online AND power > 4 AND status = 'x' OR deviceId = 'y' OR NOT online",
        "SELECT deviceId FROM demo WHERE deviceId LIKE 'kitchen%' AND TOPIC() NOT LIKE '%/test/%'",
        "SELECT deviceId FROM demo WHERE temperature BETWEEN humidity - 5 AND humidity + 5 AND ts > '2024-01-01'",
        "SELECT CASE WHEN temperature < 0 THEN 'ice' WHEN temperature < 10 THEN 'cold' WHEN temperature < 25 THEN 'mild' ELSE 'hot' END AS feel FROM demo",
        "SELECT CASE battery WHEN 0 THEN 0 WHEN 1 THEN 9 WHEN 2 THEN 8 WHEN 3 THEN 7 WHEN 4 THEN 6 WHEN 5 THEN 5 WHEN 6 THEN 4 WHEN 7 THEN 3 WHEN 8 THEN 2 END FROM demo",
        "SELECT COALESCE(status, 'unknown'), CAST(temperature AS INT), battery::DOUBLE PRECISION, temperature > 30 AS hot FROM demo",
        "SELECT temperature - lag(temperature) AS rise FROM demo",
        "SELECT status, LAG(status) OVER (PARTITION BY SOURCE() ORDER BY SENT_AT()) AS before FROM demo QUALIFY status IS DISTINCT FROM before",
        "SELECT avg(temperature), max(temperature), min(temperature), count(*) FROM demo GROUP BY TumblingWindow(ss, 10)",
        "SELECT deviceId, round(avg(temperature), 1) AS t FROM demo GROUP BY deviceId, HOPPINGWINDOW(mi, 5, 1) HAVING t > 30",
        "SELECT deviceId, stddev(temperature), variance(humidity), first(power), last(power) FROM demo GROUP BY 1, TUMBLINGWINDOW(mi, 1)",
        "SELECT TOPIC(2) AS device, MAX(power) - MIN(power), SUM(power) FROM demo GROUP BY TOPIC(2), TUMBLINGWINDOW(dd, 1, 'Asia/Shanghai')",
        "SELECT median(power), quantile_cont(power, 0.95), percentile_disc(0.99) WITHIN GROUP (ORDER BY power) FROM demo GROUP BY TUMBLINGWINDOW(hh, 1)",
        "SELECT count(*) FILTER (WHERE NOT online), count_if(battery < 10), bool_and(online), arg_max(deviceId, temperature) FROM demo GROUP BY TUMBLINGWINDOW(mi, 1)",
        "SELECT sqrt(avg(power(power, 2))) AS rms, EWMA(avg(power), 0.2) FROM demo GROUP BY TUMBLINGWINDOW(ss, 1)",
        "SELECT floor(temperature / 5) * 5 AS bucket, count(*) FROM demo GROUP BY bucket, TUMBLINGWINDOW(mi, 1) ORDER BY bucket",
        "SELECT deviceId, count(*) FROM demo GROUP BY deviceId, SESSIONWINDOW(mi, 10, 2)",
        "SELECT SOURCE(), MAX(SENT_AT()) FROM demo GROUP BY SOURCE(), SESSIONWINDOW(mi, 1)",
        "SELECT a.deviceId, b.status FROM demo a LEFT JOIN demo b ON a.deviceId = b.deviceId AND NOT b.online GROUP BY TUMBLINGWINDOW(ss, 5)",
        "SELECT path, filter FROM (SELECT status AS path, battery filter FROM demo) emit"
      })
  void isCompiled(String select) throws QueryException {
    assertThat(Query.parse(STREAM + select).columns()).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '?',
      quoteCharacter = '@',
      textBlock =
          """
          SELECT count(*) FROM demo GROUP BY COUNTWINDOW(5) ? COUNTWINDOW is not supported
          SELECT count(*) FROM demo GROUP BY SLIDINGWINDOW(ss, 10) ? SLIDINGWINDOW is not supported in this form
          SELECT window_start(), count(*) FROM demo GROUP BY TUMBLINGWINDOW(ss, 1) ? every result has the column window_start
          SELECT avg(temperature) FROM demo ? needs a window
          SELECT meta(topic) FROM demo ? use TOPIC()
          SELECT cast(battery, "float") FROM demo ? CAST(value AS type)
          SELECT CAST(status AS DOUBLE) FROM demo ? CAST to or from a text is not supported
          SELECT TRY_CAST(battery AS INT) FROM demo ? TRY_CAST is not supported
          SELECT * FROM demo WHERE status = "on" ? A text goes in single quotes
          SELECT * FROM demo WHERE lag(status) != status ? use QUALIFY
          SELECT lag(status) OVER (WHEN online) FROM demo ? OVER (WHEN ...) is not supported
          SELECT lag(status IGNORE NULLS) FROM demo ? IGNORE NULLS is not supported
          SELECT lead(status) OVER (ORDER BY ts) FROM demo ? LEAD is not supported
          SELECT changed_col(true, status) FROM demo ? CHANGED_COL is not supported
          SELECT ENERGY->Power FROM demo ? -> is not supported; declare a column with PATH
          SELECT demo.ENERGY.Power FROM demo ? nested names are not supported
          SELECT readings[0] FROM demo ? arrays are not supported
          SELECT `status` FROM demo ? backticks are not supported
          SELECT deviceId || ':' || status FROM demo ? || is not supported
          SELECT * FROM demo WHERE status LIKE deviceId ? computed pattern is not supported
          SELECT upper(status) FROM demo ? UPPER is not supported
          SELECT left(status, 2) FROM demo ? LEFT is not supported
          SELECT temperature ^ 2 FROM demo ? use POWER
          SELECT * FROM demo WHERE status ILIKE 'on' ? ILIKE is not supported
          SELECT * FROM demo WHERE status NOT SIMILAR TO 'on' ? SIMILAR TO is not supported
          SELECT * FROM demo WHERE ts > SENT_AT() - INTERVAL 5 MINUTE ? INTERVAL is not supported
          SELECT EXTRACT(HOUR FROM ts) FROM demo ? EXTRACT is not supported
          SELECT date_trunc('hour', ts) FROM demo ? DATE_TRUNC is not supported
          SELECT * FROM demo WHERE power > (SELECT avg(power) FROM demo) ? a subquery in an expression is not supported
          SELECT * FROM demo WHERE status IN (SELECT status FROM demo) ? a subquery in an expression is not supported
          SELECT * FROM demo WHERE EXISTS (SELECT 1 FROM demo) ? EXISTS is not supported
          SELECT * EXCLUDE (ts) FROM demo ? EXCLUDE is not supported
          SELECT status, count(*) FROM demo GROUP BY ALL ? BY ALL is not supported
          SELECT avg(power) OVER (ORDER BY ts ROWS 5 PRECEDING) FROM demo ? ROWS is not supported
          SELECT avg(power) OVER (PARTITION BY status) FROM demo ? AVG with OVER is not supported
          SELECT row_number() OVER (ORDER BY ts) FROM demo ? only as QUALIFY
          SELECT * FROM demo a JOIN demo b USING (deviceId) ? USING is not supported
          SELECT * FROM demo ASOF JOIN demo b ON battery > 1 ? ASOF JOIN is not supported
          SELECT status FROM demo EXCEPT SELECT deviceId FROM demo ? EXCEPT is not supported
          SELECT * FROM demo ORDER BY power NULLS FIRST ? NULLS FIRST is not supported
          SELECT * FROM demo LIMIT 5 OFFSET 5 ? OFFSET is not supported
          INSERT INTO alerts SELECT * FROM demo ? INSERT is not supported
          CREATE TABLE t (a INT); SELECT * FROM t ? a table needs a PRIMARY KEY
          CREATE STREAM t () WITH (topic = 't'); SELECT * FROM t ? without columns is not supported
          CREATE STREAM t (a STRUCT(b INT)) WITH (topic = 't'); SELECT * FROM t ? STRUCT is not supported
          CREATE STREAM t (a INT) WITH (DATASOURCE="t", FORMAT="JSON"); SELECT * FROM t ? unknown setting datasource; a stream has topic
          """)
  void isRefusedByName(String sql, String cause) {
    assertThatThrownBy(() -> Query.parse(STREAM + sql))
        .isInstanceOf(QueryException.class)
        .hasMessageContaining(cause);
  }
}
