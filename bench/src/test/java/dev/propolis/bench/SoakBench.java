package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.engine.Readings;
import dev.propolis.it.stream.LiveQuery;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.stream.BatchWriter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Half an hour of all three levels, a query, renewals and clients that come and go. */
class SoakBench {
  private static final int MINUTES = Integer.getInteger("propolis.bench.minutes", 30);
  private static final int DEVICES = 30;
  private static final int MESSAGES_PER_SECOND = 4;
  private static final List<String> TREES = List.of("plain", "sealed/soak", "e2e");

  private final Map<String, Long> received = new ConcurrentHashMap<>();
  private final List<String> faults = new CopyOnWriteArrayList<>();
  private final Map<String, List<Double>> gauges = new LinkedHashMap<>();

  @Test
  void resourcesStayFlat(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir, "--token-lifetime", 120);
        LiveQuery query = new LiveQuery(stack, "sums")) {
      stack.seal("sealed/#");
      stack.api("PUT", "/protections", "filter", "e2e/#", "level", "e2e");
      PropolisClient source = query.connect(query.addSource("a"));
      query.deploySelect(Readings.COUNT);
      PropolisClient nurse = query.connect(stack.add("nurse", "plain/#", "sealed/soak/#", "e2e/#"));
      TREES.forEach(tree -> nurse.subscribe(tree + "/#", Qos.AT_LEAST_ONCE, this::receive));
      List<PropolisClient> devices = new ArrayList<>();
      for (int i = 0; i < DEVICES; i++) {
        devices.add(query.connect(stack.add("device" + i, topicOf(i))));
      }
      Principal visitor = stack.add("visitor", "sealed/visits");
      BatchWriter writer = Readings.writer();
      long start = System.nanoTime();
      long sent = 0;
      for (int second = 0; second < 60 * MINUTES; second++) {
        TimeUnit.NANOSECONDS.sleep(start + second * 1_000_000_000L - System.nanoTime());
        for (int i = 0; i < MESSAGES_PER_SECOND; i++) {
          publishFromAll(devices, ++sent);
        }
        source.publish(
            query.topicOf("sums-a"),
            Readings.batch(writer, second * 1000L, 1000, (second + 1) * 1000L));
        Readings.assertCounted(query.resultAt(second * 1000L), 1000, List.of());
        try (PropolisClient passing = visitor.connect()) {
          passing.publish("sealed/visits", new byte[100]);
        }
        if (second % 60 == 59) {
          sample(stack.process("broker_pid"));
        }
      }
      long expected = sent;
      await()
          .atMost(Program.PATIENCE)
          .untilAsserted(
              () -> assertThat(received.values()).hasSize(DEVICES).containsOnly(expected));
      assertThat(faults).isEmpty();
    }
    for (Map.Entry<String, List<Double>> gauge : gauges.entrySet()) {
      Results.figure("soak", gauge.getKey(), "each minute", new Samples(gauge.getValue()));
    }
  }

  private static String topicOf(int device) {
    return TREES.get(device % TREES.size()) + "/" + device;
  }

  private static void publishFromAll(List<PropolisClient> devices, long number) {
    IntStream.range(0, DEVICES)
        .mapToObj(
            i ->
                devices
                    .get(i)
                    .async()
                    .publish(
                        Message.builder(topicOf(i))
                            .payload(ByteBuffer.allocate(200).putLong(number).array())
                            .build()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private void receive(ReceivedMessage message) {
    if (received.merge(message.topic(), 1L, Long::sum)
        != ByteBuffer.wrap(message.payload()).getLong()) {
      faults.add(message.topic());
    }
  }

  private void sample(ProcessHandle broker) throws Exception {
    List<ProcessHandle> instances = broker.children().toList();
    double instanceBytes = 0;
    for (ProcessHandle instance : instances) {
      instanceBytes += Machine.residentBytes(instance);
    }
    note("broker live heap, MB", Machine.liveHeapBytes(broker) / 1e6);
    note("broker resident memory, MB", Machine.residentBytes(broker) / 1e6);
    note("broker file descriptors", (double) Machine.descriptors(broker));
    note("TA sessions", instances.size());
    note("TA resident memory, MB", instanceBytes / 1e6);
  }

  private void note(String name, double value) {
    gauges.computeIfAbsent(name, key -> new ArrayList<>()).add(value);
  }
}
