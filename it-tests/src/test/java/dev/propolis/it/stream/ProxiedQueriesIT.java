package dev.propolis.it.stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisClient;
import dev.propolis.consumer.QueryConsumer;
import dev.propolis.it.client.Forwarder;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Markers;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.StockClient;
import dev.propolis.it.support.StockProgram;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Stock clients as the sources and the consumers of queries. */
@ExtendWith(SharedStack.class)
class ProxiedQueriesIT {
  @TempDir static Path folder;
  private static TestStack stack;
  @AutoClose private static ProxyProcess proxy;

  @BeforeAll
  static void start(TestStack shared) throws IOException {
    stack = shared;
    proxy = new ProxyProcess(stack, stack.port(), folder, "--max-silence", 12);
  }

  @Test
  void jsonGoesFromPahoThroughAQueryToPahoAndTheBrokerHasNoReading(@TempDir Path dir)
      throws Exception {
    VitalsThroughProxies.check(
        stack,
        dir,
        reading -> {
          Path heap = dir.resolve("heap.hprof");
          Markers.dumpBrokerHeap(stack, heap);
          String asNumber =
              new String(
                  ByteBuffer.allocate(Double.BYTES).putDouble(Double.parseDouble(reading)).array(),
                  ISO_8859_1);

          assertThat(Markers.filesHolding(heap, "sealed/vitals/in/vitals-racing")).isNotEmpty();
          for (String form :
              List.of(reading, asNumber, new StringBuilder(asNumber).reverse().toString())) {
            assertThat(Markers.filesHolding(heap, form)).isEmpty();
            assertThat(Markers.filesHolding(stack.dir.resolve("broker"), form)).isEmpty();
          }
        });
  }

  @Test
  void deviceThatConnectsForEachMessageGivesWholeWindowsThoughTheServerIsFar(@TempDir Path dir)
      throws Exception {
    try (Forwarder server = new Forwarder(stack.get("as_url"));
        ProxyProcess remote = new ProxyProcess(stack, server.url(), stack.port(), dir);
        LiveQuery query = new LiveQuery(stack, "once")) {
      Principal device = query.addSource("a");
      query.deploy(Vitals.sql(query.topicOf("+"), Vitals.COUNTS));
      Vitals vitals = new Vitals();
      QueryConsumer.subscribe(
          query.connect(new Principal(stack, "once-consumer")),
          query.name,
          vitals.results,
          vitals.violations);
      // The consumer has met a checkpoint by the time that another has seen two more.
      query.watch();
      query.watch();

      server.delayBy(Duration.ofMillis(50));
      // At QoS 0 it exits without an answer, so the next one connects while the proxy still has
      // its message.
      List<String> levels = new ArrayList<>(Collections.nCopies(20, "0"));
      levels.addAll(List.of("1", "2"));
      try (Program loop =
          new Program(
              new ProcessBuilder(
                  "sh",
                  "-ec",
                  "for qos in $0; do mosquitto_pub -q \"$qos\" \"$@\"; done",
                  String.join(" ", levels),
                  "-h",
                  "127.0.0.1",
                  "-p",
                  String.valueOf(remote.port),
                  "-u",
                  device.name(),
                  "-P",
                  device.secret(),
                  "-t",
                  query.topicOf(device.name()),
                  "-m",
                  Vitals.reading(72, 97, true)))) {
        loop.finish(Program.PATIENCE).succeeded();
      }

      vitals.expectCounts(Map.of(device.name(), (long) levels.size()));
    }
  }

  @Test
  void subscriberGetsAlertsAndViolationsAndNothingThatIsNotVerified() throws Exception {
    try (StockProgram paho = StockProgram.paho();
        LiveQuery query = new LiveQuery(stack, "pager")) {
      Principal bed = query.addSource("a");
      String topic = query.topicOf(bed.name());
      StockClient device = paho.client(bed, proxy.port).connect();
      Principal reader = stack.add("pager-reader", "sealed/pager/+");
      JsonResults pager =
          new JsonResults(
              paho.client(reader, proxy.port)
                  .lasting("pager")
                  .connect()
                  .subscribe("sealed/pager/+", 1));
      query.start(Vitals.sql(query.topicOf("+"), Vitals.ALERTS));
      pager.nextWhole();

      PropolisClient forger = query.connect(reader);
      forger.publish(query.output(), Collector.utf8("{\"type\":\"window\"}"));
      forger.publish("sealed/pager/note", Collector.utf8("{\"type\":\"note\"}"));
      assertThat(pager.next()).isEqualTo(Map.of("type", "note"));
      device.publish(topic, Vitals.reading(72, 97, true), 0).join();
      device.publish(topic, Vitals.reading(130, 97, true), 0).join();
      assertThat(JsonResults.rowsOf(pager.next()))
          .containsExactly(Map.of("bed", bed.name(), "hr", 130L));

      pager.subscriber().close();
      device.publish(topic, Vitals.reading(140, 97, true), 1).join();
      pager = new JsonResults(paho.client(reader, proxy.port).lasting("pager").connect());
      Map<String, Object> queued = pager.nextWithRows();
      // The acknowledgement of the alert before may not have left in time.
      queued =
          JsonResults.rowsOf(queued).get(0).get("hr").equals(130L) ? pager.nextWithRows() : queued;
      assertThat(JsonResults.rowsOf(queued)).containsExactly(Map.of("bed", bed.name(), "hr", 140L));

      ProcessHandle ta = LiveQuery.instancesOn(stack).get(0);
      BrokerQueriesIT.signal("STOP", ta);
      try {
        assertThat(pager.next("violation"))
            .containsEntry("kind", "silent")
            .containsEntry("query", "pager");
      } finally {
        BrokerQueriesIT.signal("CONT", ta);
      }
      pager.nextWhole();

      query.withdraw();
      assertThat(pager.next("withdrawn")).containsEntry("query", "pager");
    }
  }
}
