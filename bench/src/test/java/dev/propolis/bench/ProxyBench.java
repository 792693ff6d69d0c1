package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.StockClient;
import dev.propolis.it.support.StockProgram;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One proxy with a heap of 512 MiB, which ends at its first OutOfMemoryError. */
class ProxyBench {
  private static final int DEVICES = 1_000;
  private static final int ROUNDS = 20;
  private static final int SHORT_CONNECTIONS = 3_000;
  private static final int AT_ONCE = 16;

  /** Far less than any object that a connection could leave behind with its session. */
  private static final long MAX_GROWTH_FOR_EACH = 300;

  private interface Task<T> {
    T run(int number) throws Exception;
  }

  @Test
  void holdsAThousandDevicesAndKeepsNothingOfThoseThatHaveLeft(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir.resolve("stack"));
        StockProgram program = StockProgram.mqttJs();
        ProxyProcess proxy = new ProxyProcess(stack, stack.port(), dir)) {
      stack.seal("ward/#");
      List<Principal> logins = each(DEVICES, i -> stack.add("bed" + i, topicOf(i), topicOf(i + 1)));
      report("at its start", proxy);

      List<StockClient> devices =
          each(
              DEVICES,
              i -> program.client(logins.get(i), proxy.port).connect().subscribe(topicOf(i), 1));
      List<Duration> rounds = new ArrayList<>();
      // The first pass warms up.
      microsPerMessage(proxy, devices, DEVICES, new ArrayList<>());
      Samples many = microsPerMessage(proxy, devices, DEVICES, rounds);
      assertThat(devices).allMatch(device -> device.history.size() == 1);
      report("with " + DEVICES + " devices", proxy);
      Results.add("proxy, one sealed message from and to each device: " + Results.spread(rounds));
      int few = DEVICES / 10;
      devices.subList(few + 1, DEVICES).forEach(StockClient::close);
      Results.contrast(
          "growth",
          "the proxy's CPU, " + DEVICES + " devices against " + few,
          "µs a message",
          many,
          microsPerMessage(proxy, devices, few, new ArrayList<>()));
      devices.subList(0, few + 1).forEach(StockClient::close);

      Task<Void> visit =
          i -> {
            try (StockClient device =
                program.client(logins.get(i % DEVICES), proxy.port).connect()) {
              device.subscribe(topicOf(i), 1).publish(topicOf(i), "72", 1).join();
              device.arrivals.next();
              return null;
            }
          };
      each(DEVICES / 2, visit);
      Usage before = settled(proxy, "before the short connections");
      each(SHORT_CONNECTIONS, visit);
      Usage after = settled(proxy, "after " + SHORT_CONNECTIONS + " short connections");
      assertThat(after.heapBytes() - before.heapBytes())
          .isLessThan(SHORT_CONNECTIONS * MAX_GROWTH_FOR_EACH);
      assertThat(after.threads()).isLessThanOrEqualTo(before.threads() + AT_ONCE);
      assertThat(after.descriptors()).isLessThanOrEqualTo(before.descriptors() + AT_ONCE);
    }
  }

  /**
   * Sends as many messages whatever the number of senders, and adds each round's time to {@code
   * rounds}.
   */
  private static Samples microsPerMessage(
      ProxyProcess proxy, List<StockClient> devices, int senders, List<Duration> rounds)
      throws InterruptedException {
    double start = Machine.cpuSeconds(proxy.handle());
    for (int round = 0; round < ROUNDS * DEVICES / senders; round++) {
      rounds.add(passOn(devices, senders, "%0100d".formatted(round)));
    }
    return Samples.of(1e6 * (Machine.cpuSeconds(proxy.handle()) - start) / ROUNDS / DEVICES);
  }

  /** Has each of the first devices send to the next, all at once. */
  private static Duration passOn(List<StockClient> devices, int senders, String payload)
      throws InterruptedException {
    long start = System.nanoTime();
    List<CompletableFuture<Void>> answers =
        IntStream.range(0, senders)
            .mapToObj(i -> devices.get(i).publish(topicOf(i + 1), payload, 1))
            .toList();
    for (int i = 0; i < senders; i++) {
      StockClient.Arrival message = devices.get((i + 1) % DEVICES).arrivals.next();
      assertThat(message.payload()).isEqualTo(payload);
      assertThat(message.properties()).containsEntry("propolis-origin", "bed" + i);
      assertThat(answers.get(i)).succeedsWithin(Program.PATIENCE);
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private record Usage(long heapBytes, long threads, long descriptors) {}

  private static Usage settled(ProxyProcess proxy, String when) throws Exception {
    // A pool's idle threads end after a minute.
    Thread.sleep(65_000);
    assertThat(proxy.metrics()).contains("propolis_proxy_connections 0.0");
    return report(when, proxy);
  }

  private static Usage report(String when, ProxyProcess proxy) throws Exception {
    ProcessHandle process = proxy.handle();
    Usage usage =
        new Usage(
            Machine.heapBytesAfterGc(process),
            Machine.threads(process),
            Machine.descriptors(process));
    Results.add(
        "proxy, %s: live heap %d KiB, resident %d MiB, %d threads, %d descriptors"
            .formatted(
                when,
                usage.heapBytes() >> 10,
                Machine.residentBytes(process) >> 20,
                usage.threads(),
                usage.descriptors()));
    return usage;
  }

  private static <T> List<T> each(int count, Task<T> task) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result :
          IntStream.range(0, count).mapToObj(i -> threads.submit(() -> task.run(i))).toList()) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }

  private static String topicOf(int device) {
    return "ward/bed" + device % DEVICES;
  }
}
