package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.propolis.it.support.Markers;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.StockClient;
import dev.propolis.it.support.StockProgram;
import dev.propolis.it.support.TestStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.assertj.core.api.ThrowingConsumer;

/** Beds, a nurse and a doctor, all with paho, and a query between them, on either back end. */
public final class VitalsThroughProxies {
  private static final long WINDOW = 3000;
  private static final String SELECT =
      """
      SELECT SOURCE() AS bed, AVG(hr) AS hr, STDDEV(hr) AS spread, LAST(spo2) AS spo2
      FROM vitals WHERE probe_on GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 3) HAVING AVG(hr) > 120\
      """;

  private record Reading(String topic, int hr, String spo2, boolean probeOn) {
    String json() {
      return Vitals.reading(hr, spo2, probeOn);
    }
  }

  private VitalsThroughProxies() {}

  /**
   * Needs {@code sealed/#} to be sealed.
   *
   * @param whileRunning is given a reading's digits, to look for while the query still runs
   */
  public static void check(TestStack stack, Path dir, ThrowingConsumer<String> whileRunning)
      throws Exception {
    String spo2 =
        "97.3" + ThreadLocalRandom.current().nextLong(1_000_000_000L, 9_999_999_999L) + "1";
    try (StockProgram paho = StockProgram.paho();
        ProxyProcess ward =
            new ProxyProcess(stack, stack.port(), Files.createDirectory(dir.resolve("ward")));
        ProxyProcess office =
            new ProxyProcess(stack, stack.port(), Files.createDirectory(dir.resolve("office")));
        LiveQuery query = new LiveQuery(stack, "vitals")) {
      Principal racing = query.addSource("racing");
      Principal calm = query.addSource("calm");
      query.start(Vitals.sql(query.topicOf("+"), SELECT));
      StockClient nurse =
          paho.client(stack.add("vitals-nurse", query.topicOf("+")), office.port)
              .connect()
              .subscribe(query.topicOf("+"), 1);
      JsonResults doctor =
          new JsonResults(
              paho.client(stack.add("vitals-doctor", query.output()), office.port)
                  .connect()
                  .subscribe(query.output(), 1));
      StockClient first = paho.client(racing, ward.port).connect();
      StockClient second = paho.client(calm, ward.port).mqtt5(false).connect();
      doctor.nextWhole();

      String racingTopic = query.topicOf(racing.name());
      List<Reading> readings =
          List.of(
              new Reading(racingTopic, 120, "90", true),
              new Reading(racingTopic, 0, "0", false),
              new Reading(racingTopic, 130, "91", true),
              new Reading(racingTopic, 140, spo2, true),
              new Reading(query.topicOf(calm.name()), 72, spo2, true));
      List<CompletableFuture<Void>> acknowledgements = new ArrayList<>();
      for (Reading reading : readings) {
        StockClient bed = reading.topic().equals(racingTopic) ? first : second;
        acknowledgements.add(bed.publish(reading.topic(), reading.json(), 1));
      }
      assertThat(acknowledgements)
          .allSatisfy(answer -> assertThat(answer).succeedsWithin(Program.PATIENCE));

      // A window can end between any two readings, so each one that has some is checked.
      for (Map.Entry<Instant, List<Reading>> window : byWindow(readings, nurse).entrySet()) {
        String start = window.getKey().toString();
        Map<String, Object> result =
            doctor.until(message -> start.equals(message.get("window_start")));
        assertThat(result)
            .containsEntry("type", "window")
            .containsEntry("query", "vitals")
            .containsEntry("status", "complete")
            .containsEntry("left_out", List.of());
        checkRows(
            JsonResults.rowsOf(result),
            racing.name(),
            window.getValue().stream()
                .filter(reading -> reading.topic().equals(racingTopic) && reading.probeOn())
                .toList());
      }
      // Heartbeats have closed those windows, and the nurse has had none.
      assertThat(nurse.arrivals.rest()).isEmpty();

      whileRunning.accept(spo2);
      assertThat(Markers.filesHolding(stack.dir, spo2)).isEmpty();
      assertThat(Markers.filesHolding(dir, spo2)).isEmpty();
    }
  }

  /** Requires each reading to arrive once, and groups them by the start of their window. */
  private static SortedMap<Instant, List<Reading>> byWindow(List<Reading> sent, StockClient nurse)
      throws InterruptedException {
    List<Reading> awaited = new ArrayList<>(sent);
    SortedMap<Instant, List<Reading>> windows = new TreeMap<>();
    while (!awaited.isEmpty()) {
      StockClient.Arrival arrival = nurse.arrivals.next();
      Reading reading =
          awaited.stream()
              .filter(next -> next.topic().equals(arrival.topic()))
              .findFirst()
              .orElseThrow();
      awaited.remove(reading);
      assertThat(arrival.payload()).isEqualTo(reading.json());
      long sentAt =
          Instant.parse((String) arrival.properties().get("propolis-sent-at")).toEpochMilli();
      windows
          .computeIfAbsent(
              Instant.ofEpochMilli(sentAt - sentAt % WINDOW), start -> new ArrayList<>())
          .add(reading);
    }
    return windows;
  }

  /** Requires what {@link #SELECT} makes of one bed's readings, and no other bed's row. */
  private static void checkRows(List<Map<String, Object>> rows, String bed, List<Reading> counted) {
    double mean = counted.stream().mapToInt(Reading::hr).average().orElse(0);
    if (mean <= 120) {
      assertThat(rows).isEmpty();
      return;
    }
    assertThat(rows).hasSize(1);
    Map<String, Object> row = rows.get(0);
    assertThat(row).containsOnlyKeys("bed", "hr", "spread", "spo2").containsEntry("bed", bed);
    assertThat(((Number) row.get("hr")).doubleValue()).isEqualTo(mean);
    assertThat(((Number) row.get("spo2")).doubleValue())
        .isEqualTo(Double.parseDouble(counted.get(counted.size() - 1).spo2()));
    if (counted.size() == 1) {
      assertThat(row).containsEntry("spread", null);
    } else {
      double squares = counted.stream().mapToDouble(each -> Math.pow(each.hr() - mean, 2)).sum();
      assertThat(((Number) row.get("spread")).doubleValue())
          .isCloseTo(Math.sqrt(squares / (counted.size() - 1)), within(1e-6));
    }
  }
}
