package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisClient;
import dev.propolis.consumer.QueryConsumer;
import dev.propolis.engine.Readings;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Program;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** A stream of ordinary JSON messages, and a consumer of a query over it. */
public final class Vitals {
  static final String COUNTS =
      "SELECT SOURCE() AS bed, COUNT(*) AS n FROM vitals GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 2)";
  static final String ALERTS =
      "SELECT SOURCE() AS bed, hr FROM vitals WHERE hr > 120 EMIT EVERY 200 ms";

  final Collector<WindowResult> results = new Collector<>();
  final Collector<ViolationException> violations = new Collector<>();

  public static String sql(String filter, String select) {
    return "CREATE STREAM vitals (hr INT, spo2 DOUBLE, probe_on BOOLEAN PATH '$.probe.on') WITH (topic = '%s');\n%s;"
        .formatted(filter, select);
  }

  public static String reading(int hr, Object spo2, boolean probeOn) {
    return "{\"hr\":%d,\"spo2\":%s,\"probe\":{\"on\":%b}}".formatted(hr, spo2, probeOn);
  }

  static byte[] reading(int hr) {
    return Collector.utf8(reading(hr, 97.3, true));
  }

  /** Returns once a first result shows that the consumer follows the query. */
  static Vitals consume(PropolisClient client, String query) throws InterruptedException {
    Vitals vitals = new Vitals();
    QueryConsumer.subscribe(client, query, vitals.results, vitals.violations);
    vitals.results.next();
    return vitals;
  }

  /** Waits for a window with every source, after which none should lack one. */
  void awaitAllSources() throws InterruptedException {
    results.next(
        result -> result.status() == WindowResult.Status.COMPLETE && result.leftOut().isEmpty());
  }

  /** Requires whole results of {@link #COUNTS} until they have counted exactly these events. */
  void expectCounts(Map<String, Long> expected) throws InterruptedException {
    Map<Object, Long> counted = new HashMap<>();
    Instant deadline = Instant.now().plus(Program.PATIENCE);
    while (total(counted) < total(expected)) {
      WindowResult result = results.next();
      assertThat(result.status())
          .as("%s, having counted %s", result, counted)
          .isEqualTo(WindowResult.Status.COMPLETE);
      assertThat(result.leftOut()).as("left out of %s", result).isEmpty();
      assertThat(Instant.now()).as("the wait, having counted %s", counted).isBefore(deadline);
      Readings.rowsOf(result)
          .forEach(row -> counted.merge(row.get(0), (Long) row.get(1), Long::sum));
    }
    assertThat(counted).isEqualTo(expected);
  }

  private static long total(Map<?, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}
