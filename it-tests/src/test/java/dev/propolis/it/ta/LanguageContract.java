package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.query.LocalQuery;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The steps that need the device's floating point, or that outlast a window, on ordinary messages.
 */
@ExtendWith(TeeExtension.class)
class LanguageContract {
  private static final String VITALS =
      "CREATE STREAM vitals (hr INT, spo2 DOUBLE, probe_on BOOLEAN PATH '$.probe.on') WITH (topic = 'ward/+/vitals');";
  private static final String READING = "{\"hr\":%s,\"spo2\":%s,\"probe\":{\"on\":%s}}";

  private final Device bed = new Device(0, "a");

  @Test
  void aWardsQueryRunsOnItsMessages(Tee tee) throws Exception {
    String select =
        """
        SELECT SOURCE() AS bed, AVG(hr) AS hr, STDDEV(hr) AS spread, LAST(spo2) AS spo2,
               SUM(spo2), MAX(POWER(hr, 2)), MIN(FLOOR(spo2) % 10)
        FROM vitals WHERE probe_on GROUP BY SOURCE(), TUMBLINGWINDOW(mi, 1) HAVING AVG(hr) > 120
        """;
    try (ManualWorker worker = new ManualWorker(tee, new SignedQuery(tee, VITALS + select, "a"))) {
      bed.publish(5, READING.formatted(120, 99, true)).to(worker);
      bed.publish(6, READING.formatted(130, null, true)).to(worker);
      bed.publish(7, READING.formatted(null, 98, true)).to(worker);
      bed.publish(7, READING.formatted(140, 97.30000305175781, true)).to(worker);
      bed.publish(8, READING.formatted(0, 0, false)).to(worker);
      bed.heartbeat(60_000).to(worker);
      worker.release(0);

      assertThat(worker.verified())
          .containsExactly(
              "0: COMPLETE [[a, 130.000000, 10.0, 97.30000305175781, 294.3000030517578, 19600.0, 7.0]]");
    }
  }

  @Test
  void lagRemembersThroughEmptyTicksAndARestart(Tee tee) throws Exception {
    SignedQuery query =
        new SignedQuery(tee, VITALS + "SELECT hr - LAG(hr) AS rise FROM vitals", "a");
    long now = System.currentTimeMillis();
    long tick = now / 1000;
    List<byte[]> sent = new ArrayList<>();
    List<byte[]> snapshot;
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.release(tick - 1);
      bed.publish(now, "[{\"hr\":70},{\"hr\":72}]").to(worker);
      worker.release(tick);
      worker.release(tick + 1);
      snapshot = worker.save();
      sent.addAll(worker.sent);
    }
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      bed.publish(now + 1, "{\"hr\":100}").to(worker);
      worker.release(tick + 2);
      sent.addAll(worker.sent);
    }

    assertThat(
            LocalQuery.accept(query.verifier(), sent).stream()
                .flatMap(result -> result.rows().stream()))
        .map(row -> row.values().toString())
        .containsExactly("[null]", "[2]", "[28]");
  }

  @Test
  void aSessionEndsInItsOwnWindowHoweverManyTheHostWouldClose(Tee tee) throws Exception {
    SignedQuery query =
        new SignedQuery(
            tee, VITALS + "SELECT SUM(hr) FROM vitals GROUP BY SESSIONWINDOW(ss, 10)", "a");
    List<byte[]> snapshot;
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      bed.publish(999, "{\"hr\":70}").to(worker);
      bed.heartbeat(100_000).to(worker);
      worker.release(99);
      worker.release(99);
      snapshot = worker.save();
      assertThat(worker.verified()).containsExactly("0: COMPLETE", "1: COMPLETE");
    }
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      worker.load(snapshot);
      for (int close = 0; close < 13; close++) {
        worker.release(99);
      }

      assertThat(worker.verified())
          .filteredOn(result -> result.contains("["))
          .containsExactly("10: COMPLETE [[70]]");
      assertThat(worker.verified()).endsWith("14 and 85 more: COMPLETE");
    }
  }
}
