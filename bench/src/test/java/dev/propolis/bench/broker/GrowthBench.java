package dev.propolis.bench.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.protocol.ProtectionLevel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whether costs stay flat as scopes and fleets grow, and a fleet gets back in without its server.
 */
class GrowthBench {
  private static final int FEW = 1000;
  private static final int MANY = 10_000;
  private static final int THREADS = 8;

  @Test
  void filtersInAScope(@TempDir Path dir) throws Exception {
    try (Site site = new Site(dir)) {
      for (ProtectionLevel level : List.of(ProtectionLevel.PLAIN, ProtectionLevel.SEALED)) {
        Party.Kind kind = Party.of(site, level);
        try (Traffic large = scoped(kind, level.label() + "/l", 1000);
            Traffic small = scoped(kind, level.label() + "/s", 100)) {
          for (int i = 0; i < 5; i++) {
            large.flood(30_000);
          }
          Map<String, Samples> rates =
              Samples.alternate(
                  Map.of("large", () -> large.flood(30_000), "small", () -> small.flood(30_000)));
          Results.contrast(
              "filters_1000_vs_100",
              level.label(),
              "deliveries/s",
              rates.get("large"),
              rates.get("small"));
        }
      }
    }
  }

  /**
   * Half of the filters are for publishing. Both scopes use 50 topics, so the broker's own work is
   * equal.
   */
  private static Traffic scoped(Party.Kind kind, String prefix, int filters) throws Exception {
    String[] scope =
        IntStream.range(0, filters / 2).mapToObj(i -> prefix + (100 + i)).toArray(String[]::new);
    List<String> used = IntStream.range(0, 50).mapToObj(i -> scope[i * scope.length / 50]).toList();
    return new Traffic(topics -> kind.connect(scope), used, 0, 100, 1);
  }

  @Test
  void connectionsAndAStorm(@TempDir Path dir) throws Exception {
    try (Site site = new Site(dir)) {
      List<Principal> principals =
          Crowd.run(MANY, THREADS, i -> site.stack.add("device" + i, "plain/" + i));
      List<Principal.Token> tokens = Crowd.run(MANY, THREADS, i -> principals.get(i).token());
      site.ours.awaitFeed();
      Crowd.Step<RawClient> connect =
          i ->
              site.connectAfresh(site.ours.port)
                  .admitted("device" + i, tokens.get(i))
                  .subscribed("plain/" + i);
      leave(Crowd.run(MANY / 2, THREADS, connect));
      compareFleets(site.ours.process().handle(), connect);
      storm(site, connect);
    }
  }

  private static void compareFleets(ProcessHandle broker, Crowd.Step<RawClient> connect)
      throws Exception {
    Map<String, List<Double>> costs = new TreeMap<>();
    BiConsumer<String, Double> note =
        (name, cost) -> costs.computeIfAbsent(name, key -> new ArrayList<>()).add(cost);
    for (int round = 0; round < 3; round++) {
      for (int size : List.of(FEW, MANY)) {
        long heap = Machine.heapBytesAfterGc(broker);
        double cpu = Machine.cpuSeconds(broker);
        List<RawClient> fleet = Crowd.run(size, THREADS, connect);
        note.accept("connect" + size, 1e6 * (Machine.cpuSeconds(broker) - cpu) / size);
        cpu = Machine.cpuSeconds(broker);
        for (int echoed = 0; echoed < 3 * MANY; echoed += size) {
          Crowd.run(size, THREADS, i -> echo(fleet.get(i), i));
        }
        note.accept("message" + size, 1e6 * (Machine.cpuSeconds(broker) - cpu) / (3 * MANY));
        note.accept("heap" + size, (Machine.heapBytesAfterGc(broker) - heap) / 1e3 / size);
        leave(fleet);
      }
    }
    for (String cost : List.of("connect", "message", "heap")) {
      Results.contrast(
          "connections_10000_vs_1000",
          cost,
          cost.equals("heap") ? "KB each" : "broker CPU us each",
          new Samples(costs.get(cost + MANY)),
          new Samples(costs.get(cost + FEW)));
    }
  }

  private static void storm(Site site, Crowd.Step<RawClient> connect) throws Exception {
    site.stack.process("as_pid").destroyForcibly();
    site.ours.kill();
    site.ours.start();
    AtomicInteger retries = new AtomicInteger();
    CountDownLatch ready = new CountDownLatch(MANY);
    AtomicLong start = new AtomicLong();
    List<RawClient> fleet =
        Crowd.run(
            MANY,
            MANY,
            i -> {
              ready.countDown();
              ready.await();
              start.compareAndSet(0, System.nanoTime());
              for (int attempt = 1; ; attempt++) {
                try {
                  return echo(connect.take(i), i);
                } catch (IOException e) {
                  // The kernel's queue of connections overflows. A refusal by the broker is no
                  // IOException.
                  assertThat(attempt).as("attempts that ended with %s", e).isLessThan(5);
                  retries.incrementAndGet();
                }
              }
            });
    Results.figure(
        "storm",
        MANY + " clients in, each with a message there and back",
        "s",
        Samples.of((System.nanoTime() - start.get()) / 1e9));
    Results.figure(
        "storm", "TCP connections tried again", "times", Samples.of(retries.doubleValue()));
    leave(fleet);
  }

  private static RawClient echo(RawClient raw, int device) throws IOException {
    raw.send(Packets.publish(0, "plain/" + device, new byte[0], Collector.utf8("from " + device)));
    assertThat(raw.read().body()).endsWith("from " + device);
    return raw;
  }

  private static void leave(List<RawClient> fleet) throws Exception {
    Crowd.run(
        fleet.size(),
        THREADS,
        i -> {
          fleet.get(i).disconnect();
          return i;
        });
  }
}
