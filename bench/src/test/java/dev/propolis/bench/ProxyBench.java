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
import java.util.Map;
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
  private static final int TURNS = 20;
  private static final int MESSAGES_IN_A_ROUND = 10_000;

  /** Until about the fourth, the proxy's compilers take much of its CPU. */
  private static final int WARM_UP_ROUNDS = 8;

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
      List<Principal> logins = register(stack, "bed", DEVICES);
      report("at its start", proxy);

      try (Ring ring = Ring.connect(program, proxy, logins)) {
        List<Duration> turns = new ArrayList<>();
        for (int turn = 0; turn < TURNS; turn++) {
          turns.add(ring.passOn(turn));
        }
        report("with " + DEVICES + " devices", proxy);
        Results.add("proxy, one sealed message from and to each device: " + Results.spread(turns));
      }

      Task<Void> visit =
          i -> {
            Principal login = logins.get(i % DEVICES);
            try (StockClient device = program.client(login, proxy.port).connect()) {
              device.subscribe(topicOf(login), 1).publish(topicOf(login), "72", 1).join();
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

  /** Each size has a proxy of its own, so that they can take turns with equally warm compilers. */
  @Test
  void costsNoMoreForAMessageWithTenTimesTheDevices(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir.resolve("stack"));
        StockProgram program = StockProgram.mqttJs();
        ProxyProcess large = new ProxyProcess(stack, stack.port(), dir);
        ProxyProcess small = new ProxyProcess(stack, stack.port(), dir)) {
      stack.seal("ward/#");
      try (Ring many = Ring.connect(program, large, register(stack, "bed", DEVICES));
          Ring few = Ring.connect(program, small, register(stack, "cot", DEVICES / 10))) {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
          many.microsPerMessage();
          few.microsPerMessage();
        }
        Map<String, Samples> costs =
            Samples.alternate(Map.of("many", many::microsPerMessage, "few", few::microsPerMessage));
        Results.contrast(
            "growth",
            "the proxy's CPU, " + DEVICES + " devices against " + DEVICES / 10,
            "µs a message",
            costs.get("many"),
            costs.get("few"));
      }
    }
  }

  /** Each login may use its own topic, and that of the next. */
  private static List<Principal> register(TestStack stack, String name, int count)
      throws Exception {
    return each(
        count, i -> stack.add(name + i, "ward/" + name + i, "ward/" + name + (i + 1) % count));
  }

  /** Devices that each send to the next. */
  private record Ring(ProxyProcess proxy, List<Principal> logins, List<StockClient> devices)
      implements AutoCloseable {
    static Ring connect(StockProgram program, ProxyProcess proxy, List<Principal> logins)
        throws Exception {
      Task<StockClient> connect =
          i ->
              program
                  .client(logins.get(i), proxy.port)
                  .connect()
                  .subscribe(topicOf(logins.get(i)), 1);
      return new Ring(proxy, logins, each(logins.size(), connect));
    }

    double microsPerMessage() throws InterruptedException {
      double start = Machine.cpuSeconds(proxy.handle());
      for (int turn = 0; turn < MESSAGES_IN_A_ROUND / devices.size(); turn++) {
        passOn(turn);
      }
      return 1e6 * (Machine.cpuSeconds(proxy.handle()) - start) / MESSAGES_IN_A_ROUND;
    }

    /** Has all devices send at once. */
    Duration passOn(int turn) throws InterruptedException {
      String payload = "%0100d".formatted(turn);
      int size = devices.size();
      long start = System.nanoTime();
      List<CompletableFuture<Void>> answers =
          IntStream.range(0, size)
              .mapToObj(
                  i -> devices.get(i).publish(topicOf(logins.get((i + 1) % size)), payload, 1))
              .toList();
      for (int i = 0; i < size; i++) {
        StockClient.Arrival message = devices.get((i + 1) % size).arrivals.next();
        assertThat(message.payload()).isEqualTo(payload);
        assertThat(message.properties()).containsEntry("propolis-origin", logins.get(i).name());
        assertThat(answers.get(i)).succeedsWithin(Program.PATIENCE);
      }
      return Duration.ofNanos(System.nanoTime() - start);
    }

    @Override
    public void close() {
      assertThat(devices)
          .as("each kept its connection")
          .allMatch(device -> device.history.size() == 1);
      devices.forEach(StockClient::close);
    }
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

  private static String topicOf(Principal login) {
    return "ward/" + login.name();
  }
}
