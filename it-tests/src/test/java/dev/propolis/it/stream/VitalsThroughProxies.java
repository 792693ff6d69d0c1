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
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.assertj.core.api.ThrowingConsumer;

/** Beds, a nurse and a doctor, all with paho, and a query between them, on either back end. */
public final class VitalsThroughProxies {
  private static final long WINDOW = 3000;
  private static final int TRIES = 10;
  private static final String SELECT =
      """
      SELECT SOURCE() AS bed, AVG(hr) AS hr, STDDEV(hr) AS spread, LAST(spo2) AS spo2
      FROM vitals WHERE probe_on GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 3) HAVING AVG(hr) > 120\
      """;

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

      // On a slow machine a window can end between the readings, and the next then has some too.
      List<String> sent = new ArrayList<>();
      List<StockClient.Arrival> seen = new ArrayList<>();
      long window = -1;
      for (int attempt = 0; window < 0; attempt++) {
        assertThat(attempt).isLessThan(TRIES);
        doctor.nextWhole();
        int before = sent.size();
        for (String reading :
            List.of(
                Vitals.reading(120, 90, true),
                Vitals.reading(0, 0, false),
                Vitals.reading(130, 91, true),
                Vitals.reading(140, spo2, true))) {
          send(first, query.topicOf(racing.name()), reading, sent);
        }
        send(second, query.topicOf(calm.name()), Vitals.reading(72, spo2, true), sent);
        while (seen.size() < sent.size()) {
          seen.add(nurse.arrivals.next());
        }
        List<Long> windows =
            seen.stream()
                .map(
                    arrival ->
                        Instant.parse((String) arrival.properties().get("propolis-sent-at"))
                                .toEpochMilli()
                            / WINDOW)
                .toList();
        long latest = windows.get(before);
        boolean hasJustThese =
            Set.copyOf(windows.subList(before, windows.size())).size() == 1
                && !windows.subList(0, before).contains(latest);
        window = hasJustThese ? latest : -1;
      }

      String start = Instant.ofEpochMilli(window * WINDOW).toString();
      Map<String, Object> result =
          doctor.until(message -> start.equals(message.get("window_start")));
      assertThat(result)
          .containsEntry("type", "window")
          .containsEntry("query", "vitals")
          .containsEntry("status", "complete")
          .containsEntry("left_out", List.of());
      assertThat(JsonResults.rowsOf(result))
          .singleElement()
          .satisfies(
              row -> {
                assertThat(row)
                    .containsOnlyKeys("bed", "hr", "spread", "spo2")
                    .containsEntry("bed", racing.name())
                    .containsEntry("spo2", Double.valueOf(spo2));
                assertThat(((Number) row.get("hr")).doubleValue()).isEqualTo(130);
                assertThat(((Number) row.get("spread")).doubleValue()).isCloseTo(10, within(1e-6));
              });
      // Heartbeats have closed that window, and the nurse has had none.
      assertThat(seen)
          .map(arrival -> arrival.topic() + " " + arrival.payload())
          .containsExactlyInAnyOrderElementsOf(sent);
      assertThat(nurse.arrivals.rest()).isEmpty();

      whileRunning.accept(spo2);
      assertThat(Markers.filesHolding(stack.dir, spo2)).isEmpty();
      assertThat(Markers.filesHolding(dir, spo2)).isEmpty();
    }
  }

  private static void send(StockClient bed, String topic, String reading, List<String> sent) {
    assertThat(bed.publish(topic, reading, 1)).succeedsWithin(Program.PATIENCE);
    sent.add(topic + " " + reading);
  }
}
